"""Whether a value is as a check expects: the same, within a tolerance, or on one side of a bound."""

import json
import operator
import re
from decimal import Decimal
from typing import Any

_NUMBER = r"[-+]?\d+(\.\d+)?([eE][-+]?\d{1,2})?"
_BOUND = re.compile(rf"(?P<sign>[<>]=?)?\s*(?P<number>{_NUMBER})")
_SIGNS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def fits(actual: Any, wanted: bool | str, tolerance: str = "0%") -> bool:
    bound, is_a_number = _BOUND.fullmatch(str(wanted).strip()), re.fullmatch(_NUMBER, str(actual))
    if not (bound and is_a_number):
        return _spelling(wanted) == _spelling(actual)
    number, limit = Decimal(actual), Decimal(bound["number"])
    if bound["sign"]:
        return bool(_SIGNS[bound["sign"]](number, limit))
    return abs(number - limit) <= abs(limit) * Decimal(tolerance.removesuffix("%")) / 100


def _spelling(value: Any) -> str:
    return re.sub(
        r"[\s\"']", "", value if isinstance(value, str) else json.dumps(value, default=str)
    ).casefold()
