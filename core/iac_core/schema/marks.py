"""Finds the places in a value that its schema makes sensitive or write-only."""

from functools import partial

from iac_core.schema.model import BlockSchema
from iac_core.schema.objects import SINGULAR, map_members, members
from iac_core.values.marks import mark, marked_paths, unmark
from iac_core.values.model import EPHEMERAL, ObjectValue, Value, null
from iac_core.values.paths import Path
from iac_core.values.types import without_optional


def sensitive_paths(block: BlockSchema, value: Value) -> list[Path]:
    """Lists the sensitive attributes of each object in the value, even null ones."""
    value = unmark(value)[0]
    if not block.has_sensitive or not isinstance(value, ObjectValue):
        return []
    paths: list[Path] = [(name,) for name, each in block.attributes.items() if each.sensitive]
    for name, nested in block.children.items():
        if nested.schema.has_sensitive and (name,) not in paths:
            for steps, member in members(nested, value.items[name]):
                paths += [(name, *steps, *rest) for rest in sensitive_paths(nested.schema, member)]
    return paths


def null_write_only(block: BlockSchema, value: Value) -> Value:
    """Returns the value with a bare null for each write-only attribute, as it may be stored."""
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
    """Lists the ephemeral parts that are in no write-only attribute, and so would be stored."""
    return [path for path in marked_paths(value, EPHEMERAL) if not is_write_only(block, path)]


def is_write_only(block: BlockSchema, path: Path) -> bool:
    """Tells whether the path is that of a write-only attribute, or leads into one."""
    name = path[0] if path else None
    if not isinstance(name, str):
        return False
    if name in block.attributes and block.attributes[name].write_only:
        return True
    nested = block.children.get(name)
    if nested is None:
        return False
    return is_write_only(nested.schema, path[1 if nested.nesting in SINGULAR else 2 :])
