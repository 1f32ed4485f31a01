"""Puts right the nested blocks of an object from a provider on the legacy SDK."""

from iac_core.schema.marks import no_blocks
from iac_core.schema.model import BlockSchema, Nested, Nesting
from iac_core.schema.nesting import map_members
from iac_core.values.model import Null, ObjectValue, Value


def normalise_legacy(block: BlockSchema, value: Value) -> Value:
    """Such a provider may say null where there are simply no blocks. `value` is known."""
    if not block.blocks or not isinstance(value, ObjectValue):
        return value
    blocks = {name: _blocks(nested, value.items[name]) for name, nested in block.blocks.items()}
    return ObjectValue(value.items | blocks, None if block.type.has_dynamic else block.type)


def _blocks(nested: Nested, value: Value) -> Value:
    if nested.schema.type.has_dynamic or nested.nesting is Nesting.MAP:
        return value
    if isinstance(value, Null):
        return no_blocks(nested)
    if not nested.schema.blocks:
        return value
    return map_members(nested, value, lambda _, member: normalise_legacy(nested.schema, member))
