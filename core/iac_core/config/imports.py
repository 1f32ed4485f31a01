"""Decodes `import` blocks."""

from collections.abc import Iterable

from iac_core.addresses.resources import ConfigAddress, Mode, ResourceName
from iac_core.config.block_reader import BlockReader
from iac_core.config.blocks import Import
from iac_core.config.meta_arguments import chain_of, provider_reference, take_key
from iac_core.diagnostics import Diagnostics, error
from iac_core.hcl.analysis import as_native
from iac_core.hcl.body import Block, BodySpec
from iac_core.hcl.nodes import Expression, Literal

_SPEC = BodySpec(frozenset({"to", "id", "identity", "for_each", "provider"}), frozenset({"to"}))


def decode_import(block: Block, diagnostics: Diagnostics) -> Import:
    parts = BlockReader([block], _SPEC, diagnostics)
    to = parts.required("to")
    modules, resource, key = _destination(to)
    if ("id" in parts.arguments) == ("identity" in parts.arguments):
        diagnostics.error(
            "Invalid import block", 'Set exactly one of "id" and "identity".', parts.range
        )
    if modules:
        parts.refuse("is chosen by the module that holds the resource", "provider")
    return Import(
        parts.range,
        modules,
        resource,
        key,
        to.range,
        parts.expression("id"),
        parts.expression("identity"),
        parts.expression("for_each"),
        parts.get("provider", lambda written: provider_reference(written, diagnostics), None),
    )


def _destination(
    to: Expression,
) -> tuple[tuple[tuple[str, Expression | None], ...], ResourceName, Expression | None]:
    chain = chain_of(as_native(to))
    modules = []
    while len(chain) > 1 and chain[0] == "module" and isinstance(name := chain[1], str):
        del chain[:2]
        modules.append((name, take_key(chain)))
    match chain:
        case [str(type), str(name)] | [str(type), str(name), Expression()] if type not in (
            "data",
            "ephemeral",
        ):
            return tuple(modules), ResourceName(Mode.MANAGED, type, name), take_key(chain[2:])
    raise error(
        "Invalid import address",
        "Write the address of a managed resource, without quotes. Only its keys may be computed.",
        to.range,
    )


def imported_block(block: Import) -> ConfigAddress:
    return ConfigAddress(tuple(name for name, _ in block.modules), block.resource)


def check_distinct(imports: Iterable[Import], diagnostics: Diagnostics) -> None:
    """Addresses with computed keys can be compared only while planning."""
    seen: dict[object, Import] = {}
    for block in imports:
        keys = [key for _, key in block.modules] + [block.key]
        values = tuple(key.value if isinstance(key, Literal) else key for key in keys)
        first = seen.setdefault((imported_block(block), values), block)
        if first is not block:
            diagnostics.error(
                "Duplicate import block",
                f"{block.to_range.text} is already imported by the block at {first.range}.",
                block.range,
            )
