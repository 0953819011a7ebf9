"""Read numbers as screens write them: 1,234.50, 1.234,50, 1'234.5, 1.2K."""

import re
from dataclasses import dataclass
from decimal import Decimal

# Apostrophes and non-breaking spaces group digits in Switzerland and France. A plain space splits numbers.
_GROUPERS = "'\u2019\u00a0\u202f\u2009"
_SCALES = {"k": 3, "K": 3, "M": 6, "B": 9, "T": 12}
_HEX = r"0x[0-9a-fA-F]+(?:(?:…|\.{2,3})[0-9a-fA-F]+)?"
_NUMBER = re.compile(
    rf"""{_HEX}
    | (?<![\w.,])(?P<sign>[-\u2212]\s?[$€£¥]|[-\u2212])?
      (?P<digits>\.?\d{{1,80}}(?:[.,]\d{{1,80}}|[{_GROUPERS}]\d{{3}}(?!\d)){{0,30}})
      (?:\u00a0?(?P<scale>[kKMBT])(?![A-Za-z]))?""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Figure:
    text: str
    readings: tuple[Decimal, ...]
    """Two where the locale decides, as in 1,234. The English reading is first."""

    @property
    def value(self) -> Decimal:
        return self.readings[0]

    @property
    def precision(self) -> Decimal:
        """What the last digit is worth."""
        return _last_place(self.value)

    def matches(self, value: Decimal, tolerance: Decimal = Decimal(0)) -> bool:
        """Could `value`, give or take `tolerance`, have been rounded or cut to this figure?"""
        return any(abs(reading - value) < _last_place(reading) + tolerance for reading in self.readings)


def numbers_in(text: str) -> list[Figure]:
    """Every number in `text`. Addresses, dates such as 1.2.2030 and names such as ERC20 hold none."""
    figures = []
    for found in _NUMBER.finditer(text):
        sign = "-" if found["sign"] else ""
        scale = _SCALES.get(found["scale"], 0)
        if readings := tuple(Decimal(f"{sign}{plain}E{scale}") for plain in _plain(found["digits"] or "")):
            figures.append(Figure(found[0], readings))
    return figures


def without_numbers(text: str) -> str:
    """`text` with each number and address as `#`, so that a ticking price is no change."""
    return _NUMBER.sub("#", text)


def _plain(digits: str) -> list[str]:
    digits = re.sub(f"[{_GROUPERS}]", "", digits)
    readings = []
    for group, point in [(",", "."), (".", ",")]:
        whole = rf"\d*|[1-9]\d{{0,2}}(?:\{group}\d{{2,3}})*\{group}\d{{3}}"
        if digits and re.fullmatch(rf"(?:{whole})(?:\{point}\d+)?", digits):
            readings.append(digits.replace(group, "").replace(point, "."))
    return list(dict.fromkeys(readings))


def _last_place(number: Decimal) -> Decimal:
    return Decimal(1).scaleb(int(number.as_tuple().exponent))
