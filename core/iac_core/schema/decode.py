"""Evaluates a body to an object of its schema's type."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from types import MappingProxyType
from typing import TypeAlias

from iac_core.diagnostics import Diagnostic, DiagnosticError, Diagnostics, Range
from iac_core.hcl.body import Argument, Block, Body
from iac_core.hcl.eval.context import Context, holds_secrets
from iac_core.hcl.eval.evaluate import evaluate
from iac_core.hcl.nodes import Expression
from iac_core.schema.dynamic import Instance, expand, unsuitable
from iac_core.schema.layout import Blocks, is_legacy, layout_of
from iac_core.schema.model import BlockSchema, Nested, Nesting
from iac_core.schema.objects import SINGULAR, empty_value
from iac_core.values.convert import convert
from iac_core.values.errors import ConversionError
from iac_core.values.marks import mark
from iac_core.values.model import (
    UNKNOWN,
    ListValue,
    MapValue,
    ObjectValue,
    TupleValue,
    Unknown,
    Value,
)
from iac_core.values.sets import make_set
from iac_core.values.types import Type, list_of, map_of, without_optional

Latent: TypeAlias = Mapping[Expression, Sequence[Diagnostic]]
"""Latent errors count only once their block, or module instance, is made."""
NONE_LATENT: Latent = MappingProxyType({})


def decode(
    body: Body,
    block: BlockSchema,
    context: Context,
    diagnostics: Diagnostics,
    latent: Latent = NONE_LATENT,
) -> Value:
    """Reports every mistake, and leaves unknown whatever a mistake has spoiled."""
    return _decode(Instance(body, context), block, is_legacy(block), diagnostics, latent)


def _decode(
    instance: Instance, schema: BlockSchema, legacy: bool, diagnostics: Diagnostics, latent: Latent
) -> Value:
    layout = layout_of(instance.body, schema, legacy)
    diagnostics.extend(layout.diagnostics)
    items = _absent(schema).copy()
    for name, (argument, type) in layout.arguments.items():
        if latent and not instance.unknown:
            diagnostics.extend(latent.get(argument.expression, ()))
        try:
            items[name] = _argument(argument, type, instance)
        except DiagnosticError as failure:
            diagnostics.extend(failure.diagnostics)
            items[name] = Unknown(without_optional(type))
    for name, blocks in layout.blocks.items():
        value = _blocks(name, blocks, instance, diagnostics, latent)
        if value is not None:
            items[name] = value
    return ObjectValue(items, None if schema.type.has_dynamic else schema.type)


@lru_cache(maxsize=1 << 12)
def _absent(schema: BlockSchema) -> dict[str, Value]:
    return empty_value(schema).items


def _argument(argument: Argument, type: Type, instance: Instance) -> Value:
    expression, context = argument.expression, instance.context
    value = UNKNOWN if instance.unknown else evaluate(expression, context)
    try:
        return convert(mark(value, instance.marks) if instance.marks else value, type)
    except ConversionError as failure:
        reason = failure.message if holds_secrets(context) else failure
        detail = f'This does not suit "{argument.name}": {reason}.'
        raise unsuitable("Incorrect attribute value type", detail, expression, context) from None


def _blocks(
    name: str, blocks: Blocks, parent: Instance, diagnostics: Diagnostics, latent: Latent
) -> Value | None:
    """Returns the value of all the blocks of one type, or None if there turn out to be none."""
    nested = blocks.nested
    instances, failed = _instances(blocks, parent, diagnostics)
    values = [_decode(i, nested.schema, blocks.legacy, diagnostics, latent) for i in instances]
    # As in OpenTofu, only a plain collection of blocks becomes unknown with its for_each.
    is_collection = nested.nesting not in SINGULAR and not blocks.is_attribute
    if failed or (is_collection and any(instance.unknown for instance in instances)):
        return Unknown(nested.block_type)
    if provider_error := _miscount(name, nested, instances):
        diagnostics.error(
            *provider_error, _where(blocks, parent, too_few=len(values) < nested.min_items)
        )
        return Unknown(nested.block_type)
    if is_collection and not blocks.legacy:
        values = [mark(value, i.marks) for value, i in zip(values, instances, strict=True)]
    if not values:
        return None
    try:
        return _collect(blocks, values, instances)
    except ConversionError as failure:
        detail = f'The "{name}" blocks do not agree: {failure.message}.'
        diagnostics.error("Inconsistent block types", detail, blocks.written[0].header)
        return Unknown(nested.block_type)


def _instances(
    blocks: Blocks, parent: Instance, diagnostics: Diagnostics
) -> tuple[list[Instance], bool]:
    """Returns the blocks to decode, and whether a dynamic block failed."""
    instances, failed = [], False
    for entry in blocks.written:
        if isinstance(entry, Block):
            instances.append(Instance(entry.body, parent.context, entry.labels, 0, parent.unknown))
            continue
        try:
            instances += expand(entry, parent.context, parent.unknown)
        except DiagnosticError as failure:
            diagnostics.extend(failure.diagnostics)
            failed = True
    return instances, failed


def _miscount(name: str, nested: Nested, instances: Sequence[Instance]) -> tuple[str, str] | None:
    count = len(instances)
    if nested.nesting is Nesting.MAP:
        if len({instance.labels for instance in instances}) < count:
            return f"Duplicate {name} block", f'No two "{name}" blocks may have the same label.'
        return None
    most = 1 if nested.nesting in SINGULAR else nested.max_items
    if count < nested.min_items:
        detail = f'The fewest "{name}" blocks allowed here is {nested.min_items}, not {count}.'
        return f"Too few {name} blocks", detail
    if most and count > most:
        detail = f'The most "{name}" blocks allowed here is {most}, not {count}.'
        return f"Too many {name} blocks", detail
    return None


def _where(blocks: Blocks, parent: Instance, *, too_few: bool) -> Range:
    return parent.body.range if too_few else blocks.written[-1].header


def _collect(blocks: Blocks, values: list[Value], instances: Sequence[Instance]) -> Value:
    nesting, element = blocks.nested.nesting, blocks.nested.schema.type
    if nesting in SINGULAR:
        return values[0]
    if nesting is Nesting.MAP:
        items = {i.labels[0]: value for i, value in zip(instances, values, strict=True)}
        return ObjectValue(items) if element.has_dynamic else MapValue(map_of(element), items)
    if not element.has_dynamic:
        is_set = nesting is Nesting.SET
        return make_set(element, values) if is_set else ListValue(list_of(element), values)
    if nesting is Nesting.LIST and not blocks.is_attribute:
        return TupleValue(values)
    return convert(TupleValue(values), nesting.around(element))
