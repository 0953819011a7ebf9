"""From a place in a script that the app serves to the line of the repo that it was built from."""

import json
import re
from bisect import bisect_right
from collections.abc import Awaitable, Callable
from functools import cached_property
from typing import Any
from urllib.parse import unquote, urljoin, urlsplit

import sourcemap
from sourcemap.exceptions import SourceMapDecodeError

from web3sentinel.recon.repo import Repo
from web3sentinel.records.untrusted_json import load_json

_MAP_URL = re.compile(r"^//[#@] ?sourceMappingURL=(\S+)", re.MULTILINE)
_MALFORMED = (
    SourceMapDecodeError,
    LookupError,
    TypeError,
    ValueError,
    AttributeError,
    AssertionError,
    RecursionError,
)


class _Map:
    """One section of a source map, which is most often the whole."""

    def __init__(self, data: dict[str, Any], url: str) -> None:
        self._data, self._url = data, url

    @cached_property
    def _index(self) -> Any:
        return sourcemap.loads(json.dumps({"names": []} | self._data | {"sourceRoot": ""}))

    def origin_of(self, line: int, column: int) -> tuple[str, int, str | None]:
        """The source's path, the line in it, and its text if the map has that. All count from 0."""
        token = self._index.lookup(line, column)
        contents = dict(zip(self._data["sources"], self._data.get("sourcesContent") or (), strict=False))
        return unquote(urljoin(self._url, token.src)), token.src_line, contents.get(token.src)


class SourceMaps:
    def __init__(self, repo: Repo, fetch: Callable[[str], Awaitable[str]]) -> None:
        self._repo, self._fetch = repo, fetch
        self._scripts: dict[str, tuple[str, dict[tuple[int, int], _Map]]] = {}

    async def line_of(self, frame: str) -> tuple[str, int] | None:
        """For URL:line:column. None if it is in a dependency, or cannot be told."""
        url, *numbers = frame.rsplit(":", 2)
        try:
            line, column = (int(number) - 1 for number in numbers)
            script, sections = self._scripts.get(url) or self._scripts.setdefault(url, await self._load(url))
            path, text = urlsplit(url).path, script
            if starts := sorted(sections):
                start = starts[bisect_right(starts, (line, column)) - 1]
                path, line, source = sections[start].origin_of(
                    line - start[0], column - start[1] * (line == start[0])
                )
                text = source or ""
        except _MALFORMED:
            return None
        file = self._file_at(path, text) if text or starts else None
        return (file, line + 1) if file else None

    async def _load(self, url: str) -> tuple[str, dict[tuple[int, int], _Map]]:
        script = await self._fetch(url)
        if not (named := _MAP_URL.findall(script)):
            return script, {}
        whole = load_json(await self._fetch(urljoin(url, named[-1])) or "null")
        parts = whole.get("sections", [{"offset": {"line": 0, "column": 0}, "map": whole}]) if whole else ()
        return script, {
            (part["offset"]["line"], part["offset"]["column"]): _Map(part["map"], url) for part in parts
        }

    def _file_at(self, path: str, text: str) -> str | None:
        """Bundlers put their own prefixes before a path, so it is the file whose path ends most alike."""
        parts = path.partition("?")[0].split("/")[::-1]

        def likeness(file: str) -> int:
            pairs = [*zip(file.split("/")[::-1], parts, strict=False), ("", "end")]
            return next(index for index, (ours, theirs) in enumerate(pairs) if ours != theirs)

        namesakes = [] if "node_modules" in parts else self._repo.ending(parts[0])
        fitting = (
            file
            for file in namesakes
            if likeness(file) and (not text or text.split() == self._repo.text(file).split())
        )
        return max(fitting, key=likeness, default=None)
