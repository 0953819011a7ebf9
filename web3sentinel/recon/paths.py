"""Routes in one spelling: `/users/:id`, with `:x?` for an optional part and `:x*` for the rest."""

import re
from collections import defaultdict
from collections.abc import Hashable

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
_MAX_MOUNTS = 50
_SPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"\[{1,2}\.\.\.([\w-]+)\]{1,2}", r":\1*"),
        (r"\[\[([\w-]+)(?:=\w+)?\]\]", r":\1?"),
        (r"\[([\w-]+)(?:=\w+)?\](?=[/.-]|$)", r":\1"),
        (r"(:\w+)(?:\(\.[*+]\)[*+]?|\{\.[*+]\}|\+)", r"\1*"),
        (r"(:\w+)(?:\((?:[^()]|\([^()]*\))*\)|\{(?!/)(?:[^{}]|\{[^{}]*\})*\})", r"\1"),  # a constraint
        (r"/\([\w|-]+\)(?=\??(?:/|$))", "/:part"),
        (r"\{/(:\w+)\}", r"/\1?"),
        (r"/\{?\*(\w+)\}?", r"/:\1*"),
        (r"\{(\w+)\}", r":\1"),
        (r"(?:^|/)\*+$", "/:path*"),
    ]
]


def join(*paths: str) -> str:
    return "/" + "/".join(part for path in paths for part in _respelt(path).split("/") if part)


def is_fallback(route: str) -> bool:
    """It answers whatever no other route did."""
    return bool(re.fullmatch(r"/:\w+\*", route))


def _respelt(path: str) -> str:
    for pattern, replacement in _SPELLINGS:
        path = pattern.sub(replacement, path)
    return path


class Mounts:
    """Which routers sit inside which, and under what prefix."""

    def __init__(self) -> None:
        self._parents: dict[Hashable, set[tuple[Hashable, str]]] = defaultdict(set)
        self._known: dict[Hashable, list[str]] = {}

    def __contains__(self, child: Hashable) -> bool:
        return child in self._parents

    def add(self, child: Hashable, parent: Hashable, prefix: str) -> None:
        if child != parent:
            self._parents[child].add((parent, prefix))

    def prefixes(self, router: Hashable) -> list[str]:
        """Every full prefix of a router. Ask only once all mounts are in."""
        if router not in self._known:
            self._known[router] = []  # so that a cycle adds nothing
            parents = self._parents.get(router, ())
            found = {join(above, own) for parent, own in parents for above in self.prefixes(parent)}
            self._known[router] = sorted(found)[:_MAX_MOUNTS] or ["/"]
        return self._known[router]
