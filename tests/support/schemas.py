"""Small schemas, and objects of them, for the lifecycle's tests."""

from iac_core.schema.model import Attribute, BlockSchema, Nested
from iac_core.schema.objects import empty_value
from iac_core.values.convert import convert
from iac_core.values.model import NULL, ObjectValue, TupleValue
from iac_core.values.types import STRING

GIVEN = Attribute(STRING, optional=True)
COMPUTED = Attribute(STRING, computed=True)
EITHER = Attribute(STRING, optional=True, computed=True)
RULE = BlockSchema({"name": GIVEN, "id": COMPUTED, "zone": EITHER})


def holder(nesting, inner=RULE, *, as_attribute=False, **flags):
    """A schema with only `rule`, a nested block or a nested attribute."""
    nested = Nested(nesting, inner)
    if not as_attribute:
        return BlockSchema(blocks={"rule": nested})
    type = nesting.around(inner.type)
    return BlockSchema({"rule": Attribute(type, optional=True, nested=nested, **flags)})


def literal(data):
    if isinstance(data, dict):
        return ObjectValue({key: literal(item) for key, item in data.items()})
    if isinstance(data, list):
        return TupleValue([literal(item) for item in data])
    return NULL if data is None else data


def make(block, **given):
    """An object of the schema, with what is not given left empty."""
    items = {name: literal(data) for name, data in given.items()}
    return convert(ObjectValue(empty_value(block).items | items), block.type)


def rule(**given):
    return make(RULE, **given)
