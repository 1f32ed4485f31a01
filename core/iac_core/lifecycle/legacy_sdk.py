"""Normalises the nested blocks that providers built on the legacy SDK return."""

from functools import partial

from iac_core.schema.model import BlockSchema, Nested, Nesting
from iac_core.schema.objects import SINGULAR, map_members, no_blocks
from iac_core.values.convert import convert
from iac_core.values.model import Null, ObjectValue, TupleValue, Unknown, Value, null
from iac_core.values.types import without_optional


def normalise_legacy(block: BlockSchema, value: Value) -> Value:
    """Makes null collections of blocks empty, and unknown ones a single block of unknowns."""
    if isinstance(value, Null):
        return null(without_optional(block.type))
    if isinstance(value, Unknown):
        return _unknown_block(block)
    if not isinstance(value, ObjectValue):
        return value
    changed: dict[str, Value] = {}
    for name, nested in block.blocks.items():
        if nested.nesting is not Nesting.MAP and not nested.schema.type.has_dynamic:
            mended = _blocks(nested, value.items[name])
            if mended is not value.items[name]:
                changed[name] = mended
    return ObjectValue(value.items | changed) if changed else value


def _blocks(nested: Nested, value: Value) -> Value:
    if isinstance(value, Null):
        return no_blocks(nested)
    if isinstance(value, Unknown):
        return _unknown_blocks(nested)
    return map_members(nested, value, partial(normalise_legacy, nested.schema))


def _unknown_block(block: BlockSchema) -> Value:
    items: dict[str, Value] = {
        name: Unknown(without_optional(attribute.type))
        for name, attribute in block.attributes.items()
    }
    return ObjectValue(items | {name: _unknown_blocks(b) for name, b in block.blocks.items()})


def _unknown_blocks(nested: Nested) -> Value:
    if nested.nesting is Nesting.MAP:
        return no_blocks(nested)
    block = _unknown_block(nested.schema)
    return block if nested.nesting in SINGULAR else convert(TupleValue([block]), nested.block_type)
