"""Group a fragment's tokens into statements, each with the statements nested in it."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from web3sentinel.review.diff import UnreadableDiff
from web3sentinel.review.paths import Language
from web3sentinel.review.weakening.tokens import CLOSERS, MAX_NESTING, Node, is_name, outline, read_nodes

_PYTHON_BLOCKS = {
    "if",
    "elif",
    "else",
    "for",
    "while",
    "with",
    "try",
    "except",
    "finally",
    "def",
    "class",
    "async",
}
_JOINING = {".", "?", ":", "&&", "||", "+", "-", "*", "=", "=>", "==", "===", "!==", "|", "&"}
_NEXT_CLAUSE = {"else", "catch", "finally"}


@dataclass
class Statement:
    nodes: list[Node]
    body: list["Statement"] = field(default_factory=list)
    """What is indented under it, or stands in its blocks and callbacks."""

    def __post_init__(self) -> None:
        self.line = self.nodes[0].line
        self.first = self.nodes[0].text
        self.outline = outline(self.nodes)

    def walk(self) -> Iterator["Statement"]:
        yield self
        for statement in self.body:
            yield from statement.walk()


def read_statements(source: str, first_line: int, language: Language) -> list[Statement]:
    nodes = read_nodes(source, first_line, language)
    return _indented(nodes) if language == "python" else _braced(nodes, language)


def _indented(nodes: list[Node]) -> list[Statement]:
    top: list[Statement] = []
    open_blocks: list[tuple[int, Statement]] = []
    lines: list[list[Node]] = []
    for node in nodes:
        if node.indent is not None or not lines:
            lines.append([])
        lines[-1].append(node)
    for line in lines:
        indent = line[0].indent or 0
        while open_blocks and open_blocks[-1][0] >= indent:
            open_blocks.pop()
        colon = next((at for at, node in enumerate(line) if node.text == ":"), None)
        is_block = line[0].text in _PYTHON_BLOCKS and colon is not None
        statement = Statement(line[:colon] if is_block else line)
        (open_blocks[-1][1].body if open_blocks else top).append(statement)
        if is_block and colon:
            statement.body += [Statement(rest)] if (rest := line[colon + 1 :]) else []
            open_blocks.append((indent, statement))
        if len(open_blocks) > MAX_NESTING:
            raise UnreadableDiff(f"Blocks are nested more than {MAX_NESTING} deep at line {statement.line}.")
    return top


def _braced(nodes: list[Node], language: Language) -> list[Statement]:
    runs: list[list[Node]] = [[]]
    for node in nodes:
        if node.text == ";" or (runs[-1] and _ends(runs[-1], node, language)):
            runs.append([])
        if node.text != ";":
            runs[-1].append(node)
    return [_with_body(run, language) for run in runs if run]


def _ends(run: list[Node], following: Node, language: Language) -> bool:
    last = run[-1].text
    if last == "{" and following.text in _NEXT_CLAUSE:
        return True
    if following.indent is None:
        return False
    if language == "solidity":
        return last in ("{", ",", *CLOSERS) and following.text != "{"
    braceless_if = run[0].text == "if" and len(run) == 2
    return not (last in _JOINING or following.text in _JOINING or braceless_if)


def _with_body(run: list[Node], language: Language) -> Statement:
    if run[0].text == "if" and len(run) > 2 and run[2].text != "{":
        return Statement(run[:2], [Statement(run[2:], list(_nested(run[2:], language)))])
    return Statement(run, list(_nested(run, language)))


def _nested(nodes: list[Node], language: Language) -> Iterator[Statement]:
    for at, node in enumerate(nodes):
        before = nodes[at - 1].text if at else ""
        if node.items is not None and _is_block(node, before, language):
            yield from _braced(node.items, language)
        elif before == "=>" and node.text != "{":
            end = next((end for end in range(at, len(nodes)) if nodes[end].text in (",", "=>")), len(nodes))
            if end > at:
                yield _with_body(nodes[at:end], language)
            yield from _nested(nodes[end:], language) if end < len(nodes) and nodes[end].text == "," else ()
            return
        elif node.items:
            yield from _nested(node.items, language)


def _is_block(group: Node, before: str, language: Language) -> bool:
    if group.text != "{" or outline((group.items or [])[1:2]) == ":":
        return False
    if not before and outline((group.items or [])[:1]) in ("const", "let", "await", "expect"):
        return True
    is_keyword = before in ("return", "const", "let", "import")
    return (
        language == "solidity"
        or before in ("=>", "(", ">")
        or (bool(before) and is_name(before) and not is_keyword)
    )
