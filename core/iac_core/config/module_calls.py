"""Decodes `module` blocks."""

from collections.abc import Sequence

from msgspec.structs import replace

from iac_core.config.block_reader import ESCAPE, BlockReader, check_name, flag_of
from iac_core.config.blocks import ModuleCall, ProviderReference
from iac_core.config.dropped_attributes import check_discarded, check_discarded_input
from iac_core.config.meta_arguments import depends_on, provider_reference
from iac_core.config.module import Module
from iac_core.config.repetition import repetition
from iac_core.diagnostics import Diagnostics, collecting, did_you_mean, error
from iac_core.hcl.analysis import as_pairs
from iac_core.hcl.body import Block, BodySpec
from iac_core.hcl.nodes import Expression

_SPEC = BodySpec(
    frozenset({"source", "version", "count", "for_each", "depends_on", "providers"}),
    frozenset({"source"}),
    {ESCAPE: (), "lifecycle": (), "locals": (), "provider": ("type",)},
)
_CALL = replace(_SPEC, arguments=_SPEC.arguments | {"ignore_nested_deprecations"})
_LIFECYCLE = BodySpec(frozenset({"enabled"}))
RESERVED_INPUTS = _SPEC.arguments.union(_SPEC.blocks)


def decode_call(layers: Sequence[Block], diagnostics: Diagnostics) -> ModuleCall:
    parts = BlockReader(layers, _CALL, diagnostics)
    (name,) = parts.labels
    check_name(name, "module name", parts.range, diagnostics)
    parts.reserve("locals", "provider")
    return ModuleCall(
        name,
        parts.range,
        parts.required("source"),
        parts.expression("version"),
        parts.rest.just_arguments(diagnostics),
        repetition(parts, parts.merged("lifecycle", _LIFECYCLE), module=True),
        depends_on(parts),
        parts.get("providers", lambda written: passed_providers(written, diagnostics), None),
        parts.get("ignore_nested_deprecations", flag_of, False),
    )


def passed_providers(
    expression: Expression, diagnostics: Diagnostics
) -> tuple[tuple[ProviderReference, ProviderReference], ...]:
    pairs = as_pairs(expression)
    if pairs is None:
        raise error(
            "Invalid providers argument",
            "Write it out in braces, as in { aws = aws.east }.",
            expression.range,
        )
    passed: dict[str, tuple[ProviderReference, ProviderReference]] = {}
    for key, value in pairs:
        with collecting(diagnostics):
            inner = provider_reference(key, diagnostics)
            if inner.key:
                raise error(
                    "Invalid providers argument",
                    "An instance key belongs on the right of the equals sign only.",
                    key.range,
                )
            if str(inner) in passed:
                raise error("Duplicate provider", f"{inner} is passed twice.", key.range)
            passed[str(inner)] = inner, provider_reference(value, diagnostics)
    return tuple(passed.values())


def check_arguments(call: ModuleCall, called: Module, diagnostics: Diagnostics) -> None:
    unset = [name for name in called.variables if name not in call.arguments]
    for name, argument in call.arguments.items():
        variable = called.variables.get(name)
        if variable is None:
            # OpenTofu passes over such an argument in an override file.
            overrides = argument.name_range.source.name != call.range.source.name
            (diagnostics.warning if overrides else diagnostics.error)(
                "Unsupported argument",
                f'The module in {called.folder} has no variable "{name}".'
                + did_you_mean(name, unset),
                argument.name_range,
            )
        elif variable.sensitive or variable.ephemeral:
            type = variable.constraint.type
            check_discarded_input(name, argument.expression, type, diagnostics, secret=True)
        else:
            check_discarded(argument.expression, variable.constraint.type, diagnostics)
    for name in unset:
        if called.variables[name].default is None:
            diagnostics.error(
                "Missing required argument",
                f'module.{call.name} must set "{name}", which is declared with no default at '
                f"{called.variables[name].range}.",
                call.range,
            )
