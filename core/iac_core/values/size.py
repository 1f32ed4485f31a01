"""How large a value is when written out. Its parts may be shared, so memory does not tell."""

from iac_core.values.model import Collection, MappingValue, Marked, Null, Unknown, Value
from iac_core.values.numbers import Real

MAX_SIZE = 1 << 27
ELEMENT_SIZE = 32
"""What an element counts for, in characters, beside its own text."""
_MAX_TYPE_PARTS = MAX_SIZE // ELEMENT_SIZE


class TooLargeError(Exception):
    """A function's result would be past `MAX_SIZE`."""


def size_of(value: Value) -> int:
    if type(value) is str:
        return len(value)
    if type(value) is int:
        return value.bit_length() + 1 >> 2
    if isinstance(value, Collection):
        if value.size < 0:
            value.size = _measure(value)
        return value.size
    if isinstance(value, (Null, Unknown)):
        return _size_of_empty(value)
    if isinstance(value, Marked):
        return size_of(value.value)
    assert isinstance(value, (int, Real))
    return value.numerator.bit_length() + value.denominator.bit_length() >> 2


def _measure(value: Collection) -> int:
    size = 0
    for item in value.elements():
        size += ELEMENT_SIZE + (len(item) if type(item) is str else size_of(item))
    if isinstance(value, MappingValue):
        size += sum(map(len, value.items))
    return size or _size_of_empty(value)


def _size_of_empty(value: Collection | Null | Unknown) -> int:
    """A type can double without bound while the value that has it holds nothing."""
    return MAX_SIZE + 1 if value.type.part_count > _MAX_TYPE_PARTS else 0
