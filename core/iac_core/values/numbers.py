"""Implements numbers: binary floats of 512 bits, held as a plain `int` when they are whole."""

import math
import re
from functools import lru_cache
from typing import TypeAlias

from msgspec import Struct

PRECISION = 512
_FLOAT_PRECISION = 53
_MAX_DIGITS = 4000
"""Magnitudes stay between about 1e-4000 and 1e4000, so that no number is costly to print."""
_MAX_BITS = math.ceil(_MAX_DIGITS * math.log2(10))
_EXACT = 1 << PRECISION
_SYNTAX = r"([+-]?)([0-9]*)(?:\.([0-9]*))?(?:([eEpP])([+-]?[0-9]{1,18}))?"


class NumberError(ValueError, ArithmeticError):
    """The text is not a number, or the arithmetic has no result."""


class Real(Struct, frozen=True, eq=False):
    """A real is `numerator / denominator` in lowest terms.

    The denominator is a power of two above one, or zero for an infinity. A number that came from a
    64-bit float keeps that float's `precision`. So does a whole one past 2**53, whose denominator
    is one: it prints fewer digits than an `int`. The only other whole one is `NEGATIVE_ZERO`, which
    equals zero and prints its sign.
    """

    numerator: int
    denominator: int
    precision: int = PRECISION

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Real):
            return self.denominator == 1 and self.numerator == other
        if self.precision == other.precision or 1 in (self.denominator, other.denominator):
            return self.numerator == other.numerator and self.denominator == other.denominator
        # A provider's 0.1 and the configuration's are one number, though their bits differ.
        return number_text(self) == number_text(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(to_float(self))

    def __repr__(self) -> str:
        return f"Real({number_text(self)})"


Number: TypeAlias = int | Real

INFINITY = Real(1, 0)
NEGATIVE_INFINITY = Real(-1, 0)
NEGATIVE_ZERO = Real(0, 1)


def is_infinite(number: Number) -> bool:
    return isinstance(number, Real) and not number.denominator


def _is_negative(number: Number) -> bool:
    return number.numerator < 0 or (not number.numerator and isinstance(number, Real))


def _zero_from(a: Number, b: Number) -> Number:
    """Returns the zero that is the product or the quotient of these."""
    return NEGATIVE_ZERO if _is_negative(a) != _is_negative(b) else 0


def ratio(number: Number) -> tuple[int, int]:
    return (number.numerator, number.denominator)


def from_ratio(numerator: int, denominator: int, precision: int = PRECISION) -> Number:
    """Returns the nearest number to the quotient, ties going to the even one."""
    if not numerator:
        return 0
    sign = 1 if (numerator < 0) == (denominator < 0) else -1
    top, bottom = abs(numerator), abs(denominator)
    size = top.bit_length() - bottom.bit_length()
    if abs(size) > _MAX_BITS:
        raise _out_of_range()
    shift = precision - size
    top, bottom = (top << shift, bottom) if shift >= 0 else (top, bottom << -shift)
    if top >= bottom << precision:
        bottom <<= 1
        shift -= 1
    mantissa = _nearest(top, bottom)
    zeros = (mantissa & -mantissa).bit_length() - 1
    mantissa, shift = sign * (mantissa >> zeros), shift - zeros
    if shift > 0:
        return Real(mantissa, 1 << shift, precision)
    whole = mantissa << -shift
    narrow = precision < PRECISION and abs(whole) > 1 << precision
    return Real(whole, 1, precision) if narrow else whole


def from_int(whole: int) -> Number:
    return whole if -_EXACT <= whole <= _EXACT else from_ratio(whole, 1)


def parse_number(text: str) -> Number:
    if len(text) < 100 and text.isascii() and text.isdigit():
        return int(text)
    if text in ("Inf", "inf", "+Inf", "+inf", "-Inf", "-inf"):
        return NEGATIVE_INFINITY if text[0] == "-" else INFINITY
    match = re.fullmatch(_SYNTAX, text)
    if not match or not (match[2] or match[3]):
        raise NumberError("this is not a decimal number")
    sign, whole, fraction, letter, power = match.groups("")
    digits = (whole + fraction).lstrip("0")
    if not digits:
        return NEGATIVE_ZERO if sign == "-" else 0
    twos, tens = (int(power), 0) if letter in ("p", "P") else (0, int(power or 0))
    # Digits this far down lie well beyond the precision.
    kept = digits[:_MAX_DIGITS]
    tens += len(digits) - len(kept) - len(fraction)
    if abs(tens + len(kept)) > _MAX_DIGITS + 1 or abs(twos) > _MAX_BITS:
        raise _out_of_range()
    numerator = int(sign + kept) * 10 ** max(tens, 0) << max(twos, 0)
    return from_ratio(numerator, 10 ** max(-tens, 0) << max(-twos, 0))


def from_float(number: float) -> Number:
    if math.isnan(number):
        raise NumberError("the result is not a number")
    if math.isinf(number):
        return INFINITY if number > 0 else NEGATIVE_INFINITY
    return from_ratio(*number.as_integer_ratio(), _FLOAT_PRECISION)


def to_float(number: Number) -> float:
    try:
        return number.numerator / number.denominator
    except (OverflowError, ZeroDivisionError):
        return math.inf if number.numerator > 0 else -math.inf


def truncate(number: Number) -> int:
    """Returns the whole part, rounding towards zero."""
    if is_infinite(number):
        raise NumberError("the number must be finite")
    whole = abs(number.numerator) // number.denominator
    return whole if number.numerator >= 0 else -whole


def number_text(number: Number) -> str:
    """Returns the fewest decimal digits that read back as the number, with no exponent."""
    if isinstance(number, int) and -_EXACT <= number <= _EXACT:
        return str(number)
    if not number.numerator:
        return "-0"
    if not number.denominator:
        return "+Inf" if number.numerator > 0 else "-Inf"
    digits, tens = _shortest(abs(number.numerator), number.denominator, _precision(number))
    sign = "-" if number.numerator < 0 else ""
    if tens >= 0:
        return f"{sign}{digits}{'0' * tens}"
    text = str(digits).rjust(1 - tens, "0")
    return f"{sign}{text[:tens]}.{text[tens:]}"


def negate(number: Number) -> Number:
    if isinstance(number, int):
        return -number or NEGATIVE_ZERO
    if not number.numerator:
        return 0
    return Real(-number.numerator, number.denominator, number.precision)


def add(a: Number, b: Number) -> Number:
    if isinstance(a, int) and isinstance(b, int):
        return from_int(a + b)
    if is_infinite(a) or is_infinite(b):
        if a == negate(b):
            raise NumberError("opposite infinities have no sum")
        return a if is_infinite(a) else b
    if not a.numerator and not b.numerator:
        return NEGATIVE_ZERO if _is_negative(a) and _is_negative(b) else 0
    numerator = a.numerator * b.denominator + b.numerator * a.denominator
    return from_ratio(numerator, a.denominator * b.denominator, _wider(a, b))


def subtract(a: Number, b: Number) -> Number:
    if isinstance(a, int) and isinstance(b, int):
        return from_int(a - b)
    return add(a, negate(b))


def multiply(a: Number, b: Number) -> Number:
    if isinstance(a, int) and isinstance(b, int):
        return from_int(a * b) or _zero_from(a, b)
    numerator, denominator = a.numerator * b.numerator, a.denominator * b.denominator
    if not denominator:
        return _infinity(numerator, "zero cannot be multiplied by infinity")
    if not numerator:
        return _zero_from(a, b)
    # A product of narrow numbers widens as far as it must to stay exact.
    precision = min(PRECISION, max(_wider(a, b), numerator.bit_length()))
    return from_ratio(numerator, denominator, precision)


def divide(a: Number, b: Number) -> Number:
    """Divides two numbers. Anything but zero, divided by zero, is an infinity."""
    numerator, denominator = a.numerator * b.denominator, a.denominator * b.numerator
    if not denominator:
        signed = -numerator if _is_negative(b) else numerator
        return _infinity(signed, "zero cannot be divided by zero, nor infinity by infinity")
    return from_ratio(numerator, denominator, _wider(a, b)) or _zero_from(a, b)


def modulo(a: Number, b: Number) -> Number:
    """Returns the remainder, with the sign of `a`. Modulo zero leaves `a` as it is."""
    if is_infinite(a) or is_infinite(b):
        return multiply(a, b)
    if b == 0:
        return a
    if isinstance(a, int) and isinstance(b, int) and a.bit_length() < PRECISION // 2:
        return a % abs(b) if a >= 0 else -(-a % abs(b))
    if not a.numerator:
        return 0 if _is_negative(b) else a
    precision = _precision(a)
    taken = from_ratio(b.numerator * truncate(divide(a, b)), b.denominator, precision)
    numerator = a.numerator * taken.denominator - taken.numerator * a.denominator
    return from_ratio(numerator, a.denominator * taken.denominator, precision)


def compare(a: Number, b: Number) -> int:
    """Returns negative, zero or positive, as `a` is less than, equal to or greater than `b`."""
    if a.denominator == b.denominator:
        left, right = a.numerator, b.numerator
    else:
        left, right = a.numerator * b.denominator, b.numerator * a.denominator
    return (left > right) - (left < right)


def _precision(number: Number) -> int:
    return number.precision if isinstance(number, Real) else PRECISION


def _wider(a: Number, b: Number) -> int:
    return max(_precision(a), _precision(b))


def _infinity(sign: int, if_zero: str) -> Real:
    if not sign:
        raise NumberError(if_zero)
    return INFINITY if sign > 0 else NEGATIVE_INFINITY


def _out_of_range() -> NumberError:
    return NumberError(f"a number's size must be between 1e-{_MAX_DIGITS} and 1e{_MAX_DIGITS}")


def _nearest(top: int, bottom: int) -> int:
    quotient, rest = divmod(top, bottom)
    return quotient + (2 * rest + (quotient & 1) > bottom)


@lru_cache(maxsize=4096)
def _shortest(numerator: int, denominator: int, precision: int) -> tuple[int, int]:
    """Digits and a power of ten, for the roundest decimal within half a last bit of the number."""
    spare = precision + 1 - numerator.bit_length()
    centre = numerator << spare if spare >= 0 else numerator >> -spare
    twos = 1 - denominator.bit_length() - spare
    reach = 0 if centre & 2 else 1  # A tie reads back as this number only if its last bit is even.

    def candidate(tens: int) -> int | None:
        half_bit = 10 ** max(-tens, 0) << max(twos, 0)
        unit = 10 ** max(tens, 0) << max(-twos, 0)
        digits = _nearest(centre * half_bit, unit)
        return digits if abs(digits * unit - centre * half_bit) < half_bit + reach else None

    fits = math.floor(twos * math.log10(2)) - 1
    too_round = fits + math.ceil(precision * math.log10(2)) + 5
    while too_round - fits > 1:
        middle = (fits + too_round) // 2
        fits, too_round = (middle, too_round) if candidate(middle) else (fits, middle)
    return candidate(fits) or 0, fits
