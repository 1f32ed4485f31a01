"""Matches a body to a schema once, however many instances share it."""

from functools import lru_cache

from msgspec import Struct

from iac_core.diagnostics import Diagnostic, Diagnostics, did_you_mean
from iac_core.hcl.body import Argument, Block, Body, BodySpec
from iac_core.schema.dynamic import Dynamic, read_dynamic
from iac_core.schema.model import Attribute, BlockSchema, Nested, Nesting
from iac_core.values.types import (
    PRIMITIVES,
    CollectionType,
    ListType,
    MapType,
    ObjectType,
    SetType,
    TupleType,
    Type,
    object_of,
)

_SCHEMAS_REMEMBERED = 1 << 12


class Blocks(Struct, frozen=True):
    """Holds the blocks of one type, in the order written."""

    nested: Nested
    written: list[Block | Dynamic]
    is_attribute: bool
    legacy: bool
    """`legacy` says whether their own attributes may be written as blocks."""


class Layout(Struct, frozen=True):
    arguments: dict[str, tuple[Argument, Type]]
    """Each argument comes with the type that its value must convert to."""
    blocks: dict[str, Blocks]
    """`blocks` has only the block types that are written or required."""
    diagnostics: tuple[Diagnostic, ...]


@lru_cache(maxsize=1 << 16)
def layout_of(body: Body, schema: BlockSchema, legacy: bool) -> Layout:
    diagnostics = Diagnostics()
    as_blocks = attributes_as_blocks(schema) if legacy else {}
    as_arguments: frozenset[str] = frozenset()
    if as_blocks:
        found, _ = body.partial(BodySpec(frozenset(as_blocks)), Diagnostics())
        as_arguments = frozenset(found.arguments)
    spec = _spec(schema, legacy, as_arguments)
    content = body.content(spec, diagnostics)
    written: dict[str, list[Block | Dynamic]] = {
        name: [] for name, nested in schema.blocks.items() if nested.min_items
    }
    for block in content.blocks:
        if entry := _entry(block, spec, diagnostics):
            written.setdefault(entry.type, []).append(entry)
    blocks = {
        name: Blocks(as_blocks[name], entries, True, is_legacy(as_blocks[name].schema))
        if name in as_blocks
        else Blocks(schema.blocks[name], entries, False, legacy)
        for name, entries in written.items()
    }
    arguments = {
        name: (argument, _constraint(schema.attributes[name]))
        for name, argument in content.arguments.items()
    }
    return Layout(arguments, blocks, tuple(diagnostics))


def is_well_formed(body: Body, schema: BlockSchema, legacy: bool) -> bool:
    """Tells whether a body fits its schema, even inside `dynamic` blocks that give no blocks."""
    layout = layout_of(body, schema, legacy)
    return not layout.diagnostics and all(
        is_well_formed(entry.body, blocks.nested.schema, blocks.legacy)
        for blocks in layout.blocks.values()
        for entry in blocks.written
    )


def _entry(block: Block, spec: BodySpec, diagnostics: Diagnostics) -> Block | Dynamic | None:
    if block.type != "dynamic":
        return block
    name, types = block.labels[0], sorted(spec.blocks.keys() - {"dynamic"})
    if name in types:
        return read_dynamic(block, spec.blocks[name], diagnostics)
    advice = did_you_mean(name, types)
    if name in spec.arguments:
        advice = " It is an argument: give it a value, with a for expression if need be."
    detail = f'There is no block of type "{name}" here.{advice}'
    diagnostics.error("Unsupported block type", detail, block.header)
    return None


@lru_cache(maxsize=_SCHEMAS_REMEMBERED)
def _spec(schema: BlockSchema, legacy: bool, as_arguments: frozenset[str]) -> BodySpec:
    as_blocks = attributes_as_blocks(schema).keys() - as_arguments if legacy else set()
    arguments = frozenset(schema.attributes.keys() - as_blocks)
    labels: dict[str, tuple[str, ...]] = dict.fromkeys(as_blocks, ())
    for name, nested in schema.blocks.items():
        labels[name] = ("key",) if nested.nesting is Nesting.MAP else ()
    required = frozenset(name for name in arguments if schema.attributes[name].required)
    return BodySpec(arguments, required, labels | {"dynamic": ("type",)})


@lru_cache(maxsize=_SCHEMAS_REMEMBERED)
def is_legacy(schema: BlockSchema) -> bool:
    """Tells whether the old plugin SDK could have made a schema, so attributes may be blocks."""
    return all(map(_fits_legacy, schema.attributes.values())) and all(
        is_legacy(nested.schema) for nested in schema.blocks.values()
    )


def _fits_legacy(attribute: Attribute) -> bool:
    type = attribute.type
    if attribute.nested or isinstance(type, (TupleType, ObjectType)):
        return False
    element = type.element if isinstance(type, CollectionType) else None
    if isinstance(element, CollectionType):
        return element.element in PRIMITIVES
    return not (isinstance(type, MapType) and isinstance(element, ObjectType))


@lru_cache(maxsize=_SCHEMAS_REMEMBERED)
def attributes_as_blocks(schema: BlockSchema) -> dict[str, Nested]:
    found = {}
    for name, attribute in schema.attributes.items():
        type = attribute.type
        if isinstance(type, (ListType, SetType)) and isinstance(type.element, ObjectType):
            inside = {n: Attribute(t, optional=True) for n, t in type.element.attributes.items()}
            nesting = Nesting.LIST if isinstance(type, ListType) else Nesting.SET
            found[name] = Nested(nesting, BlockSchema(inside))
    return found


def _constraint(attribute: Attribute) -> Type:
    """Returns the attribute's type, with the nested attributes that it may omit optional."""
    if attribute.nested is None:
        return attribute.type
    inside = attribute.nested.schema.attributes
    optional = frozenset(name for name, a in inside.items() if a.optional or a.computed)
    element = object_of({name: _constraint(a) for name, a in inside.items()}, optional)
    return attribute.nested.nesting.around(element)
