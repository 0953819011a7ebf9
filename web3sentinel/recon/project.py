"""A repo's scripts, parsed only when a search or an import leads to them."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from tree_sitter import Node

from web3sentinel.recon.code import Code, parse
from web3sentinel.recon.repo import SCRIPTS, Repo

_MAX_STEPS = 100_000
_MINIFIED_LINE = 500
_SCRIPT_ENDING = re.compile(r"\.[cm]?[jt]sx?$")
_COMPONENTS = (".vue", ".svelte")
_OUTSIDE_SCRIPT = re.compile(rb"(?:\A|</script>).*?(?:<script\b[^>]*>|\Z)", re.DOTALL)


class TooTangled(Exception):
    """A few lines of constants that each use the last twice would otherwise take years to follow."""


class Project:
    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self.steps = 0
        self.scopes: dict[Node, dict[str, Node]] = {}
        self.objects: dict[Node, tuple[dict[str, Node], list[Node]]] = {}
        self.exports: dict[str, dict[str, Code]] = {}
        self._modules: dict[str, Code] = {}
        self.sources = {
            file: source for file in repo.ending(*SCRIPTS, *_COMPONENTS) if (source := self._source(file))
        }

    def step(self) -> None:
        self.steps += 1
        if self.steps > _MAX_STEPS:
            raise TooTangled

    def uses(self, libraries: re.Pattern[str]) -> bool:
        """With no package.json to go by, anything may be in use."""
        return not self.repo.packages or any(map(libraries.fullmatch, self.repo.dependencies))

    def module(self, file: str) -> Code:
        if file not in self._modules:
            self._modules[file] = Code(self, file, parse(file, self.sources.get(file, b"")))
        return self._modules[file]

    def find(self, pattern: bytes, *types: str, within: str = "") -> Iterator[Code]:
        """The nearest node of one of `types` around each match of `pattern` that is not in a comment.

        A search of the bytes is far quicker than parsing, so it chooses the files. The tree then decides.
        A pattern is quickest when it starts with plain text.
        """
        search = re.compile(pattern).finditer
        for file, source in self.sources.items():
            if within and not file.startswith(within):
                continue
            seen = set()
            for match in search(source):
                module = self.module(file)
                node = module.node.descendant_for_byte_range(match.start(), match.end())
                while node and node.type not in types and node.type not in ("comment", "string_fragment"):
                    node = node.parent
                if node and node.type in types and node not in seen:
                    seen.add(node)
                    yield module.at(node)

    def imported(self, importer: str, specifier: str) -> Code | None:
        """The module that an import names, or None for a package from outside."""
        path = _SCRIPT_ENDING.sub("", specifier)
        if specifier.startswith("."):
            file = self._by_path.get(posixpath.normpath(posixpath.join(posixpath.dirname(importer), path)))
        else:
            file = self._in_workspace(path) or self._by_alias(importer, path)
        return self.module(file) if file else None

    def _in_workspace(self, path: str) -> str | None:
        for package in self.repo.packages:
            if package.name and f"{path}/".startswith(f"{package.name}/"):
                rest = path.removeprefix(package.name)
                for folder in ("src", "."):
                    if file := self._by_path.get(posixpath.normpath(f"./{package.folder}/{folder}/{rest}")):
                        return file
        return None

    def _by_alias(self, importer: str, path: str) -> str | None:
        """Aliases are set in many configs, and in code. The nearest file whose path ends alike is the one."""
        parts = path.split("/")
        if {parts[0], "/".join(parts[:2])} & self.repo.dependencies or path.startswith("node:"):
            return None
        endings = [path.lstrip("@~#$/"), *(["/".join(parts[1:])] if path.startswith(tuple("@~#$")) else [])]
        for ending in filter(None, endings):
            paths = [
                p for p in self._by_name.get(parts[-1].lstrip("@~#$"), ()) if f"/{p}".endswith(f"/{ending}")
            ]
            if paths:
                nearest = max(paths, key=lambda p: (_shared_depth(importer, p.removesuffix(ending)), -len(p)))
                return self._by_path[nearest]
        return None

    @cached_property
    def _by_path(self) -> dict[str, str]:
        """Each script under the paths that import it: with no ending, and an index as its folder."""
        paths = {_SCRIPT_ENDING.sub("", file): file for file in self.sources}
        indexes = {
            p.removesuffix("index")[:-1] or ".": f for p, f in paths.items() if f"/{p}".endswith("/index")
        }
        return indexes | paths

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        names = defaultdict(list)
        for path in self._by_path:
            names[posixpath.basename(path)].append(path)
        return names

    def _source(self, file: str) -> bytes:
        source = self.repo.read(file)
        if file.endswith(_COMPONENTS):
            return _OUTSIDE_SCRIPT.sub(lambda markup: b"\n" * markup[0].count(b"\n"), source)
        if file.endswith("js") and len(source) > max(20_000, _MINIFIED_LINE * source.count(b"\n")):
            self.repo.skip(file, "it is minified")
            return b""
        return source


def _shared_depth(file: str, folder: str) -> int:
    return posixpath.commonprefix([file, folder]).count("/")
