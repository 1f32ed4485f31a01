"""Splits an object into the parts that its configuration could set or leave out."""

from collections import Counter
from collections.abc import Container, Iterator, Mapping
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from iac_core.schema.layout import attributes_as_blocks, is_legacy
from iac_core.schema.model import Attribute, BlockSchema, Nested, Nesting
from iac_core.schema.objects import map_members, members, no_blocks
from iac_core.values.model import Collection, Null, ObjectValue, Value, null


class ConfigPart(Struct, frozen=True, cache_hash=True):
    """Represents an argument, or all the blocks of one type, with its value.

    It has no position, so members of a list or set that agree on an argument share one part.
    """

    names: tuple[str, ...]
    value: Value


class Traits(Struct, frozen=True):
    required: bool
    blank: bool
    """A blank part holds only zeros, which the legacy SDK gives for what was never set."""
    computed: bool = False
    deprecated: bool = False
    secret: bool = False


@lru_cache(maxsize=1 << 10)
def as_written(block: BlockSchema) -> BlockSchema:
    """Returns the schema with each attribute that may be written as blocks as a block too.

    Only in that form can its members leave arguments out.
    """
    if not is_legacy(block):
        return block
    inner = {
        name: nested
        for name, nested in attributes_as_blocks(block).items()
        if not block.attributes[name].sensitive
    }
    blocks = {
        name: replace(nested, schema=as_written(nested.schema))
        for name, nested in {**inner, **block.blocks}.items()
    }
    return replace(block, blocks=blocks)


def survey(
    block: BlockSchema, value: Value, within: tuple[str, ...] = ()
) -> Iterator[tuple[ConfigPart, Traits]]:
    """Yields every part that is not null and that a user may set, at any depth."""
    if not isinstance(value, ObjectValue):
        return
    for name, item in sorted(value.items.items()):
        attribute, nested = block.attributes.get(name), block.children.get(name)
        if isinstance(item, Null) or (attribute and not _is_settable(attribute, (*within, name))):
            continue
        part = ConfigPart((*within, name), item)
        inside: list[tuple[ConfigPart, Traits]] = []
        blank = _is_zero(item)
        if nested:
            found = list(members(nested, item))
            inside = [each for _, m in found for each in survey(nested.schema, m, part.names)]
            blank = all(traits.blank for _, traits in inside)
            if not found and not attribute:
                continue
        yield part, _traits(attribute or block.blocks[name], blank)
        yield from inside


def tally(block: BlockSchema, value: Value) -> Counter[ConfigPart]:
    return Counter(part for part, _ in survey(block, value))


def configuration(
    block: BlockSchema,
    value: Value,
    chosen: Container[ConfigPart],
    respelt: Mapping[ConfigPart, Value],
    within: tuple[str, ...] = (),
) -> Value:
    """Returns what a body that sets only the chosen parts decodes to."""
    if not isinstance(value, ObjectValue):
        return value

    def argument(name: str, item: Value) -> Value:
        part, attribute = ConfigPart((*within, name), item), block.attributes.get(name)
        if part not in chosen:
            return null(attribute.type) if attribute else no_blocks(block.blocks[name])
        if nested := block.children.get(name):
            inner = nested.schema
            return map_members(
                nested, item, lambda m: configuration(inner, m, chosen, respelt, part.names)
            )
        return respelt.get(part, item)

    return ObjectValue({name: argument(name, item) for name, item in value.items.items()})


def _is_settable(attribute: Attribute, names: tuple[str, ...]) -> bool:
    """Tells whether to set an attribute. Legacy schemas call `id` optional, and some `arn` too."""
    if names in (("id",), ("arn",)) and attribute.computed:
        return False
    return attribute.required or attribute.optional


def _is_zero(value: Value) -> bool:
    return not any(True for _ in value.elements()) if isinstance(value, Collection) else not value


def _traits(of: Attribute | Nested, blank: bool) -> Traits:
    if isinstance(of, Attribute):
        return Traits(of.required, blank, of.computed, of.deprecated, of.sensitive)
    required = of.min_items > 0 or of.nesting is Nesting.GROUP
    return Traits(required, blank, deprecated=of.schema.deprecated)
