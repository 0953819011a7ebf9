"""What keeps a test from running, or from failing."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from web3sentinel.review.paths import Language
from web3sentinel.review.weakening.assertions import checks_in
from web3sentinel.review.weakening.checks import Level
from web3sentinel.review.weakening.statements import Statement
from web3sentinel.review.weakening.tokens import Node, Words, arguments, flatten, is_name, outline, words

EFFECTS: dict[str, tuple[Level, str]] = {
    "skip": ("high", "is now skipped"),
    "expected-failure": ("high", "is now allowed to fail"),
    "only": ("high", "is marked `only`, so the other tests do not run"),
    "not-collected": ("high", "is no longer collected as a test"),
    "early-return": ("high", "now returns before its end"),
    "swallowed": ("high", "now swallows failures"),
    "narrowed": ("medium", "now discards some of its inputs"),
    "retried": ("medium", "is now retried when it fails"),
}
_MODIFIERS = {
    **dict.fromkeys(("skip", "skipIf", "runIf", "todo", "fixme", "x"), "skip"),
    **dict.fromkeys(("fail", "fails", "failing"), "expected-failure"),
    **dict.fromkeys(("only", "f"), "only"),
    "retry": "retried",
}
_PYTHON_MARKS = {
    r"skip|skipif|skipIf|skipUnless|skipTest|SkipTest|importorskip": "skip",
    r"xfail|expectedFailure": "expected-failure",
    r"flaky": "retried",
}
_PYTHON_CALL = re.compile(r"(pytest \. |self \. |raise (unittest \. )?)?\w+( \()?")
_JAVASCRIPT_CALL = re.compile(
    r"(?:return )?(?:(?:test|testInfo|test \. info \(|this|ctx|context|t) \. |(?=skip))(\w+) \("
)
_CAUGHT_EXPECTATION = re.compile(r"(await |return )?expect .* \. catch \($")
_CATCH_ALL = {"AssertionError", "Exception", "BaseException"}
_ALWAYS = ((), ("True",), ("true",))


@dataclass(frozen=True)
class Mark:
    kind: str
    line: int
    condition: Words = ()
    """Empty if it always applies."""
    case: Words | None = None
    """The code of the one table row that it applies to."""
    covers: Words = ()
    """What a `try` with no check in it holds. Around new code, such a `try` takes nothing away."""


def modifier_marks(modifiers: list[str], call: list[Node]) -> list[Mark]:
    """For `it.skip(…)`, `xit(…)`, `it.skipIf(…)(…)` and `it("…", { skip: true }, …)`."""
    options = [part[0] for part in arguments(call[-1]) if outline(part) == "{"]
    settings = [words(setting) for group in options for setting in arguments(group)]
    modifiers = modifiers + [setting[0] for setting in settings if setting and setting[-1] != "false"]
    is_conditional = "skipIf" in modifiers or "runIf" in modifiers
    condition = _condition(next(node for node in call if node.text == "(")) if is_conditional else ()
    return [Mark(_MODIFIERS[name], call[0].line, condition) for name in modifiers if name in _MODIFIERS]


def statement_marks(statement: Statement, language: Language) -> Iterator[Mark]:
    nodes, line = statement.nodes, statement.line
    if language == "python":
        yield from _python_marks(statement)
    elif language == "solidity":
        given = words(nodes[-1:])
        if statement.outline == "vm . skip (" and given[:1] != ("false",):
            yield Mark("skip", line, _condition(nodes[-1]))
        elif statement.outline == "vm . assume (":
            yield Mark("skip", line) if given == ("false",) else Mark("narrowed", line, given)
    elif call := _JAVASCRIPT_CALL.fullmatch(statement.outline):
        if call[1] in _MODIFIERS and len(call[1]) > 1:
            yield Mark(_MODIFIERS[call[1]], line, _condition(nodes[-1]))
    elif _CAUGHT_EXPECTATION.match(statement.outline) and not {"throw", "expect"} & set(words(nodes[-1:])):
        yield Mark("swallowed", line)


def _python_marks(statement: Statement) -> Iterator[Mark]:
    if statement.outline == "__test__ = False":
        yield Mark("not-collected", statement.line)
    if statement.first == "@" and re.match(r"@ (skip|xfail)_\w+", statement.outline):
        yield Mark("skip", statement.line, words(statement.nodes[1:2]))
    if statement.first in ("@", "pytestmark") or _PYTHON_CALL.fullmatch(statement.outline):
        yield from _named_marks(statement.nodes, None)
    if statement.first == "pytestmark":
        yield from _named_marks(statement.nodes[-1].items or [], None) if statement.outline[-1] == "[" else ()
    for node in flatten(statement.nodes):
        for argument in arguments(node) if node.text == "(" else ():
            if outline(argument[:2]) == "marks =":
                row = words(
                    other
                    for part in arguments(node)
                    if part[1:2] == [] or part[1].text != "="
                    for other in part
                )
                yield from _named_marks(argument[2].items or argument if argument[2:] else [], row)


def _named_marks(nodes: list[Node], case: Words | None) -> Iterator[Mark]:
    for node, following in zip(nodes, [*nodes[1:], nodes[-1]] if nodes else [], strict=True):
        for pattern, kind in _PYTHON_MARKS.items():
            if re.fullmatch(pattern, node.text):
                condition = words([following]) if node.text == "importorskip" else _condition(following)
                yield Mark(kind, node.line, condition, case)


def _condition(call: Node) -> Words:
    first = next(iter(arguments(call)), [])
    code = words(first)
    return () if code in _ALWAYS or code[1:2] == ("=",) or not any(map(is_name, code)) else code


def swallows(block: Statement, following: list[Statement], language: Language) -> bool:
    """Whether `block` is a `try`, or a `with suppress(…)`, that lets a failure in it pass."""
    if block.first == "with":
        return "suppress" in block.outline and bool(_CATCH_ALL.intersection(words(block.nodes)))
    for handler in following if block.first == "try" else ():
        if handler.first not in ("except", "catch"):
            break
        if handler.first == "catch" or handler.outline == "except" or _CATCH_ALL & set(words(handler.nodes)):
            inside = [inner for statement in handler.body for inner in statement.walk()]
            return not any(_fails(inner, language) for inner in inside)
    return False


def _fails(statement: Statement, language: Language) -> bool:
    passes_it_on = {"raise", "throw", "revert", "fail", "reject", "done"}.intersection(
        statement.outline.split()
    )
    return bool(passes_it_on or checks_in(statement, language))
