"""Find the line of the repo that puts certain words on the screen."""

import re
from collections import defaultdict
from collections.abc import Mapping

from web3sentinel.recon.repo import SCRIPTS, Repo

_MARKUP = (".tsx", ".jsx", ".vue", ".svelte", ".html", ".astro")
_COMMENT = re.compile(r"^[ \t]*(//|/?\*|import\b).*", re.MULTILINE)
_VARIES = re.compile(r"0x\w+|[$€]?\d[\d.,]*%?|…")
_SHORTEST = 4
_INSIDE_OTHER_WORDS = 0.2
_WITH_NO_MARKUP = 0.5
_ON_THE_ROUTE = 1.5


class WordingSearch:
    def __init__(self, repo: Repo) -> None:
        self._texts = {file: _COMMENT.sub("", repo.text(file)) for file in repo.ending(*SCRIPTS, *_MARKUP)}

    def line_of(self, clues: Mapping[str, float], route: str) -> tuple[str, int] | None:
        """In the file that has the most of them, by weight. Words that many files have count little."""
        scores, best = defaultdict[str, float](float), dict[str, tuple[float, int]]()
        for clue, weight in clues.items():
            found = self._places_of(clue)
            for file, (fit, offset) in found.items():
                score = weight * fit / sum(other for other, _ in found.values()) * fit
                scores[file] += score
                best[file] = max(best.get(file, (0, 0)), (score, offset))
        named = set(route.lower().split("/")) - {""}

        def rank(file: str) -> float:
            is_on_the_route = any(name in file.lower() for name in named)
            return (
                scores[file]
                * (1 if file.endswith(_MARKUP) else _WITH_NO_MARKUP)
                * (_ON_THE_ROUTE if is_on_the_route else 1)
            )

        if not scores:
            return None
        file = max(sorted(scores), key=rank)
        return file, self._texts[file].count("\n", 0, best[file][1]) + 1

    def _places_of(self, clue: str) -> dict[str, tuple[float, int]]:
        """Of its longest part that does not vary; or, as a name may be put together, of its first words."""
        is_verbatim = any(f'"{clue}"' in text for text in self._texts.values())
        words = (clue if is_verbatim else max(_VARIES.split(clue), key=len)).strip(" :").split()
        for count in range(len(words), 0, -1):
            literal = r"\s+".join(map(re.escape, words[:count]))
            if len("".join(words[:count])) < _SHORTEST:
                break
            whole = re.compile(rf"""(?:["'`>}}]|^)\s*({literal}):?\s*(?:["'`<{{$]|$)""", re.MULTILINE)
            part = re.compile(rf"(?<!\w)({literal})(?!\w)")
            found = {}
            for file, text in self._texts.items():
                if words[0] in text and (
                    match := whole.search(text) or (count == len(words) and part.search(text))
                ):
                    found[file] = 1 if match.re is whole else _INSIDE_OTHER_WORDS, match.start(1)
            if found:
                return found
        return {}
