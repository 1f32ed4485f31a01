"""Builds a schema's empty objects, and visits the objects that are nested in a value."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

from iac_core.schema.model import BlockSchema, Nested, Nesting
from iac_core.values.convert import convert
from iac_core.values.marks import mark, unmark
from iac_core.values.model import (
    ListValue,
    MapValue,
    Marked,
    ObjectValue,
    SequenceValue,
    SetValue,
    TupleValue,
    Value,
    null,
    type_of,
)
from iac_core.values.paths import Path, Step, parts, step_key
from iac_core.values.sets import make_set
from iac_core.values.types import DYNAMIC, list_of, map_of, without_optional

SINGULAR = (Nesting.SINGLE, Nesting.GROUP)


@lru_cache(maxsize=4096)
def empty_value(block: BlockSchema) -> ObjectValue:
    """Returns what an empty body decodes to."""
    items: dict[str, Value] = {
        name: null(without_optional(attribute.type)) for name, attribute in block.attributes.items()
    }
    return ObjectValue(items | {name: no_blocks(nested) for name, nested in block.blocks.items()})


def no_blocks(nested: Nested) -> Value:
    """Returns the value of a type of block that is not written at all."""
    if nested.nesting is Nesting.GROUP:
        return empty_value(nested.schema)
    if nested.nesting is Nesting.SINGLE:
        return null(without_optional(nested.schema.type))
    empty = ObjectValue({}) if nested.nesting is Nesting.MAP else TupleValue(())
    return convert(empty, nested.block_type)


def members(nested: Nested, value: Value) -> Iterator[tuple[Path, Value]]:
    """Yields the objects in the value of a nested block or attribute, each with the path to it."""
    if nested.nesting in SINGULAR:
        yield (), value
    else:
        yield from (((step,), member) for step, member in parts(unmark(value)[0]))


def map_members(nested: Nested, value: Value, change: Callable[[Value], Value]) -> Value:
    """Applies a change to each object of a nested block or attribute."""
    if nested.nesting in SINGULAR:
        return change(value)
    return map_elements(value, lambda _, member: change(member))


def map_elements(value: Value, change: Callable[[Step, Value], Value]) -> Value:
    """Changes each element. A list or map whose elements come to differ in type stops being one."""
    if isinstance(value, Marked):
        return mark(map_elements(value.value, change), value.marks)
    steps: list[Step] = []
    items: list[Value] = []
    changed = False
    for step, item in parts(value):
        steps.append(step)
        items.append(change(step, item))
        changed = changed or items[-1] is not item
    return _refilled(value, steps, items) if changed else value


def _refilled(value: Value, steps: Sequence[Step], items: Sequence[Value]) -> Value:
    types = set() if isinstance(value, (ObjectValue, TupleValue)) else set(map(type_of, items))
    element = types.pop() if len(types) == 1 else None
    if isinstance(value, SetValue):
        if element is not None:
            return make_set(element, items)
        return convert(TupleValue(items), Nesting.SET.around(DYNAMIC))
    if isinstance(value, SequenceValue):
        return TupleValue(items) if element is None else ListValue(list_of(element), items)
    entries = {str(step_key(step)): item for step, item in zip(steps, items, strict=True)}
    return ObjectValue(entries) if element is None else MapValue(map_of(element), entries)
