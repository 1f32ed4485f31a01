"""Builds the proposed new state: the configuration, plus what the provider computed before."""

from iac_core.lifecycle.matching import MemberIndex, alike
from iac_core.schema.model import Attribute, BlockSchema, Nested, Nesting
from iac_core.schema.objects import SINGULAR, empty_value, map_elements, members
from iac_core.values.model import (
    Null,
    ObjectValue,
    SetValue,
    Unknown,
    Value,
    is_wholly_known,
    type_of,
)
from iac_core.values.paths import Step, at_step, parts
from iac_core.values.types import SetType, without_optional


def proposed_new(block: BlockSchema, prior: Value, config: Value) -> Value:
    """Returns what a provider is given as the starting point of its plan."""
    if not isinstance(config, ObjectValue):
        is_new = isinstance(prior, Null) and not isinstance(config, Null)
        return empty_value(block) if is_new else prior
    return _object(block, prior, config)


def planned_read(block: BlockSchema, config: Value) -> Value:
    """Returns the value of a data source that is yet to be read: what it computes is unknown."""
    return proposed_new(block, Unknown(without_optional(block.type)), config)


def _object(block: BlockSchema, prior: Value, config: Value) -> Value:
    if not isinstance(config, ObjectValue) or not isinstance(prior, (ObjectValue, Unknown)):
        return config
    if not block.has_computed:
        return config
    items = config.items.copy()
    for name, nested in block.children.items():
        if nested.schema.has_computed and not isinstance(items[name], (Null, Unknown)):
            items[name] = _nested(nested, _attribute(block, prior, name), items[name])
    for name in block.computed:
        if isinstance(items[name], Null):
            before = _attribute(block, prior, name)
            if not _was_configured(block.attributes[name], before):
                items[name] = before
    type = without_optional(block.type)
    return ObjectValue(items, None if type.has_dynamic else type)


def _attribute(block: BlockSchema, prior: ObjectValue | Unknown, name: str) -> Value:
    if isinstance(prior, ObjectValue):
        return prior.items[name]
    return Unknown(without_optional(block.type.attributes[name]))


def _was_configured(attribute: Attribute, prior: Value) -> bool:
    """Tells whether a nested attribute holds something that only a configuration can have set."""
    return (
        attribute.optional
        and attribute.nested is not None
        and _holds_setting(attribute.nested, prior)
    )


def _holds_setting(nested: Nested, value: Value) -> bool:
    return any(
        not attribute.computed or (attribute.nested and _holds_setting(attribute.nested, item))
        for _, member in members(nested, value)
        if isinstance(member, ObjectValue)
        for name, attribute in nested.schema.attributes.items()
        if not isinstance(item := member.items[name], Null)
    )


def _nested(nested: Nested, prior: Value, config: Value) -> Value:
    schema = nested.schema
    if nested.nesting in SINGULAR:
        return _object(schema, prior, config)
    if isinstance(prior, Unknown) and nested.nesting is Nesting.LIST:
        unknown = Unknown(without_optional(schema.type))
        return map_elements(config, lambda _, member: _object(schema, unknown, member))
    if isinstance(prior, SetValue):
        return _set(schema, prior, config)

    def propose(step: Step, member: Value) -> Value:
        before = at_step(prior, step)
        return member if before is None else _object(schema, before, member)

    return map_elements(config, propose)


def _set(schema: BlockSchema, prior: SetValue, config: Value) -> Value:
    """Each configured member takes the first prior one left that it could have led to."""
    index = MemberIndex(prior.items)
    taken: set[int] = set()

    def propose(_: Step, member: Value) -> Value:
        if isinstance(member, ObjectValue):
            for position in index.agreeing(member, _fixed_attributes(schema, member)):
                if position not in taken and _led_to(schema, member, prior.items[position]):
                    taken.add(position)
                    return _object(schema, prior.items[position], member)
        return member

    return map_elements(config, propose)


def _fixed_attributes(schema: BlockSchema, config: ObjectValue) -> list[str]:
    return [
        name
        for name, attribute in schema.attributes.items()
        if attribute.nested is None
        and not (attribute.computed and isinstance(config.items[name], Null))
        and is_wholly_known(config.items[name])
    ]


def _led_to(schema: BlockSchema, config: Value, prior: Value) -> bool:
    """Tells whether the prior object differs from the configuration only in what is computed."""
    if not isinstance(prior, ObjectValue):
        return True
    if not isinstance(config, ObjectValue):
        return False
    return all(
        _part_led_to(schema, name, config.items[name], before)
        for name, before in prior.items.items()
    )


def _part_led_to(schema: BlockSchema, name: str, config: Value, prior: Value) -> bool:
    if alike(config, prior):
        return True
    if isinstance(type_of(config), SetType):
        return False
    nested = schema.children.get(name)
    if nested is None:
        return schema.attributes[name].computed and isinstance(config, Null)
    if nested.nesting in SINGULAR:
        return _led_to(nested.schema, config, prior)
    return all(
        (member := at_step(config, step)) is not None and _led_to(nested.schema, member, before)
        for step, before in parts(prior)
    )
