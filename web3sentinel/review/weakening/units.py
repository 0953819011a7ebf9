"""Find the tests on one side of a hunk, each with its checks, cases and marks."""

import math
import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from web3sentinel.review.diff import Hunk, Side
from web3sentinel.review.paths import Language, is_collected
from web3sentinel.review.weakening.assertions import KEPT_RAISES, checks_in
from web3sentinel.review.weakening.cases import Case, cases_in, stray_cases, table_of, template_cases
from web3sentinel.review.weakening.checks import Check, number
from web3sentinel.review.weakening.headers import Header, Kind, read_header
from web3sentinel.review.weakening.marks import Mark, statement_marks, swallows
from web3sentinel.review.weakening.statements import Statement, read_statements
from web3sentinel.review.weakening.tokens import Words, arguments, flatten, is_name, literals, split, words

_MAX_FILLED_WORDS = 200
_LINES_QUOTED = 4
_NEVER = {("False",), ("false",), ("0",), ("None",)}
_BARE_RETURN = re.compile(r"return( None| undefined| True| true)?")


@dataclass(eq=False)
class Unit:
    """A test, a suite, a helper, or the code in a hunk that stands outside all of these."""

    kind: Kind | Literal["loose"]
    name: str
    file: str
    line: int
    hunk: Hunk
    suite: str = ""
    last_line: int = 0
    code: list[str] = field(default_factory=list)
    values: set[str] = field(default_factory=set)
    """The inputs and expectations that it spells out."""
    checks: list[Check] = field(default_factory=list)
    cases: list[Case] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    """Its own, and those of the suites around it."""
    fuzzed: set[str] = field(default_factory=set)
    """The parameters of a Foundry test."""
    arguments: set[str] = field(default_factory=set)
    """Those that pytest must supply, from a table or from fixtures."""
    bases: Words = ()
    """The words after a suite's name, among them what it inherits."""
    tables: int = 0
    named_tables: set[str] = field(default_factory=set)
    variables: dict[str, Words] = field(default_factory=dict)
    ranges: dict[Words, tuple[float, float, int]] = field(default_factory=dict)
    """The least and the greatest value that `bound` lets a fuzzed input take, and its line."""

    @cached_property
    def name_words(self) -> list[str]:
        found = (word.lower().removesuffix("s") for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", self.name))
        return [word for word in found if word not in ("", "test", "should", "it", "a", "the")]


@dataclass(frozen=True)
class _Place:
    unit: Unit
    conditions: Words = ()
    depth: int = 0
    in_callback: bool = False
    dead: bool = False


def read_units(hunk: Hunk, side: Side, file: str, language: Language) -> list[Unit]:
    """The first is the loose code."""
    lines = hunk.side(side)
    first = min(lines, default=1)
    statements = read_statements("\n".join(lines.values()) + "\n", first, language)
    heading = next(iter(read_statements(hunk.heading, 1, language)), None)
    around = heading and read_header(heading, [], language)
    is_inside = all(statement.nodes[0].indent != 0 for statement in statements)
    loose = Unit(
        "loose", around.name if around and around.kind == "test" and is_inside else "", file, first, hunk
    )
    reader = _Reader(language, lines, statements, loose)
    loose.cases += template_cases(lines)
    if first > 1:
        loose.cases += stray_cases(statements)
    if language == "python" and around and around.kind != "suite":
        # What is indented at the top belongs to the function that the heading names.
        end = next((at for at, top in enumerate(statements) if top.nodes[0].indent == 0), len(statements))
        reader.read(statements[:end], _Place(loose, in_callback=around.kind == "helper"), nested=True)
        statements = statements[end:]
    in_helper = bool(around and around.kind == "helper") or not is_collected(file)
    reader.read(statements, _Place(loose, in_callback=in_helper))
    return reader.units


class _Reader:
    def __init__(self, language: Language, lines: dict[int, str], top: list[Statement], loose: Unit) -> None:
        self._language, self._lines, self.units = language, lines, [loose]
        self._defined: dict[tuple[Unit, str], Unit] = {}
        tables = (table_of(inner) for statement in top for inner in statement.walk())
        blocks = (inner for statement in top for inner in statement.walk() if inner.first == "with")
        self._entered = {word for block in blocks for word in words(block.nodes)}
        self._iterated = {table[0].text for table in tables if table}

    def read(self, statements: list[Statement], place: _Place, *, nested: bool = False) -> None:
        nested = nested or place.unit.kind in ("test", "helper")
        decorators: list[Statement] = []
        for at, statement in enumerate(statements):
            if statement.first == "@" and self._language == "python":
                decorators.append(statement)
                continue
            header = read_header(statement, decorators, self._language)
            if header and (not nested or (self._language == "javascript" and header.kind != "helper")):
                self._open(header, statement, decorators, place)
            else:
                for decorator in decorators:
                    self._note(decorator, place)
                self._note(statement, place)
                self._enter(statement, statements[at + 1 : at + 6], place, nested or bool(header))
            decorators = []
        for decorator in decorators:
            self._note(decorator, place)

    def _open(
        self, header: Header, statement: Statement, decorators: list[Statement], around: _Place
    ) -> None:
        parent = around.unit
        suite = parent.name if parent.kind == "suite" else ""
        unit = Unit(header.kind, header.name, parent.file, statement.line, parent.hunk, suite, statement.line)
        unit.marks += header.marks
        if self._language == "solidity":
            unit.fuzzed = {part[-1].text for node in statement.nodes[2:3] for part in arguments(node)}
        elif self._language == "python":
            given = next((arguments(node) for node in statement.nodes if node.text == "("), [])
            unit.arguments = {part[0].text for part in given if "=" not in words(part)}
        if header.kind == "suite" and self._language != "javascript":
            unit.bases = words(node for node in statement.nodes[2:] if node.text != "{")
        if header.kind != "helper":
            inherited = parent.marks if parent.kind == "suite" or parent.line == 1 else []
            unit.marks += [mark for mark in inherited if mark.case is None]
            unit.marks += [Mark("skip", statement.line)] * around.dead
        if self._language == "python" and header.kind == "test":
            if earlier := self._defined.get((parent, unit.name)):
                earlier.marks.append(Mark("not-collected", statement.line))  # the later definition wins
            self._defined[parent, unit.name] = unit
        self.units.append(unit)
        for decorator in decorators:
            self._note_table(decorator, unit)
            unit.marks += statement_marks(decorator, self._language)
        self._note_table(statement, unit)
        self.read(statement.body, _Place(unit, in_callback=header.kind != "test"))

    def _note(self, statement: Statement, place: _Place) -> None:
        unit = place.unit
        own = [node for node in statement.nodes if node.text != "{" or not statement.body]
        code = words(own)
        unit.code += code
        unit.last_line = max(unit.last_line, *(node.line for node in flatten(statement.nodes)))
        self._note_table(statement, unit)
        marks = [*statement_marks(statement, self._language), *self._early_return(statement, place)]
        unit.marks += [replace(mark, condition=place.conditions + mark.condition) for mark in marks]
        checks = [] if place.dead or self._is_unentered(statement) else checks_in(statement, self._language)
        for check in checks:
            self._locate(check, statement, place)
            unit.values.update(check.values)
        unit.checks += checks
        if not checks and statement.outline != '"':
            unit.values.update(literals(code))
            self._note_variable(statement, unit)

    def _is_unentered(self, statement: Statement) -> bool:
        """`fails = pytest.raises(E)` checks nothing without a `with fails`."""
        return bool(KEPT_RAISES.match(statement.outline)) and statement.first not in self._entered

    def _note_table(self, statement: Statement, unit: Unit) -> None:
        rows = list(cases_in(statement, self._iterated))
        unit.cases += [replace(row, table=statement.line) for row in rows]
        unit.tables += bool(rows)
        unit.named_tables.update(node.text for node in table_of(statement)[:1] if is_name(node.text))

    def _note_variable(self, statement: Statement, unit: Unit) -> None:
        if statement.outline.endswith("bound (") and len(given := arguments(statement.nodes[-1])) == 3:
            low, high = (number(words(limit)) for limit in given[1:])
            unit.ranges[words(given[0])] = (low or 0, math.inf if high is None else high, statement.line)
        sides = split(statement.nodes, "=")
        if len(sides) == 2 and is_name(name := sides[0][-1].text) and "." not in words(sides[0]):
            unit.variables[name] = _filled(words(sides[1]), unit)[:_MAX_FILLED_WORDS]

    def _locate(self, check: Check, statement: Statement, place: _Place) -> None:
        subject, expected = _filled(check.subject, place.unit), _filled(check.expected, place.unit)
        used = [place.unit.variables.get(word, ()) for word in check.code]
        last = min(max(node.line for node in flatten(statement.nodes)), statement.line + _LINES_QUOTED)
        check.line = statement.line
        check.text = " ".join(self._lines[line].strip() for line in range(statement.line, last + 1))
        check.inputs = tuple(value for code in used for value in literals(code))
        check.circular = subject == expected and check.relation in ("equal", "strict") and not check.negated
        check.conditions = place.depth
        check.awaited = statement.first in ("await", "return")

    def _early_return(self, statement: Statement, place: _Place) -> list[Mark]:
        if statement.first != "return" or place.in_callback:
            return []
        is_bare = _BARE_RETURN.fullmatch(statement.outline)
        return [Mark("early-return", statement.line)] if is_bare else []

    def _enter(self, statement: Statement, following: list[Statement], place: _Place, nested: bool) -> None:
        unit, known = place.unit, len(place.unit.checks)
        if statement.first in ("if", "elif", "else", "except", "catch"):
            condition = words(node for node in statement.nodes[1:] if node.text != "{")
            dead = place.dead or condition in _NEVER
            place = replace(place, conditions=place.conditions + condition, depth=place.depth + 1, dead=dead)
        elif statement.first not in ("for", "while", "with", "try", "finally", "unchecked", "{", "async"):
            place = replace(place, in_callback=True)
        self.read(statement.body, place, nested=nested)
        if swallows(statement, following, self._language):
            tried = words(node for inner in statement.body or [statement] for node in inner.nodes)
            covers = (
                () if len(unit.checks) > known else tuple(word for word in tried if word not in ("try", "{"))
            )
            unit.marks.append(Mark("swallowed", statement.line, covers=covers))


def _filled(code: Words, unit: Unit) -> Words:
    return tuple(word for name in code for word in unit.variables.get(name, (name,)))
