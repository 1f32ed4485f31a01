"""The places in a value that its schema makes sensitive or write-only."""

from collections.abc import Callable, Iterator
from functools import partial
from operator import attrgetter

from iac_core.schema.model import Attribute, BlockSchema
from iac_core.schema.objects import SINGULAR, coerce, empty_value, map_members, members
from iac_core.values.marks import mark, marked_paths, unmark
from iac_core.values.model import (
    EPHEMERAL,
    Null,
    ObjectValue,
    Unknown,
    Value,
    null,
)
from iac_core.values.paths import Path
from iac_core.values.types import without_optional

__all__ = [
    "coerce",
    "empty_value",
    "misplaced_ephemerals",
    "null_write_only",
    "sensitive_paths",
    "write_only_paths",
]


def sensitive_paths(block: BlockSchema, value: Value) -> list[Path]:
    """The sensitive attributes of each object in the value, whether they are null or not."""
    found = _attributes(block, value, attrgetter("sensitive"), attrgetter("has_sensitive"))
    return [path for path, _ in found]


def write_only_paths(block: BlockSchema, value: Value) -> list[Path]:
    """The write-only attributes that are not null."""
    found = _attributes(block, value, attrgetter("write_only"), attrgetter("has_write_only"))
    return [path for path, item in found if not isinstance(unmark(item)[0], Null)]


def _attributes(
    block: BlockSchema,
    value: Value,
    is_wanted: Callable[[Attribute], bool],
    has_any: Callable[[BlockSchema], bool],
) -> Iterator[tuple[Path, Value]]:
    value = unmark(value)[0]
    if not has_any(block) or not isinstance(value, (ObjectValue, Unknown)):
        return
    items = (
        value.items if isinstance(value, ObjectValue) else dict.fromkeys(block.attributes, value)
    )
    for name, attribute in block.attributes.items():
        if is_wanted(attribute) and name in items:
            yield (name,), items[name]
    if isinstance(value, Unknown):
        return
    for name, nested in block.children.items():
        is_covered = name in block.attributes and is_wanted(block.attributes[name])
        if is_covered or name not in items or not has_any(nested.schema):
            continue
        for steps, member in members(nested, items[name]):
            if isinstance(unmark(member)[0], ObjectValue):
                for path, item in _attributes(nested.schema, member, is_wanted, has_any):
                    yield (name, *steps, *path), item


def null_write_only(block: BlockSchema, value: Value) -> Value:
    """The value with a bare null for each write-only attribute, as it may be stored."""
    inner, marks = unmark(value)
    if not block.has_write_only or not isinstance(inner, ObjectValue):
        return value
    items = inner.items.copy()
    for name, nested in block.children.items():
        if nested.schema.has_write_only:
            items[name] = map_members(nested, items[name], partial(null_write_only, nested.schema))
    for name, attribute in block.attributes.items():
        if attribute.write_only:
            items[name] = null(without_optional(attribute.type))
    return mark(ObjectValue(items), marks)


def misplaced_ephemerals(block: BlockSchema, value: Value) -> list[Path]:
    """The ephemeral parts that lie outside every write-only attribute, and so would be stored."""
    return [path for path in marked_paths(value, EPHEMERAL) if not is_write_only(block, path)]


def is_write_only(block: BlockSchema, path: Path) -> bool:
    name = path[0] if path else None
    if not isinstance(name, str):
        return False
    if name in block.attributes and block.attributes[name].write_only:
        return True
    nested = block.children.get(name)
    if nested is None:
        return False
    return is_write_only(nested.schema, path[1 if nested.nesting in SINGULAR else 2 :])
