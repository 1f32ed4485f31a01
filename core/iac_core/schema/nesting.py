"""The objects inside a nested block or attribute, whatever its nesting."""

from collections.abc import Callable

from iac_core.schema.model import Nested, Nesting
from iac_core.values.model import (
    ListValue,
    MapValue,
    ObjectValue,
    SetValue,
    TupleValue,
    Value,
)
from iac_core.values.paths import Index, Path, parts
from iac_core.values.rebuild import with_entries, with_items
from iac_core.values.sets import make_set


def is_single(nested: Nested) -> bool:
    return nested.nesting is Nesting.SINGLE or nested.nesting is Nesting.GROUP


def members(nested: Nested, value: Value) -> list[tuple[Path, Value]]:
    """Each with the way to it. A null or an unknown has none."""
    if is_single(nested):
        return [((), value)] if isinstance(value, ObjectValue) else []
    return [((step,), member) for step, member in parts(value)]


def map_members(nested: Nested, value: Value, change: Callable[[Path, Value], Value]) -> Value:
    if is_single(nested):
        return change((), value) if isinstance(value, ObjectValue) else value
    if isinstance(value, MapValue | ObjectValue) and value.items:
        return with_entries(value, {k: change((Index(k),), v) for k, v in value.items.items()})
    if isinstance(value, ListValue | TupleValue) and value.items:
        return with_items(value, [change((Index(i),), v) for i, v in enumerate(value.items)])
    if isinstance(value, SetValue) and value.items:
        return make_set(value.type.element, [change((Index(v),), v) for v in value.items])
    return value
