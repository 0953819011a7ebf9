"""Exact amounts: an `int` is in base units, a `str` or `Decimal` in human units, a `float` is refused."""

from decimal import Decimal, InvalidOperation
from fractions import Fraction

from web3sentinel.errors import UsageError

Amount = int | str | Decimal
NATIVE_DECIMALS = 18
_MAX_DIGITS = 78  # of a uint256


class FloatAmount(UsageError, TypeError):
    """A float cannot hold most amounts exactly."""


def to_base_units(amount: Amount, decimals: int) -> int:
    if isinstance(amount, float | bool):
        raise FloatAmount(f'An amount cannot be a {type(amount).__name__}: write "{amount}" as a string')
    if isinstance(amount, int):
        return amount
    try:
        number = Decimal(amount)
    except (InvalidOperation, TypeError, ValueError):
        raise UsageError(f'{amount!r} is not an amount: write it like "1234.5"') from None
    if not number.is_finite() or abs(number.adjusted()) > _MAX_DIGITS:
        raise UsageError(f"{amount!r} is out of range for an amount")
    units = Fraction(number) * 10**decimals
    if units.denominator != 1:
        raise UsageError(f"{amount} has more than {decimals} decimal places")
    return int(units)
