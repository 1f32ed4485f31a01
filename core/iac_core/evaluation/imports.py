"""Evaluates `import` blocks to the instances that they name."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from iac_core.addresses.resources import ROOT, InstanceAddress, Key
from iac_core.config.blocks import Import
from iac_core.diagnostics import Range, error
from iac_core.evaluation.desired_instance import instance_key
from iac_core.evaluation.expansion import SINGLE, Instances, for_each_instances, not_known
from iac_core.evaluation.scope import InstanceScope, Scope, instance_scope
from iac_core.evaluation.unknowns import NotKnown, UnknownArgument
from iac_core.hcl.eval.evaluate import evaluate
from iac_core.hcl.nodes import Expression
from iac_core.schema.model import IdentitySchema
from iac_core.values.convert import convert
from iac_core.values.errors import ConversionError
from iac_core.values.model import (
    HAS_UNKNOWN,
    MARKS,
    UNKNOWN,
    Null,
    TupleValue,
    Unknown,
    Value,
    flags_of,
    is_wholly_known,
)
from iac_core.values.types import STRING, TupleType, Type, object_of


class ImportRequest(Struct, frozen=True):
    address: InstanceAddress
    id: str = ""
    identity: Value | None = None
    range: Range | None = None


def requests(
    blocks: Sequence[Import], root: Scope, identity_schema: IdentitySchema | None
) -> dict[InstanceAddress, ImportRequest]:
    found: dict[InstanceAddress, ImportRequest] = {}
    for block in blocks:
        for block_scope in _block_scopes(block, root):
            request = _request(block, block_scope, identity_schema)
            if (earlier := found.setdefault(request.address, request)) is not request:
                detail = f"{request.address} is imported already, at {earlier.range}."
                raise error("Duplicate import", detail, block.range)
    return found


def check_import(block: Import, root: Scope) -> None:
    """Raises if its `for_each` or its `id` is wrong, whatever the unknowns turn out to be."""
    _instances(block, root)
    block_scope = InstanceScope(root, UNKNOWN, UNKNOWN)
    if block.id is not None and is_wholly_known(evaluate(block.id, block_scope)):
        _argument(block, "id", block.id, block_scope, STRING)


def _instances(block: Import, root: Scope) -> Instances | None:
    if block.for_each is None:
        return SINGLE
    value = evaluate(block.for_each, root)
    if isinstance(value, TupleValue):
        return dict(enumerate(value.items))
    if isinstance(value, Unknown) and isinstance(value.type, TupleType):
        return None
    return for_each_instances(value, block.for_each.range)


def _block_scopes(block: Import, root: Scope) -> Iterator[InstanceScope]:
    instances = _instances(block, root)
    if instances is None:
        assert block.for_each is not None
        raise not_known(UnknownArgument("for_each", [block.for_each], root))
    return (instance_scope(root, key, each) for key, each in instances.items())


def _request(
    block: Import, block_scope: InstanceScope, schema: IdentitySchema | None
) -> ImportRequest:
    def key(expression: Expression | None) -> Key:
        return (
            None
            if expression is None
            else instance_key("to", expression, block_scope, block.for_each)
        )

    module = ROOT
    for name, expression in block.modules:
        module = module.child(name, key(expression))
    address = InstanceAddress(module, block.resource, key(block.key))
    if block.identity is not None:
        return ImportRequest(
            address, "", _identity(block, block.identity, block_scope, schema), block.range
        )
    assert block.id is not None
    id = _argument(block, "id", block.id, block_scope, STRING)
    if not id:
        raise error("Invalid import id", "The id cannot be empty.", block.id.range)
    return ImportRequest(address, str(id), None, block.range)


def _identity(
    block: Import, expression: Expression, block_scope: InstanceScope, schema: IdentitySchema | None
) -> Value:
    if schema is None:
        detail = f'The provider has no identity for {block.resource.type}. Import it by "id".'
        raise error("Invalid import identity", detail, expression.range)
    optional = frozenset(name for name, a in schema.block.attributes.items() if not a.required)
    return _argument(
        block,
        "identity",
        expression,
        block_scope,
        object_of(schema.block.type.attributes, optional),
    )


def _argument(
    block: Import, name: str, expression: Expression, block_scope: InstanceScope, type: Type
) -> Value:
    value = evaluate(expression, block_scope)
    if flags_of(value) & MARKS:
        problem = "cannot be sensitive or ephemeral, since the plan shows it"
    elif flags_of(value) & HAS_UNKNOWN:
        unknown = UnknownArgument(name, [expression], block_scope, block.for_each)
        detail = f"The {name} must be known while planning."
        raise NotKnown(unknown, f"Invalid import {name}", detail, expression.range)
    elif isinstance(value, Null):
        problem = "cannot be null"
    else:
        try:
            return convert(value, type)
        except ConversionError as failure:
            problem = f"has the wrong type: {failure}"
    raise error(f"Invalid import {name}", f"The {name} {problem}.", expression.range)
