"""Recognise the statement that begins a test, a suite or a helper."""

import re
from typing import Literal, NamedTuple

from web3sentinel.review.paths import Language
from web3sentinel.review.weakening.marks import Mark, modifier_marks
from web3sentinel.review.weakening.statements import Statement
from web3sentinel.review.weakening.tokens import arguments, is_name, is_string, words

Kind = Literal["test", "suite", "helper"]
_RUNNER = re.compile(r"(?:await )?([xf]?)(it|test|specify|describe|context|suite|[a-z]\w*Test)(?: .*)? \(")
_AFTER_TABLE = re.compile(r"(?:[\]}] (?:as const )?)?\) \(")
_SUITES = {"describe", "context", "suite"}
_NOT_TESTS = re.compile(r"(before|after)\w*|step|use|extend|configure|slow|setTimeout|info")
_JAVASCRIPT_HELPER = re.compile(
    r"(?:export )?(?:(?:async )?function (\w+) "
    r"|const (\w+) (?:: .* )?= (?:async )?(?:function |\( (?:: .* )?=> ))"
)
_FOUNDRY_TESTS = ("test", "invariant", "statefulFuzz", "check_", "prove")


class Header(NamedTuple):
    kind: Kind
    name: str
    marks: list[Mark]


def read_header(statement: Statement, decorators: list[Statement], language: Language) -> Header | None:
    if language == "python":
        return _python(statement, decorators)
    return _solidity(statement) if language == "solidity" else _javascript(statement)


def _python(statement: Statement, decorators: list[Statement]) -> Header | None:
    if not (found := re.match(r"(?:async )?(def|class) (\w+)", statement.outline)):
        return None
    keyword, name = found.groups()
    if keyword == "class":
        is_collected = name.startswith("Test") or words(statement.nodes[2:]) not in ((), ("object",))
        has_tests = any(re.match(r"(async )?def test", inner.outline) for inner in statement.body)
        hidden = [Mark("not-collected", statement.line)] if has_tests and not is_collected else []
        return Header("suite", name, hidden)
    is_fixture = any(re.search(r"fixture\b", decorator.outline) for decorator in decorators)
    return Header("test" if name.startswith("test") and not is_fixture else "helper", name, [])


def _solidity(statement: Statement) -> Header | None:
    if found := re.match(r"(abstract )?contract (\w+)", statement.outline):
        return Header("suite", found[2], [Mark("not-collected", statement.line)] if found[1] else [])
    if not (found := re.match(r"(?:function|modifier) (\w+)", statement.outline)):
        return None
    is_hidden = {"internal", "private"}.intersection(statement.outline.split())
    if is_hidden or not found[1].startswith(_FOUNDRY_TESTS):
        return Header("helper", found[1], [])
    inverted = [Mark("expected-failure", statement.line)] if found[1].startswith("testFail") else []
    return Header("test", found[1], inverted)


def _javascript(statement: Statement) -> Header | None:
    nodes = statement.nodes
    if helper := _JAVASCRIPT_HELPER.match(statement.outline):
        return Header("helper", helper[1] or helper[2], [])
    runner = _RUNNER.fullmatch(statement.outline)
    if not (runner or _AFTER_TABLE.fullmatch(statement.outline)) or " = " in statement.outline:
        return None
    modifiers = [node.text for node in nodes if is_name(node.text)]
    title, *rest = arguments(nodes[-1]) or [[]]
    is_titled = bool(title) and is_string(title[0].text) and (bool(rest) or "fail" not in modifiers)
    has_body = any(node.text in ("=>", "function") for part in rest for node in part)
    is_table = modifiers[-1:] in (["each"], ["for"]) and not rest
    is_suite = bool(_SUITES.intersection([*modifiers, runner[2] if runner else ""]))
    if any(map(_NOT_TESTS.fullmatch, modifiers)) or not (is_titled or has_body or is_suite or is_table):
        return None
    if runner and runner[2].endswith("Test") and not rest:  # a helper such as `runTest("code")`
        return None
    title = title if is_titled or has_body or not is_table else []
    name = " ".join(word[1:-1] if is_string(word) else word for word in words(title)[:12])
    marks = modifier_marks([*modifiers, runner[1] if runner else ""], nodes)
    return Header("suite" if is_suite else "test", name, marks)
