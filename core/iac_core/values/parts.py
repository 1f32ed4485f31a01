"""Finds the parts of a value, such as those that are secret."""

from collections.abc import Iterator

from iac_core.values.marks import unmark
from iac_core.values.model import (
    MARKS,
    Collection,
    MappingValue,
    Marked,
    Null,
    SequenceValue,
    SetValue,
    Value,
    flags_of,
)
from iac_core.values.numbers import Real, is_infinite
from iac_core.values.paths import at_step, parts


def leaves(value: Value) -> Iterator[Value]:
    """Yields every part that has no parts of its own, without its marks."""
    if isinstance(value, Marked):
        value = value.value
    if isinstance(value, Collection):
        for item in value.elements():
            yield from leaves(item)
    else:
        yield value


def has_infinity(value: Value) -> bool:
    if isinstance(value, Marked):
        value = value.value
    if isinstance(value, Collection):
        return any(map(has_infinity, value.elements()))
    return type(value) is Real and is_infinite(value)


def marked_parts(value: Value) -> Iterator[Value]:
    """Yields the outermost parts that are sensitive or ephemeral, without that mark."""
    if isinstance(value, Marked):
        yield value.value
    elif isinstance(value, Collection) and value.flags & MARKS:
        for item in value.elements():
            if isinstance(item, (Marked, Collection)):
                yield from marked_parts(item)


def secret_parts(before: Value, after: Value) -> Iterator[Value]:
    """Yields what is marked on either side of a change, and its counterpart on the other."""
    yield from _with_counterparts(before, after)
    if after is not before:
        yield from _with_counterparts(after, before)


def _with_counterparts(value: Value, other: Value | None) -> Iterator[Value]:
    if not flags_of(value) & MARKS:
        return
    other = None if other is None else unmark(other)[0]
    if isinstance(value, Marked):
        yield value.value
        if other is not None:
            yield other
    elif other is None or isinstance(other, SetValue):
        yield from marked_parts(value)
    else:
        for step, part in parts(value):
            yield from _with_counterparts(part, at_step(other, step))


def is_blank(value: Value | None) -> bool:
    """Tells whether a value is absent, null, or an empty string or collection."""
    if isinstance(value, MappingValue | SequenceValue):
        return not value.items
    return value is None or isinstance(value, Null) or value == ""
