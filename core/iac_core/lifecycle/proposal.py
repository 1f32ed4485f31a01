"""What an object would be if it took its configuration, and kept whatever the provider computed."""

from iac_core.schema.model import BlockSchema, Nested, Nesting
from iac_core.schema.nesting import map_members, members
from iac_core.values.model import Null, ObjectValue, SetValue, Unknown, Value, same, type_of
from iac_core.values.paths import Path, at_path
from iac_core.values.types import ObjectType, SetType


def proposed_new(block: BlockSchema, prior: Value, config: Value) -> Value:
    if isinstance(prior, Null) or not isinstance(config, ObjectValue):
        return config
    items = dict(config.items)
    for name, attribute in block.attributes.items():
        if attribute.computed and isinstance(items[name], Null):
            old = _attribute(prior, name)
            # If part of it was the user's to set, then leaving it out now is an edit.
            if not (
                attribute.optional and attribute.nested and _was_written(attribute.nested, old)
            ):
                items[name] = old
        elif attribute.nested:
            items[name] = _nested(attribute.nested, _attribute(prior, name), items[name])
    for name, nested in block.blocks.items():
        items[name] = _nested(nested, _attribute(prior, name), items[name])
    return ObjectValue(items, None if block.type.has_dynamic else block.type)


def planned_read(block: BlockSchema, config: Value) -> Value:
    """The configuration, with all that the provider will compute unknown."""
    return proposed_new(block, Unknown(block.type), config)


def _attribute(value: Value, name: str) -> Value:
    if isinstance(value, ObjectValue):
        return value.items[name]
    type = type_of(value)
    return Unknown(type.attributes[name]) if isinstance(type, ObjectType) else value


def _nested(nested: Nested, prior: Value, config: Value) -> Value:
    schema = nested.schema
    unmatched = list(prior.items) if isinstance(prior, SetValue) else []

    def propose(way: Path, member: Value) -> Value:
        old: Value | None
        if nested.nesting is Nesting.SET:
            old = _take_origin(schema, unmatched, member)
        elif isinstance(prior, Unknown):
            old = None if nested.nesting is Nesting.MAP else Unknown(schema.type)
        else:
            old = at_path(prior, way)
        return member if old is None else proposed_new(schema, old, member)

    return map_members(nested, config, propose)


def _take_origin(schema: BlockSchema, candidates: list[Value], config: Value) -> Value | None:
    """Set members have no keys, so each is paired with the first that it could have produced."""
    for position, candidate in enumerate(candidates):
        if _could_produce(schema, config, candidate):
            return candidates.pop(position)
    return None


def _could_produce(schema: BlockSchema, config: Value, prior: Value) -> bool:
    if not isinstance(config, ObjectValue) or not isinstance(prior, ObjectValue):
        return isinstance(prior, Null) or same(config, prior)
    for name, old in prior.items.items():
        new = config.items[name]
        if same(old, new):
            continue
        nested = schema.children.get(name)
        if isinstance(type_of(new), SetType):
            return False
        if nested is None:
            if not (schema.attributes[name].computed and isinstance(new, Null)):
                return False
            continue
        for way, member in members(nested, old):
            counterpart = at_path(new, way)
            if not isinstance(counterpart, ObjectValue):
                return False
            if not _could_produce(nested.schema, counterpart, member):
                return False
    return True


def _was_written(nested: Nested, value: Value) -> bool:
    return any(
        not isinstance(member.items[name], Null)
        and (
            not each.computed or bool(each.nested and _was_written(each.nested, member.items[name]))
        )
        for _, member in members(nested, value)
        if isinstance(member, ObjectValue)
        for name, each in nested.schema.attributes.items()
    )
