"""Read the assertions of pytest, unittest, Jest, Vitest, Playwright, Chai and Foundry as checks."""

import re
from collections.abc import Iterator
from dataclasses import replace

from web3sentinel.review.paths import Language
from web3sentinel.review.weakening.checks import Check, Relation, number
from web3sentinel.review.weakening.matchers import CALLS, MATCHERS, Meaning, look_up
from web3sentinel.review.weakening.statements import Statement
from web3sentinel.review.weakening.tokens import Node, arguments, is_name, is_string, outline, split, words

_OPERATORS: dict[str, Meaning] = {
    **dict.fromkeys(("==", "===", "is"), Meaning("equal")),
    **dict.fromkeys(("!=", "!=="), Meaning("equal", negated=True)),
    ">": Meaning("above"),
    ">=": Meaning("above", inclusive=True),
    "<": Meaning("below"),
    "<=": Meaning("below", inclusive=True),
    "in": Meaning("one of"),
}
_OPPOSITE: dict[Relation, Relation] = {"above": "below", "below": "above"}
_EXPECT = re.compile(r"(?:^| )(?:expect|expectTypeOf)(?: \. (?:soft|poll|element))?(?: < .*? >)? \((?= \.)")
_HELPER = re.compile(r"_*(assert|expect|check|verify|validate|ensure|should)(?![a-z])\w*|_*assert\w+|fail")
_PARTIAL = re.compile(r"\. (startswith|endswith|startsWith|endsWith|includes|search|match|test|issubset) \($")
_TOLERANCE_NAME = re.compile(r"(?i:toleran|epsilon|(^|_)([ar]?tol|eps)(_|$)|max_?(delta|error|diff))")
KEPT_RAISES = re.compile(r"\w+ = pytest \. (raises|warns) \(")
_DEFAULT_PLACES = {"javascript": 2, "python": 7}


def checks_in(statement: Statement, language: Language) -> list[Check]:
    """The checks that a statement makes itself, leaving aside its body."""
    nodes = [node for node in statement.nodes if node.text not in ("await", "return")]
    if not nodes or statement.first in ("def", "function", "class", "import", "from", "async"):
        return []
    if language == "python" and statement.first == "assert":
        return list(_condition(_unwrapped(next(iter(split(nodes[1:], ",")), []))))
    if _EXPECT.search(outline(nodes)):
        return [_expectation(nodes, language)]
    if tolerance := _named_tolerance(nodes):
        return [tolerance]
    if statement.first == "with":
        managers = arguments(nodes[1]) if outline(nodes) == "with (" else split(nodes[1:], ",")
        return [check for manager in managers for check in _call(manager, statement, language)]
    return list(_call(nodes, statement, language))


def _unwrapped(nodes: list[Node]) -> list[Node]:
    while len(nodes) == 1 and nodes[0].text == "(" and len(arguments(nodes[0])) == 1:
        nodes = nodes[0].items or []
    return nodes


def _condition(nodes: list[Node], *, negated: bool = False) -> Iterator[Check]:
    if len(branches := split(nodes, "or", "||")) > 1 and not negated:
        if any(words(branch) in (("True",), ("true",), ("1",)) for branch in branches):
            yield Check("holds", ("True",))
        else:
            yield replace(_comparison(_unwrapped(branches[0]), False), alternatives=len(branches) - 1)
    else:
        for part in [nodes] if negated else split(nodes, "and", "&&"):
            yield _comparison(_unwrapped(part), negated)


def _comparison(nodes: list[Node], negated: bool) -> Check:
    if nodes and nodes[0].text in ("not", "!"):
        nodes, negated = _unwrapped(nodes[1:]), not negated
    at = next((at for at, node in enumerate(nodes) if node.text in _OPERATORS), None)
    if at is None:
        if _PARTIAL.search(outline(nodes)):
            return Check("contains", words(nodes[:-3]), words(nodes[-1:]), negated)
        if len(nodes) > 1 and nodes[-2].text in ("isclose", "allclose"):
            return _from_operands(Meaning("near"), arguments(nodes[-1]), "python")
        return Check("holds", words(nodes), negated=negated)
    left, meaning, right = nodes[:at], _OPERATORS[nodes[at].text], nodes[at + 1 :]
    if outline(left[-1:]) == "not":
        left, negated = left[:-1], not negated
    if outline(right[:1]) == "not":
        right, negated = right[1:], not negated
    if meaning.relation == "one of" and outline(right) not in ("(", "[", "{"):
        return Check("contains", words(right), words(left), negated)
    for near, other in ((right, left), (left, right)):
        if outline(near).endswith("approx ("):
            check = _from_operands(Meaning("near", negated=negated), [other, *arguments(near[-1])], "python")
            return replace(check, tolerances=check.tolerances or {"rel": 1e-6})
    if meaning.relation == "below" and re.fullmatch(r"(\w+ \. )?abs \(", outline(left)):
        return Check("near", words(left[-1:]), tolerances={"abs": number(words(right))})
    return _from_operands(meaning._replace(negated=meaning.negated != negated), [left, right], "python")


def _expectation(nodes: list[Node], language: Language) -> Check:
    """`expect(subject).not.matcher(expected)`"""
    start = next(at for at, node in enumerate(nodes) if node.text.startswith("expect"))
    opening = next((at for at in range(start, len(nodes)) if nodes[at].text == "("), start)
    chain = split(nodes[opening + 1 :], ".")
    chain = [link for link in chain if link[0].text not in ("catch", "then")] or [nodes[-1:]]
    links = [link[0].text for link in chain]
    given = arguments(chain[-1][-1])
    matcher = re.sub(r"_(\w)", lambda letter: letter[1].upper(), links[-1])
    meaning = look_up(MATCHERS, matcher) or Meaning(
        "equal" if given else "state", implied=matcher * (not given)
    )
    if "rejects" in links and meaning.relation != "raises":
        meaning = Meaning("raises")
    meaning = meaning._replace(negated=meaning.negated != ("not" in links))
    subject = next(iter(arguments(nodes[opening])), [])
    if matcher == "toHaveLength":
        subject = [*subject, Node(".", 0, None), Node("length", 0, None)]
    if matcher in ("toHaveProperty", "toHaveAttribute") and len(given) == 1:
        meaning = meaning._replace(relation="holds")
    is_condition = any(node.text in _OPERATORS for node in subject) and "=>" not in outline(subject)
    if is_condition and (matcher == "toBeTruthy" or words(chain[-1][1:]) == ("true",)):
        return next(_condition(subject, negated=meaning.negated))
    return _from_operands(meaning, [subject, *given], language)


def _call(nodes: list[Node], statement: Statement, language: Language) -> Iterator[Check]:
    """`assertEq(a, b)`, `self.assertIn(a, b)`, `assert.equal(a, b)`, `with raises(E)`, or a helper."""
    if KEPT_RAISES.match(statement.outline):
        nodes = nodes[2:]
    at = next((at for at, node in enumerate(nodes) if node.text == "("), 0)
    path = outline(nodes[:at]).partition(" < ")[0].replace(" . ", " ").split()
    if not path or not all(map(is_name, path)) or statement.first in ("if", "new", "emit", "raise", "throw"):
        return
    name, given = path[-1], arguments(nodes[at])
    if path[0] == "assert" and len(path) > 1:
        name = "assert" + name[0].upper() + name[1:]
    if not (meaning := look_up(CALLS, name)):
        if (
            _HELPER.fullmatch(name)
            and name != "expect"
            and (len(path) == 1 or "assert" in name or path[0] in ("self", "this"))
        ):
            yield Check("helper", (name, *words(nodes[at:])))
    elif name == "expectEmit":
        compared = (
            str(at) for at, flag in enumerate([*given, [], [], [], []][:4]) if words(flag) != ("false",)
        )
        yield Check("contains", (name,), tuple(f"part{at}" for at in compared))
    elif meaning.relation == "holds" and given and not meaning.implied:
        yield from _condition(_unwrapped(given[0]), negated=meaning.negated)
    elif meaning.relation == "raises" and language != "javascript":
        raiser = words(node for inner in statement.body for node in inner.nodes)
        yield Check("raises", raiser, _errors(given, language))
    elif name.startswith("assert_") and len(path) > 1 and re.search("call|await", name):
        yield _from_operands(meaning, [nodes[: at - 2], nodes[at : at + 1]], language)
    else:
        operands = given[:2] if meaning.relation != "near" and name.startswith("assert") else given
        yield _from_operands(meaning, operands[::-1] if name.endswith("In") else operands, language)


def _errors(given: list[list[Node]], language: Language) -> tuple[str, ...]:
    """What an error must be, with "|" before each further type that will do."""
    alternatives = (
        arguments(given[0][0]) if given and language == "python" and given[0][0].text == "(" else []
    )
    return ("|",) * len(alternatives[1:]) + words(node for argument in given for node in argument)


def _from_operands(meaning: Meaning, operands: list[list[Node]], language: Language) -> Check:
    subject, *rest = [words(operand) for operand in operands] or [()]
    relation, tolerances = meaning.relation, {}
    if relation == "near":
        rest, tolerances = rest[:1], _tolerances(meaning, rest[1:], language)
    rest = [operand for operand in rest if operand[:2] != ("{", "timeout")]
    expected = (meaning.implied,) if meaning.implied else sum(rest, ())
    if expected and subject and not any(map(is_name, subject)) and relation in ("equal", "above", "below"):
        subject, expected, relation = expected, subject, _OPPOSITE.get(relation, relation)
    return Check(relation, subject, expected, meaning.negated, meaning.inclusive, tolerances)


def _tolerances(
    meaning: Meaning, given: list[tuple[str, ...]], language: Language
) -> dict[str, float | None]:
    found: dict[str, float | None] = {}
    for code in given:
        if code[1:2] == ("=",):
            found[code[0].removesuffix("_tol").replace("delta", "abs")] = number(code[2:])
        elif not found and code and not is_string(code[0]):
            found[meaning.tolerance] = number(code)
    found.pop("msg", None)
    if not found and meaning.tolerance == "places":
        found["places"] = _DEFAULT_PLACES.get(language)
    if "places" in found:
        places = found.pop("places")
        found["abs"] = None if places is None else 10 ** -max(min(places, 99), -99)
    return found


def _named_tolerance(nodes: list[Node]) -> Check | None:
    """`TOLERANCE = 0.01` is part of every check that uses it."""
    sides = split(nodes, "=")
    if len(sides) != 2 or (value := number(words(sides[1]))) is None:
        return None
    name = split(sides[0], ":")[0][-1].text if sides[0][0].text != ":" else ""
    return Check("near", (name,), tolerances={"named": value}) if _TOLERANCE_NAME.search(name) else None
