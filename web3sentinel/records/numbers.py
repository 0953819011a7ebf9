"""Read numbers as screens write them: 1,234.50, 1.234,50, 1'234.5, 1.2K, 0.0₄52, <0.01."""

import re
from dataclasses import dataclass
from decimal import ROUND_UP, Decimal

# Apostrophes and non-breaking spaces group digits in Switzerland and France. A plain space splits numbers.
_GROUPERS = "'\u2019\u00a0\u202f\u2009"
_SCALES = {"k": 3, "m": 6, "b": 9, "t": 12, "万": 4, "萬": 4, "亿": 8, "億": 8}
_TELLING_DIGITS = 4
_SUBSCRIPTS = "₀₁₂₃₄₅₆₇₈₉"
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
"""The scripts in which a number or a word may follow a word with no space."""
_HEX = r"0x[0-9a-fA-F]+(?:(?:…|\.{2,3})[0-9a-fA-F]+)?"
_NUMBER = re.compile(
    rf"""{_HEX}
    | (?:(?P<below><\s?[$€£¥]?) | (?<![^\W{_UNSPACED}])(?<![.,])(?P<sign>[-\u2212]\s?[$€£¥]|[-\u2212])?)
      (?P<money>(?<=[$€£¥]))?
      (?:0[.,]0(?P<zeros>[{_SUBSCRIPTS}]{{1,2}})(?P<rest>\d{{1,80}})
        | (?P<digits>\.?\d{{1,80}}(?:[.,]\d{{1,80}}|[{_GROUPERS}]\d{{3}}(?!\d)){{0,30}}))
      # Without a currency, "5m" is as likely to be minutes.
      (?:\u00a0?(?P<scale>(?(money)[kKmMbBT万萬亿億]|[kKMBT万萬亿億]))(?![A-Za-z]))?""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Figure:
    text: str
    readings: tuple[Decimal, ...]
    """Two where the locale decides, as in 1,234. The English reading is first."""
    below: bool = False
    """It stands for anything from zero up to its value, as <0.01 does."""

    @property
    def value(self) -> Decimal:
        return self.readings[0]

    @property
    def precision(self) -> Decimal:
        """What the last digit is worth."""
        return _last_place(self.value)

    @property
    def is_telling(self) -> bool:
        """It has so many digits that it is no other amount by chance."""
        return len(self.value.normalize().as_tuple().digits) >= _TELLING_DIGITS

    def matches(self, value: Decimal, tolerance: Decimal = Decimal(0)) -> bool:
        """Could `value`, give or take `tolerance`, have been rounded or cut to this figure?"""
        if self.below:
            return any(-tolerance <= value < reading + tolerance for reading in self.readings)
        return any(abs(reading - value) < _last_place(reading) + tolerance for reading in self.readings)


def numbers_in(text: str) -> list[Figure]:
    """Every number in `text`. Addresses, dates such as 1.2.2030 and names such as ERC20 hold none."""
    figures = []
    for found in _NUMBER.finditer(text):
        sign = "-" if found["sign"] else ""
        scale = _SCALES.get((found["scale"] or "").lower(), 0)
        if found["zeros"]:
            zeros = int("".join(str(_SUBSCRIPTS.index(digit)) for digit in found["zeros"]))
            plains = [f"0.{'0' * zeros}{found['rest']}"]
        else:
            plains = _plain(found["digits"] or "")
        if readings := tuple(Decimal(f"{sign}{plain}E{scale}") for plain in plains):
            figures.append(Figure(found[0], readings, below=bool(found["below"])))
    return figures


def written_for(amount: Decimal, decimals: int) -> str:
    """Rounded up: to six digits, or to as many places as a token with those decimals has."""
    places = min(5 - amount.adjusted(), decimals)
    return f"{amount.quantize(Decimal(1).scaleb(-places), ROUND_UP).normalize():f}"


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
