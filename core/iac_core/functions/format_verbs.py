"""Renders a value for each verb of `format`."""

from decimal import Decimal

from msgspec import Struct

from iac_core.functions.json import json_text
from iac_core.functions.refusals import ArgumentError, integer, shown
from iac_core.functions.wrapper import converted
from iac_core.values.model import Null, Value
from iac_core.values.numbers import Number, Real, is_infinite, number_text
from iac_core.values.text import graphemes, normalise
from iac_core.values.types import BOOL, NUMBER, STRING

_BASE_PREFIXES = {"b": "0b", "d": "", "o": "0", "x": "0x", "X": "0X"}


class Verb(Struct, frozen=True):
    text: str
    letter: str
    flags: str
    width: int
    precision: int | None
    argument: int

    @property
    def native_class(self) -> type | None:
        """Returns the class that Python's `%` formats with this verb just as `render` does."""
        if self.text == "%s":
            return str
        plain = self.precision is None and self.flags in ("", "0") and "[" not in self.text
        return int if plain and self.letter in "doxX" else None

    def render(self, value: Value) -> str:
        if self.letter == "v":
            return self._padded(self._as_it_is(value))
        if isinstance(value, Null):
            raise ArgumentError("{} cannot format null", shown(self.text), argument=self.argument)
        if self.letter == "t":
            return json_text(converted(value, BOOL, self.argument))
        if self.letter in "sq":
            return self._string(str(converted(value, STRING, self.argument)))
        if self.letter not in "bdoxXeEfgG":
            raise ArgumentError("{} is not a verb", shown(self.text), argument=0)
        number = converted(value, NUMBER, self.argument)
        assert isinstance(number, int | Real)
        return self._integer(number) if self.letter in _BASE_PREFIXES else self._real(number)

    def _as_it_is(self, value: Value) -> str:
        if "#" not in self.flags:
            if isinstance(value, str):
                return value
            if type(value) is int or type(value) is Real:
                return "".join(_notation(value, "g", None))
        return json_text(value)

    def _string(self, text: str) -> str:
        if self.precision:
            text = "".join(graphemes(text)[: self.precision])
        return self._padded(json_text(normalise(text)) if self.letter == "q" else text)

    def _padded(self, text: str) -> str:
        if not self.width:
            return text
        padding = ("0" if "0" in self.flags else " ") * (self.width - len(graphemes(text)))
        return text + padding if "-" in self.flags else padding + text

    def _sign(self) -> str:
        return "+" if "+" in self.flags else " " if " " in self.flags else ""

    def _aligned(self, lead: str, digits: str, zeros: bool) -> str:
        if zeros:
            return lead + digits.rjust(self.width - len(lead), "0")
        text = lead + digits
        return text.ljust(self.width) if "-" in self.flags else text.rjust(self.width)

    def _integer(self, number: Number) -> str:
        number = integer(number, self.argument)
        if number == 0 and self.precision == 0:
            return ""
        lead = "-" if number < 0 else self._sign()
        if "#" in self.flags:
            lead += _BASE_PREFIXES[self.letter]
        digits = format(abs(number), self.letter)
        zeros = "0" in self.flags and "-" not in self.flags and self.precision is None
        return self._aligned(lead, digits.rjust(self.precision or 0, "0"), zeros)

    def _real(self, number: Number) -> str:
        sign, digits = _notation(number, self.letter, self.precision)
        if sign == "+" and " " in self.flags:
            sign = " "
        return self._aligned(sign or self._sign(), digits, "0" in self.flags and digits != "Inf")


def _notation(number: Number, letter: str, precision: int | None) -> tuple[str, str]:
    """Returns a sign, and the digits in the style of `%e`, `%f` or `%g`, rounded half to even."""
    shortest = number_text(number)
    sign = shortest[0] if shortest[0] in "+-" else ""
    if is_infinite(number):
        return sign, "Inf"
    if letter in "gG" and precision is None:
        exact = Decimal(shortest).copy_abs()
    else:
        places = number.denominator.bit_length() - 1
        exact = Decimal((0, Decimal(number.numerator * 5**places).as_tuple().digits, -places))
    if letter == "f":
        return sign, f"{exact:.{6 if precision is None else precision}f}"
    if letter in "eE":
        mantissa, exponent = f"{exact:.{6 if precision is None else precision}e}".split("e")
        return sign, f"{mantissa}{letter}{int(exponent) if exact else 0:+03d}"
    scientific = f"{exact:e}" if precision is None else f"{exact:.{max(precision - 1, 0)}e}"
    return sign, _compact(scientific, letter, precision) if exact else "0"


def _compact(scientific: str, letter: str, precision: int | None) -> str:
    """Writes `%g`: an exponent only for very large or small numbers, and no trailing zeros."""
    mantissa, exponent_text = scientific.split("e")
    digits, exponent = mantissa.replace(".", "").rstrip("0"), int(exponent_text)
    if exponent < -4 or exponent >= (6 if precision is None else max(precision, 1)):
        mantissa = f"{digits[0]}.{digits[1:]}".rstrip(".")
        return f"{mantissa}{'e' if letter == 'g' else 'E'}{exponent:+03d}"
    if exponent < 0:
        return "0." + "0" * (-exponent - 1) + digits
    return f"{digits[: exponent + 1].ljust(exponent + 1, '0')}.{digits[exponent + 1 :]}".rstrip(".")
