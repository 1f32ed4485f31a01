"""Implements the functions on numbers."""

import math
import re
from functools import cmp_to_key
from string import ascii_lowercase, ascii_uppercase, digits

from iac_core.functions.definitions import SEQUENCE, Family, Marks, Parameter, number
from iac_core.functions.floats import logarithm, power
from iac_core.functions.refusals import ArgumentError, plus, shown, whole
from iac_core.functions.wrapper import converted
from iac_core.values.model import SequenceValue, Unknown, Value, is_wholly_known, type_of
from iac_core.values.numbers import (
    Number,
    Real,
    compare,
    from_float,
    is_infinite,
    negate,
    to_float,
)
from iac_core.values.types import NUMBER, STRING, Type

family = Family()

MAX_DIGITS = 2000

_DIGITS = digits + ascii_lowercase + ascii_uppercase


@family.define("abs", number("number", Marks.OUTER), returns=NUMBER)
def abs_(number: Number) -> Number:
    return negate(number) if compare(number, 0) < 0 else 0 if number == 0 else number


@family.define("ceil", number("number"), returns=NUMBER)
def ceil(number: Number) -> Number:
    return 0 if (below := floor(negate(number))) == 0 else negate(below)


@family.define("floor", number("number"), returns=NUMBER)
def floor(number: Number) -> Number:
    if number == 0:
        return 0
    return number if number.denominator <= 1 else number.numerator // number.denominator


@family.define("signum", number("number"), returns=NUMBER)
def signum(number: Number) -> Number:
    return compare(whole(number, 0), 0)


def _some(numbers: tuple[Number, ...]) -> tuple[Number, ...]:
    if not numbers:
        raise ArgumentError("at least one number is needed")
    return numbers


@family.define("min", variadic=number("numbers"), returns=NUMBER)
def min_(*numbers: Number) -> Number:
    return min(_some(numbers), key=cmp_to_key(compare))


@family.define("max", variadic=number("numbers"), returns=NUMBER)
def max_(*numbers: Number) -> Number:
    return max(_some(numbers), key=cmp_to_key(compare))


def _float(number: Number, argument: int) -> float:
    near = to_float(number)
    if math.isinf(near) and not is_infinite(number):
        raise ArgumentError("the number is too large for 64-bit floating point", argument=argument)
    return near


def _number(result: float) -> Number:
    if math.isnan(result):
        raise ArgumentError("the result is not a real number")
    return from_float(result)


@family.define("log", number("number"), number("base"), returns=NUMBER)
def log(number: Number, base: Number) -> Number:
    above, below = logarithm(_float(number, 0)), logarithm(_float(base, 1))
    return _number(above / below if below else above * math.inf)


@family.define("pow", number("base"), number("exponent"), returns=NUMBER)
def pow_(base: Number, exponent: Number) -> Number:
    return _number(power(_float(base, 0), _float(exponent, 1)))


def _parseint_type(text: Value, _: Value) -> Type:
    if type_of(text) is not STRING:
        raise ArgumentError("a string is needed", argument=0)
    return NUMBER


@family.define("parseint", Parameter("text"), number("base"), returns=_parseint_type)
def parseint(text: Value, base: Number) -> Number:
    _parseint_type(text, base)
    radix, written = whole(base, 1), str(text)
    if not 2 <= radix <= len(_DIGITS):
        raise ArgumentError(f"the base must be from 2 to {len(_DIGITS)}", argument=1)
    if len(written) > MAX_DIGITS:
        raise ArgumentError(f"the number is past the limit of {MAX_DIGITS:,} digits", argument=0)
    # Up to base 36 the case of a letter does not matter; beyond it, capitals follow the rest.
    if radix <= 36 and written.isascii():
        written = written.lower()
    if not re.fullmatch(f"[-+]?[{_DIGITS[:radix]}]+", written):
        raise ArgumentError(
            "{} is not a whole number in base {}", shown(str(text)), radix, argument=0
        )
    total = 0
    for digit in written.lstrip("+-"):
        total = total * radix + _DIGITS.index(digit)
    return -total if written[0] == "-" else total


@family.define("sum", Parameter("numbers"), returns=NUMBER)
def sum_(numbers: Value) -> Value:
    if not isinstance(numbers, SequenceValue):
        raise ArgumentError(f"{SEQUENCE.description} is needed", argument=0)
    if not numbers.items:
        raise ArgumentError("an empty list has no sum", argument=0)
    if not is_wholly_known(numbers):
        return Unknown(NUMBER)
    total: Number | None = None
    for item in numbers.items:
        term = converted(item, NUMBER, 0)
        if not isinstance(term, int | Real):
            raise ArgumentError("null cannot be added", argument=0)
        total = term if total is None else plus(total, term)
    return total or 0
