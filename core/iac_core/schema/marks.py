"""What a schema says of the parts of an object: which are sensitive, and which are never stored."""

from collections.abc import Callable
from operator import attrgetter

from iac_core.schema.model import Attribute, BlockSchema, Nested, Nesting
from iac_core.schema.nesting import map_members, members
from iac_core.values.marks import marked_paths
from iac_core.values.model import (
    EPHEMERAL,
    ListValue,
    MapValue,
    ObjectValue,
    SetValue,
    TupleValue,
    Value,
    null,
)
from iac_core.values.paths import Path
from iac_core.values.types import list_of, map_of, set_of


def sensitive_paths(block: BlockSchema, value: Value) -> list[Path]:
    """Null attributes count too. `value` has no marks."""
    if not block.has_sensitive or not isinstance(value, ObjectValue):
        return []
    paths: list[Path] = [(name,) for name, each in block.attributes.items() if each.sensitive]
    for name, nested in block.children.items():
        if nested.schema.has_sensitive and (name,) not in paths:
            for way, member in members(nested, value.items[name]):
                paths += [(name, *way, *rest) for rest in sensitive_paths(nested.schema, member)]
    return paths


def without(block: BlockSchema, value: Value, chosen: Callable[[Attribute], bool]) -> Value:
    """The object with the chosen attributes null, at any depth."""
    if not isinstance(value, ObjectValue):
        return value
    items = dict(value.items)
    for name, nested in block.children.items():
        items[name] = _members_without(nested, items[name], chosen)
    items |= {name: null(each.type) for name, each in block.attributes.items() if chosen(each)}
    return ObjectValue(items)


def _members_without(nested: Nested, value: Value, chosen: Callable[[Attribute], bool]) -> Value:
    return map_members(nested, value, lambda _, member: without(nested.schema, member, chosen))


def null_write_only(block: BlockSchema, value: Value) -> Value:
    return without(block, value, attrgetter("write_only")) if block.has_write_only else value


def is_write_only(block: BlockSchema, path: Path) -> bool:
    """Whether the path is that of a write-only attribute, or leads into one."""
    for name in (step for step in path if isinstance(step, str)):
        if name in block.attributes and block.attributes[name].write_only:
            return True
        if name not in block.children:
            break
        block = block.children[name].schema
    return False


def misplaced_ephemerals(block: BlockSchema, value: Value) -> list[Path]:
    return [path for path in marked_paths(value, EPHEMERAL) if not is_write_only(block, path)]


def empty_value(block: BlockSchema) -> ObjectValue:
    """What an empty body decodes to."""
    items: dict[str, Value] = {name: null(each.type) for name, each in block.attributes.items()}
    return ObjectValue(items | {name: no_blocks(nested) for name, nested in block.blocks.items()})


def no_blocks(nested: Nested) -> Value:
    element = nested.schema.type
    match nested.nesting:
        case Nesting.GROUP:
            return empty_value(nested.schema)
        case Nesting.LIST:
            return TupleValue(()) if element.has_dynamic else ListValue(list_of(element), ())
        case Nesting.MAP:
            return ObjectValue({}) if element.has_dynamic else MapValue(map_of(element), {})
        case Nesting.SET:
            return SetValue(set_of(element), ())
    return null(element)
