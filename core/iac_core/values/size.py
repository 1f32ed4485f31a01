"""Measures a value as it would be written out, since parts may be shared in memory."""

from iac_core.values.model import Collection, Marked, Null, Unknown, Value
from iac_core.values.numbers import Real

MAX_SIZE = 1 << 27
ELEMENT_SIZE = 32
"""An element counts for this many characters, beside its own text."""
_MAX_TYPE_PARTS = MAX_SIZE // ELEMENT_SIZE


class TooLargeError(Exception):
    """A function's result would be past `MAX_SIZE`."""


def size_of(value: Value) -> int:
    """Counts the value's characters, keys and digits, and `ELEMENT_SIZE` for each element."""
    if not isinstance(value, Collection):
        return len(value) if type(value) is str else _size_of_leaf(value)
    if (size := value.size) >= 0:
        return size
    items = value.items
    size = ELEMENT_SIZE * len(items)
    if type(items) is dict:
        for key in items:
            size += len(key)
    for item in items.values() if type(items) is dict else items:
        if type(item) is str:
            size += len(item)
        elif type(item) is int:
            size += item.bit_length() >> 2
        elif type(item) is not bool:
            size += size_of(item)
    value.size = size = size or _size_of_empty(value)
    return size


def _size_of_leaf(value: Value) -> int:
    if isinstance(value, (Null, Unknown)):
        return _size_of_empty(value)
    if isinstance(value, Marked):
        return size_of(value.value)
    assert isinstance(value, (int, Real))
    return value.numerator.bit_length() + value.denominator.bit_length() >> 2


def _size_of_empty(value: Collection | Null | Unknown) -> int:
    """A type can double without bound while the value that has it holds nothing."""
    return MAX_SIZE + 1 if value.type.part_count > _MAX_TYPE_PARTS else 0
