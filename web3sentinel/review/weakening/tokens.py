"""Turn a fragment of source into tokens and bracketed groups.

A hunk starts and ends anywhere: inside a list, a call or a string. A real parser has nothing to hold on to
there, so we read only brackets, and forgive those that lack a partner.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from web3sentinel.review.diff import UnreadableDiff
from web3sentinel.review.paths import Language

MAX_NESTING = 100
CLOSERS = {")": "(", "]": "[", "}": "{"}

_STRING = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'"""
_REST = r"(?P<word>\d[\w.]*(?:(?<=\d[eE])-\d+)?|[\w$]+|[=!]==?|[<>]=|=>|&&|\|\||\*\*|\S)"
_PYTHON = re.compile(
    r"(?P<comment>#[^\n]*|\\\n)"
    rf"""|[rRbBfFuU]{{0,2}}(?P<string>(?P<fence>"{{3}}|'{{3}})(?:\\.|.)*?(?:(?P=fence)|\Z)|{_STRING})|{_REST}""",
    re.DOTALL,
)
_BRACED = re.compile(
    r"(?P<comment>//[^\n]*|/\*.*?(?:\*/|\Z))"
    rf"|(?P<string>`(?:[^`\\]|\\.)*+`?|{_STRING}"
    rf"|(?:(?<=[(,=:\[])|(?<=[(,=:\[\s] ))/(?![\s>])(?:[^/\\\n]|\\.){{1,500}}+/[a-z]*)|{_REST}",
    re.DOTALL,
)
# The end of a comment or a string that began above the fragment.
_COMMENT_TAIL = re.compile(r"(?:(?!/\*|\*/).)*+(?<=\s)\*/", re.DOTALL)
_ENDS_TEMPLATE = re.compile(r",\n|\)+;?\n|\(['\"]")
_JAVASCRIPT_CODE = re.compile(r"^ *(await )?(expect|test|it|describe)[.(]", re.MULTILINE)
_LEADS_TO_STRING = re.compile(r"(\A|[:(,=\[]|\bin) *(#.*)?\s*[rbf]*\Z")
_ENDS_STRING = re.compile(r"[ ,)]*(\n|$|\.\w+\()")
_PYTHON_CODE = re.compile(r"^ *(assert |(async )?def test)", re.MULTILINE)
_CONSTANTS = {"None", "True", "False", "null", "undefined", "true", "false", "NaN"}


@dataclass(slots=True)
class Node:
    """A token, or a bracket with what it holds. Strings are all written with double quotes."""

    text: str
    line: int
    indent: int | None
    """Set if it is the first on its line."""
    items: "list[Node] | None" = None


Words = tuple[str, ...]


def read_nodes(source: str, first_line: int, language: Language) -> list[Node]:
    start = _skip_tail(source, language) if first_line > 1 else 0
    stack: list[Node] = []
    top: list[Node] = []
    line, seen = first_line, 0
    for match in (_PYTHON if language == "python" else _BRACED).finditer(source, start):
        gap = source[seen : match.start()]
        line += gap.count("\n")
        indent = len(gap.rpartition("\n")[2].expandtabs(4)) if "\n" in gap or not seen else None
        node = Node(_spelling(match), line, indent)
        line, seen = line + match[0].count("\n"), match.end()
        if match["comment"]:
            continue
        if stack and node.text in CLOSERS:
            stack.pop()
            continue
        siblings = stack[-1].items if stack else top
        assert siblings is not None
        siblings.append(node)
        if node.text in CLOSERS.values():
            node.items = []
            stack.append(node)
            if len(stack) > MAX_NESTING:
                raise UnreadableDiff(f"Brackets are nested more than {MAX_NESTING} deep at line {line}.")
    return top


def _skip_tail(source: str, language: Language) -> int:
    if language != "python":
        comment = _COMMENT_TAIL.match(source)
        return comment.end() if comment else _template_tail(source)
    if not (fence := re.search(r"\"{3}|'{3}", source)):
        return 0
    before, after = source[: fence.start()], source[fence.end() :]
    opens = (
        _LEADS_TO_STRING.search(before[-200:]) or _PYTHON_CODE.search(before) or not _ENDS_STRING.match(after)
    )
    return 0 if opens else fence.end()


def _template_tail(source: str) -> int:
    before, *rest = re.split(r"(?<!\\)`", source, maxsplit=2)
    if not rest or _JAVASCRIPT_CODE.search(before) or before.rstrip().endswith(("(", "=")):
        return 0
    closes = _ENDS_TEMPLATE.match(rest[0]) or (
        re.match(r";?\n", rest[0]) and _JAVASCRIPT_CODE.search(rest[0])
    )
    return len(before) + 1 if closes else 0


def _spelling(match: re.Match[str]) -> str:
    if not (string := match["string"]):
        return match[0].replace("_", "").removesuffix("n") if match[0][0].isdigit() else match[0]
    if string.startswith("/"):
        return f'"{string[1:].rpartition("/")[0]}"'
    fence = 3 if string.startswith(('"""', "'''")) else 1
    return '"' + re.sub(r"""\\(?=['"])""", "", string[fence:-fence]) + '"'


def flatten(nodes: Iterable[Node]) -> Iterator[Node]:
    for node in nodes:
        yield node
        if node.items:
            yield from flatten(node.items)


def words(nodes: Iterable[Node]) -> Words:
    """The code without what a formatter may change: commas, semicolons and round brackets."""
    return tuple(node.text for node in flatten(nodes) if node.text not in ("(", ")", ",", ";", "await"))


def split(nodes: Iterable[Node] | None, *separators: str) -> list[list[Node]]:
    parts: list[list[Node]] = [[]]
    for node in nodes or ():
        if node.text in separators:
            parts.append([])
        else:
            parts[-1].append(node)
    return [part for part in parts if part]


def arguments(group: Node) -> list[list[Node]]:
    return split(group.items, ",")


def outline(nodes: Iterable[Node]) -> str:
    """The top level as text for a pattern to match: `it.each([1])("a")` is `it . each ( (`."""
    return " ".join('"' if is_string(node.text) else node.text for node in nodes)


def is_string(word: str) -> bool:
    return word.startswith('"') and len(word) > 1


def is_literal(word: str) -> bool:
    return is_string(word) or word[0].isdigit() or word in _CONSTANTS


def is_name(word: str) -> bool:
    return word.replace("$", "_").isidentifier() and word not in _CONSTANTS


def literals(code: Words) -> list[str]:
    """The values that the code spells out, each with its sign."""
    signed = zip(("", *code), code, strict=False)
    return [("-" if before == "-" else "") + word for before, word in signed if is_literal(word)]


def likeness(one: Iterable[str], other: Iterable[str]) -> float:
    """The share of names and values that two pieces of code have in common."""
    first, second = ({word for word in code if word[0].isalnum() or word[0] in '"_'} for code in (one, other))
    return 2 * len(first & second) / (len(first) + len(second)) if first or second else 1
