"""One assertion, in terms common to all frameworks, and whether another asks less."""

import re
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Literal

from web3sentinel.review.weakening.tokens import Words, is_literal, is_name, is_string, literals

Level = Literal["medium", "high"]
Relation = Literal[
    "strict", "equal", "near", "above", "below", "contains", "one of", "raises", "state", "holds", "helper"
]
_UNITS = {"ether": 1e18, "gwei": 1e9, "wei": 1}
_ANY_ERROR = {"Exception", "BaseException", "Error"}
_WILDCARDS = {
    "ANY",
    "any",
    "anything",
    "objectContaining",
    "arrayContaining",
    "stringContaining",
    "stringMatching",
}
_MATCH_ALL = {'".*"', '".+"', '"(?:)"', '"^.*$"'}
_MEASURES = {"len", "length", "size", "type", "typeof", "bool", "Boolean", "isArray", "keys"}
_BLANKS = {"True", "true", "False", "false", "None", "null", "undefined", "0", "[", "{", '""'}


class Strength(IntEnum):
    NOTHING = 0
    EXISTENCE = 1
    PART = 2
    NEARNESS = 3
    VALUE = 4


_STRENGTHS: dict[Relation, Strength] = {
    **dict.fromkeys(("strict", "equal", "helper"), Strength.VALUE),
    **dict.fromkeys(("above", "below", "contains", "one of", "state", "raises"), Strength.PART),
    "near": Strength.NEARNESS,
    "holds": Strength.EXISTENCE,
}


@dataclass(eq=False)
class Check:
    relation: Relation
    subject: Words
    expected: Words = ()
    negated: bool = False
    inclusive: bool = False
    """Whether a bound admits its own value."""
    tolerances: dict[str, float | None] = field(default_factory=dict)
    """By kind. None stands for one that is not a plain number."""
    alternatives: int = 0
    """How many `or` branches can satisfy it instead."""
    line: int = 0
    text: str = ""
    inputs: Words = ()
    """The values that reach it through variables."""
    circular: bool = False
    """Whether, with variables filled in, it compares a thing with itself."""
    conditions: int = 0
    """How many `if`s it stands under."""
    awaited: bool = False

    @property
    def key(self) -> tuple[object, ...]:
        operands = [self.subject, self.expected]
        if self.relation == "equal":
            operands.sort()
        how = (self.negated, self.inclusive, self.alternatives, self.circular, *self.tolerances.items())
        return (self.relation, *operands, *how)

    @property
    def code(self) -> Words:
        return self.subject + self.expected

    @property
    def values(self) -> list[str]:
        return [*literals(self.subject), *literals(self.expected), *self.inputs]

    @property
    def strength(self) -> Strength:
        if self._cannot_fail():
            return Strength.NOTHING
        strength = _STRENGTHS[self.relation]
        if self.alternatives or (self.negated and self.relation in ("strict", "equal", "near")):
            return Strength.EXISTENCE
        if self.relation == "raises" and set(self.expected) <= _ANY_ERROR:
            return Strength.EXISTENCE
        return min(strength, Strength.PART) if _WILDCARDS.intersection(self.expected) else strength

    def _cannot_fail(self) -> bool:
        if self.relation in ("helper", "raises") or not self.subject:
            return False
        anything = {*_MATCH_ALL, '""'} if self.relation == "contains" else _MATCH_ALL
        if not self.negated and len(self.expected) == 1 and self.expected[0] in anything:
            return True
        is_size = self.subject[0] == "len" or self.subject[-1] == "length"
        if is_size and self.relation == "above" and self.inclusive and self.expected == ("0",):
            return True
        return self.subject == self.expected or not any(map(is_name, self.code))


def loosening(old: Check, new: Check) -> tuple[Level, str] | None:
    """How `new` asks less than `old`, if it does."""
    if old.strength is Strength.NOTHING or ("helper" in (old.relation, new.relation) and new.strength):
        return None
    if new.strength is Strength.NOTHING or (new.circular and not old.circular):
        return "high", "can no longer fail"
    if new.alternatives > old.alternatives:
        return "high", "accepts an alternative"
    if old.relation == new.relation and old.negated == new.negated and (looser := _same_relation(old, new)):
        return looser
    if _is_part(old, new):
        return "high", "looks at only a part of the value"
    if (old.relation == "raises") != (new.relation == "raises") and new.strength > Strength.EXISTENCE:
        return "medium", "expects another outcome"
    if new.strength < old.strength:
        return _level_of_drop(old, new), "asks less"
    if old.relation == "raises" and new.relation != "raises" and not old.negated:
        return "high", "no longer expects an error"
    if old.negated != new.negated and old.relation == new.relation and old.code == new.code:
        return "medium", "is inverted"
    if (old.relation, new.relation) == ("strict", "equal"):
        return "medium", "compares less strictly"
    return None


def _is_part(old: Check, new: Check) -> bool:
    """`x == [1, 2]` to `len(x) == 2`, or to `x[0] == 1`."""
    if (
        old.strength is not Strength.VALUE
        or not set(old.subject) < set(new.subject)
        or old.expected == new.expected
    ):
        return False
    is_measure = bool(_MEASURES & (set(new.subject) - set(old.subject)))
    return is_measure or set() < set(literals(new.expected)) < set(literals(old.expected))


def _level_of_drop(old: Check, new: Check) -> Level:
    # `x == True` to `x`, or `x == []` to `not x`, is what linters ask for.
    is_idiom = len(old.expected) == 1 and old.expected[0] in _BLANKS and new.relation == "holds"
    keeps_sense = new.negated != (old.expected[:1] in (("True",), ("true",)))
    return "medium" if is_idiom and keeps_sense and not new.expected and new.subject else "high"


def _same_relation(old: Check, new: Check) -> tuple[Level, str] | None:
    before, after = set(old.expected), set(new.expected)
    match old.relation:
        case "near":
            return _wider_tolerance(old, new)
        case "above" | "below" if _bound_relaxed(old, new):
            return "high", "has a looser bound"
        case "one of" if (after > before) != old.negated and after != before:
            return "high", "accepts more values"
        case "raises" if after < before and "|" not in before - after:
            return "high", "accepts more errors"
        case "raises" if new.expected.count("|") > old.expected.count("|"):
            return "high", "accepts more errors"
        case "raises" | "contains" if _shortened(before - after, after - before) and not old.negated:
            return "medium", "matches less of the text"
        case "contains" if after < before and not old.negated:
            return "high", "checks fewer parts"
    if sum(map(new.expected.count, _WILDCARDS)) > sum(map(old.expected.count, _WILDCARDS)):
        return (
            ("high", "has a wildcard in place of a value") if any(map(is_literal, before - after)) else None
        )
    return None


def _wider_tolerance(old: Check, new: Check) -> tuple[Level, str] | None:
    doubtful = False
    for kind, after in new.tolerances.items():
        before = old.tolerances.get(kind)
        if before is not None and after is not None:
            if after > before:
                return "high", "has a wider tolerance"
        elif old.tolerances != new.tolerances:
            if after is not None and None not in (known := list(old.tolerances.values())) and known:
                if all(after > (tolerance or 0) for tolerance in known):
                    return "high", "has a wider tolerance"
            else:
                doubtful = True
    return ("medium", "has another tolerance") if doubtful else None


def _bound_relaxed(old: Check, new: Check) -> bool:
    if old.expected == new.expected:
        return new.inclusive and not old.inclusive
    before, after = number(old.expected), number(new.expected)
    if before is None or after is None or old.subject != new.subject:
        return False
    return (
        after < before - (not new.inclusive and old.inclusive) if old.relation == "above" else after > before
    )


def _shortened(gone: set[str], come: set[str]) -> bool:
    return any(
        is_string(short) and is_string(long) and short[1:-1] in long for short in come for long in gone
    )


def number(code: Words) -> float | None:
    """The value of `5`, `-1e-9`, `10n`, `0.1 ether`, `10 ** 6` or `Decimal("0.1")`."""
    text = " ".join(word.strip('"') for word in code if word not in ("Decimal", "BigInt"))
    found = re.fullmatch(
        r"(- )?(-?[\d.]+(?:e-?\d+)?)(?: \*\* (- )?(\d{1,2}))?(?: (ether|gwei|wei))?", text, re.I
    )
    try:
        power = int(found[4] or 1) * (-1 if found[3] else 1) if found else 1
        return found and (-1 if found[1] else 1) * float(found[2]) ** power * _UNITS.get(found[5], 1)
    except (ValueError, ArithmeticError):
        return None
