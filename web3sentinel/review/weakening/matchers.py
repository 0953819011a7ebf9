"""What each framework's matchers and assertion functions mean. The first pattern that fits is taken."""

import re
from typing import NamedTuple

from web3sentinel.review.weakening.checks import Relation


class Meaning(NamedTuple):
    relation: Relation
    negated: bool = False
    inclusive: bool = False
    implied: str = ""
    """The expected value, where the name gives it."""
    tolerance: str = "rel"
    """What an unnamed third operand measures."""


# After `expect(subject).`
MATCHERS = {
    "toStrictEqual": Meaning("strict"),
    "toBeNull|null": Meaning("equal", implied="null"),
    "toBeUndefined|undefined": Meaning("equal", implied="undefined"),
    "toBeNaN": Meaning("equal", implied="NaN"),
    "true": Meaning("equal", implied="true"),
    "false": Meaning("equal", implied="false"),
    r"toMatch\w*Snapshot|toHaveScreenshot": Meaning("equal"),
    "toBeCloseTo": Meaning("near", tolerance="places"),
    "closeTo|approximately": Meaning("near", tolerance="abs"),
    "toBeGreaterThan|above|gt|greaterThan": Meaning("above"),
    "toBeGreaterThanOrEqual|least|gte": Meaning("above", inclusive=True),
    "toBeLessThan|below|lt|lessThan": Meaning("below"),
    "toBeLessThanOrEqual|most|lte": Meaning("below", inclusive=True),
    r"toContain\w*|toMatch(Object|TypeOf)?|toExtend|includes?|contains?|match": Meaning("contains"),
    "toBeOneOf|oneOf": Meaning("one of"),
    r"toThrow\w*|throws?|reverted\w*|rejected\w*": Meaning("raises"),
    "toBeTruthy|ok|toBeDefined|exist|toBeAttached|toHaveBeenCalled|toBeCalled": Meaning("holds"),
    "toBeInstanceOf|toBeTypeOf|instanceOf|an?": Meaning("holds"),
    "toBeFalsy": Meaning("holds", negated=True),
    "toBeHidden|notToBeVisible": Meaning("state", negated=True, implied="toBeVisible"),
}

# Functions, with `assert.equal` spelt `assertEqual`.
CALLS = {
    r"assert(Eq|Eq\d+|EqDecimal|Equals?|(Deep)?(Strict)?Equal|(Dict|List|Set|Tuple)Equal|Is)": Meaning(
        "equal"
    ),
    r"assert_(array_|frame_)?equal|assert_(called|awaited)(_once)?_with": Meaning("equal"),
    r"assertNot(Eq|(Deep)?(Strict)?Equal)|assertIsNot": Meaning("equal", negated=True),
    "assertIsNone": Meaning("equal", implied="None"),
    "assertIsNotNone": Meaning("equal", negated=True, implied="None"),
    "assertAlmostEqual|assert_almost_equal": Meaning("near", tolerance="places"),
    "assertApproxEqAbs(Decimal)?|assertCloseTo": Meaning("near", tolerance="abs"),
    "assertApproxEqRel(Decimal)?|assert_allclose": Meaning("near"),
    "assert(Gt(Decimal)?|Greater|IsAbove)": Meaning("above"),
    "assert(Ge(Decimal)?|GreaterEqual|IsAtLeast)": Meaning("above", inclusive=True),
    "assert(Lt(Decimal)?|Less|IsBelow)": Meaning("below"),
    "assert(Le(Decimal)?|LessEqual|IsAtMost)": Meaning("below", inclusive=True),
    "assert(In|Regex|Match|Include)|assert_any_call|assert_has_calls": Meaning("contains"),
    "assertNotIn": Meaning("contains", negated=True),
    "assert_(called|awaited)_once": Meaning("state", implied="once"),
    "assert_not_(called|awaited)": Meaning("state", implied="never"),
    "assert_(called|awaited)": Meaning("holds", implied="called"),
    r"raises|warns|reverts|assert(Raises|Warns)\w*|assertThrows|assertRejects": Meaning("raises"),
    "expect(Partial)?Revert": Meaning("raises"),
    "expect(Emit|Call)": Meaning("state"),
    "assert(True|Ok|IsTrue|IsInstance)?|require": Meaning("holds"),
    "assert(Is)?False": Meaning("holds", negated=True),
}


def look_up(table: dict[str, Meaning], name: str) -> Meaning | None:
    return next((meaning for pattern, meaning in table.items() if re.fullmatch(pattern, name)), None)
