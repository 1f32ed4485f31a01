"""Lets a function refuse its arguments without showing a secret."""

from iac_core.hcl.eval.context import FunctionError
from iac_core.values.model import ListValue
from iac_core.values.numbers import Number, NumberError, add
from iac_core.values.quoting import quote
from iac_core.values.size import MAX_SIZE, TooLargeError

MAX_TEXT = MAX_SIZE
"""A function may make at most this many characters out of a short argument."""

_LONGEST_SHOWN = 200


class ArgumentError(FunctionError):
    """A function refused an argument. Argument text goes in `details`, one for each `{}`."""

    def __init__(self, template: str, *details: object, argument: int | None = None) -> None:
        super().__init__(template.format(*details) if details else template, argument)
        self._template = template
        self._details = details

    @property
    def discreet(self) -> str:
        """Returns the message with its details withheld, for a sensitive or ephemeral argument."""
        return ArgumentError(self._template, *["(withheld)"] * len(self._details)).message

    def after(self, preface: str) -> "ArgumentError":
        return ArgumentError(preface + self._template, *self._details, argument=self.argument)


def shown(text: str) -> str:
    """Returns an argument as a message quotes it."""
    return quote(text[:_LONGEST_SHOWN]) + ("..." if len(text) > _LONGEST_SHOWN else "")


def integer(number: Number, argument: int) -> int:
    if number.denominator != 1:
        raise ArgumentError("a whole number is needed", argument=argument)
    return number.numerator


def whole(number: Number, argument: int) -> int:
    """Converts a number to a count or a position, which must fit in 64 bits."""
    count = integer(number, argument)
    if not -(1 << 63) <= count < 1 << 63:
        raise ArgumentError("the number must fit in 64 bits", argument=argument)
    return count


def check_length(characters: int) -> None:
    if characters > MAX_TEXT:
        raise TooLargeError


def plus(a: Number, b: Number) -> Number:
    try:
        return add(a, b)
    except NumberError as problem:
        raise ArgumentError(str(problem)) from None


def texts(strings: ListValue, argument: int) -> list[str]:
    """Returns the elements of a known list of strings, none of which may be null."""
    found = [item for item in strings.items if isinstance(item, str)]
    if len(found) < len(strings.items):
        position = next(i for i, item in enumerate(strings.items) if not isinstance(item, str))
        raise ArgumentError(
            "element {} is null, where a string is needed", position, argument=argument
        )
    return found
