"""The rows of parametrised and table-driven tests."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from web3sentinel.review.weakening.statements import Statement
from web3sentinel.review.weakening.tokens import (
    CLOSERS,
    Node,
    Words,
    arguments,
    is_literal,
    is_name,
    is_string,
    literals,
    outline,
    split,
    words,
)

_TABLE_NAME = re.compile(
    r"(?i)cases|vectors|table|scenarios|examples|samples|inputs|^fixture|^tests$|^(in)?valid_?\w+s$"
)
_LABELS = {"id", "marks", "name", "title", "description", "desc", "label"}
_ROW = re.compile(r"(-? ?(\w+ \. )*[^ ]+( \()?)( ,)?")
_TABLE_END = re.compile(r"(\] (as const )?(, )?(\) )?|\) (, )?\) )(@|def |async def |\(|\. forEach|\{)")
# How far a table's rows are indented, at most. Deeper ones are more often an expected value.
_DEEPEST_ROW = {"(": 8, "[": 4, "{": 4}


@dataclass(eq=False)
class Case:
    code: Words
    first_cell: Words
    line: int
    certain: bool = True
    """False where too little is in view to tell a table from other data."""
    table: int = 0
    """The line on which its table starts, if that is in view."""

    @property
    def values(self) -> list[str]:
        return literals(self.code) or [word for word in self.code if is_name(word)] or list(self.code)


def cases_in(statement: Statement, iterated: set[str]) -> Iterator[Case]:
    """The rows that a statement spells out. `iterated` are the names that tests loop over."""
    nodes, shape = statement.nodes, statement.outline
    if re.fullmatch(r"@ (\w+ \. )*example \(|\w*[cC]ases \. (push|append) \(", shape):
        yield _case(nodes[-1:])
    elif re.match(r"\w*([cC]ases|[vV]ectors) \[ = ", shape):
        yield _case(nodes[3:])
    elif assigned := re.match(r"(?:\S+ )*?(\w+)(?: : [^=]+)? = [\[(](?: as const)?$", shape[:400]):
        is_table = bool(assigned[1] in iterated or _TABLE_NAME.search(assigned[1]) or "memory" in shape)
        if is_table or nodes[0].indent == 0:
            yield from _rows(
                next(node for node in reversed(nodes) if node.items is not None), certain=is_table
            )
    elif table := table_of(statement):
        yield from _rows(table[0])


def table_of(statement: Statement) -> list[Node]:
    """What a statement repeats a test over: a list, or the expression that gives one."""
    nodes = statement.nodes
    if statement.first == "for":
        head = (nodes[1].items or []) if outline(nodes[1:]) == "( {" else nodes
        return next(iter(split(head, "in", "of")[1:]), [])
    for before, node, after in zip([nodes[0], *nodes], nodes, nodes[1:], strict=False):
        given = arguments(after)
        if node.text in ("each", "for", "expand") and before.text == ".":
            typed = next((group for group in nodes[nodes.index(after) :] if group.text == "("), after)
            return [] if is_string(after.text) else next(iter(arguments(typed)), [])
        if node.text in ("parametrize", "fixture"):
            named = [part[2:] for part in given if outline(part[:2]) in ("argvalues =", "params =")]
            return next(iter(named or given[1:] * (node.text == "parametrize")), [])
        if (node.text, after.text) == (".", "forEach") and nodes.index(node) == 1:
            return [before]
    return []


def stray_cases(statements: list[Statement]) -> Iterator[Case]:
    """The rows at the top of a hunk that begins inside a list."""
    closers = [at for at, row in enumerate(statements) if row.first in CLOSERS]
    end = next((at for at in closers if _ends_table(statements[at : at + 4])), None)
    # Before an earlier closing bracket stand the cells of a row that began above the hunk.
    start = 0 if end is None else max((at + 1 for at in closers if at < end), default=0)
    for at, row in enumerate(statements[start:], start):
        if row.first in (*CLOSERS, ",") or not _ROW.fullmatch(row.outline):
            continue
        if not (row.outline.endswith(",") or at + 1 == end):
            continue
        nodes = [node for node in row.nodes if node.text != ","]
        is_record = nodes[0].text in ("(", "[", "{") and len(arguments(nodes[0])) > 1
        is_shallow = (nodes[0].indent or 0) <= _DEEPEST_ROW.get(nodes[0].text, 0)
        if "param (" in row.outline or at < (end or 0) or (is_record and is_shallow):
            yield _case(nodes)
        elif is_record or (is_literal(nodes[0].text) and not closers):
            yield _case(nodes, certain=False)


def _ends_table(statements: list[Statement]) -> bool:
    return bool(_TABLE_END.match(" ".join(statement.outline for statement in statements)))


def template_cases(lines: dict[int, str]) -> Iterator[Case]:
    """The rows of a table in a template literal: `${1} | ${2}`."""
    for number, line in lines.items():
        cells = [cell.strip() for cell in line.replace("'", '"').split("|")]
        if len(cells) > 1 and all(cell.startswith("${") and cell.endswith("}") for cell in cells):
            code = tuple(cell[2:-1].strip() or "{" for cell in cells)
            yield Case(code, code[:1], number)


def _rows(table: Node, *, certain: bool = True) -> Iterator[Case]:
    is_comprehension = any(node.text == "for" for node in table.items or ())
    if table.text in ("[", "(") and not is_comprehension:
        yield from (_case(row, certain=certain) for row in arguments(table))


def _case(nodes: list[Node], *, certain: bool = True) -> Case:
    cells = arguments(nodes[-1]) if len(nodes) == 1 or outline(nodes).endswith("param (") else []
    kept = [cell for cell in cells if not (cell[0].text in _LABELS and outline(cell[1:2]) in ("=", ":"))]
    code = words(node for cell in kept for node in cell) if kept else words(nodes)
    return Case(code, words(kept[0]) if len(kept) > 1 else code, nodes[0].line, certain)
