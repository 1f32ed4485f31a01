"""Decodes `provider` blocks and the entries of `required_providers`."""

import re
from collections.abc import Sequence

from iac_core.addresses.parsing import parse_provider_source
from iac_core.addresses.providers import OPENTOFU_REGISTRY
from iac_core.config.block_reader import ESCAPE, BlockReader, as_constraints, check_name, text_of
from iac_core.config.blocks import ProviderBlock, RequiredProvider
from iac_core.config.meta_arguments import chain_of, check_local_name, items_of
from iac_core.config.versions import Constraints
from iac_core.diagnostics import Diagnostics, did_you_mean, error
from iac_core.hcl.analysis import as_list, as_native, as_pairs
from iac_core.hcl.body import Argument, Block, BodySpec
from iac_core.hcl.eval.evaluate import constant
from iac_core.hcl.nodes import Expression
from iac_core.values.model import Null

_SPEC = BodySpec(
    frozenset({"alias", "version", "for_each", "count", "depends_on", "source"}),
    blocks={ESCAPE: (), "lifecycle": (), "locals": ()},
)
_ALIAS = BodySpec(frozenset({"alias"}))
_V_PREFIX = r"(?:^|[\s,=<>])v[0-9]"
_ENTRY_KEYS = ("source", "version", "configuration_aliases")


def alias_of(block: Block, diagnostics: Diagnostics) -> str:
    argument = block.body.partial(_ALIAS, diagnostics)[0].arguments.get("alias")
    if argument is None:
        return ""
    alias = text_of(argument.expression)
    check_name(alias, "provider alias", argument.expression.range, diagnostics)
    return alias


def decode_provider(layers: Sequence[Block], diagnostics: Diagnostics) -> ProviderBlock:
    parts = BlockReader(layers, _SPEC, diagnostics)
    (name,) = parts.labels
    check_local_name(name, parts.range)
    parts.reserve("count", "depends_on", "source", "lifecycle", "locals")
    parts.keep_original("for_each")
    alias = parts.get("alias", text_of, "")
    if not alias:
        parts.refuse("needs an alias: a default configuration has one instance", "for_each")
    if version := parts.expression("version"):
        diagnostics.warning(
            "Version in a provider block is deprecated",
            "Move it to required_providers.",
            version.range,
        )
    contents = Diagnostics()
    parts.rest.content(BodySpec(), contents)
    return ProviderBlock(
        name,
        parts.range,
        parts.rest,
        alias,
        for_each=parts.expression("for_each"),
        constraints=parts.get("version", _constraints, Constraints()),
        is_empty=not list(contents),
    )


def decode_required_provider(argument: Argument) -> RequiredProvider:
    name, expression = argument.name, argument.expression
    pairs = as_pairs(expression)
    if pairs is None and as_list(expression) is None:
        check_local_name(name.lower(), argument.name_range)
        return RequiredProvider(name, argument.range, constraints=_constraints(expression))
    check_local_name(name, argument.name_range)
    if pairs is None:
        raise error(
            "Invalid required_providers entry",
            'Write it as { source = "...", version = "..." }.',
            expression.range,
        )
    entry = {_entry_key(key): value for key, value in pairs}
    source, version, aliases = map(entry.get, _ENTRY_KEYS)
    if source:
        parse_provider_source(text_of(source), OPENTOFU_REGISTRY, source.range)
    return RequiredProvider(
        name,
        argument.range,
        text_of(source) if source else "",
        _constraints(version, quoted=True) if version else Constraints(),
        tuple(_alias(name, item) for item in items_of(aliases)) if aliases else (),
    )


def _constraints(expression: Expression, *, quoted: bool = False) -> Constraints:
    """Reads a provider's version constraints, whose syntax is stricter than a module's."""
    value = constant(expression)
    if isinstance(value, Null) or (quoted and not isinstance(value, str)):
        raise error("Invalid version constraint", "This must be a string.", expression.range)
    if isinstance(value, str) and re.search(_V_PREFIX, value):
        detail = 'Write the version of a provider without a "v" before it.'
        raise error("Invalid version constraint", detail, expression.range)
    return as_constraints(value, expression.range)


def _entry_key(expression: Expression) -> str:
    key = text_of(expression)
    if key not in _ENTRY_KEYS:
        raise error(
            "Invalid required_providers entry",
            f"It may have only source, version and configuration_aliases, not {key!r}."
            + did_you_mean(key, _ENTRY_KEYS),
            expression.range,
        )
    return key


def _alias(name: str, expression: Expression) -> str:
    match chain_of(as_native(expression)):
        case [first] if first == name:
            return ""
        case [first, str(alias)] if first == name:
            return alias
    raise error(
        "Invalid configuration alias", f"Write {name}.ALIAS, without quotes.", expression.range
    )
