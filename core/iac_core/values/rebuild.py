"""Copies a value, replacing parts of it with others of the same types."""

from collections.abc import Callable, Sequence

from iac_core.values.model import (
    MARKS,
    Collection,
    ListValue,
    MapValue,
    Marked,
    ObjectValue,
    TupleValue,
    Value,
)


def with_items(value: ListValue | TupleValue, items: Sequence[Value]) -> Value:
    return ListValue(value.type, items) if isinstance(value, ListValue) else TupleValue(items)


def with_entries(value: MapValue | ObjectValue, items: dict[str, Value]) -> Value:
    return MapValue(value.type, items) if isinstance(value, MapValue) else ObjectValue(items)


def map_parts(value: Value, change: Callable[[Value], Value]) -> Value:
    """Changes each element of a list, tuple, map or object. Anything else is left as it is."""
    if isinstance(value, (MapValue, ObjectValue)):
        return with_entries(value, {key: change(item) for key, item in value.items.items()})
    if isinstance(value, (ListValue, TupleValue)):
        return with_items(value, [change(item) for item in value.items])
    return value


def without_marks(value: Value) -> Value:
    if isinstance(value, Marked):
        value = value.value
    if isinstance(value, Collection) and value.flags & MARKS:
        return map_parts(value, without_marks)
    return value
