"""Builds the errors for a body that does not fit its spec."""

from iac_core.diagnostics import Diagnostic, Diagnostics, Range, Severity, did_you_mean
from iac_core.hcl.body import Argument, Block, BodySpec, Content


def report_missing(spec: BodySpec, found: Content, range: Range, diagnostics: Diagnostics) -> None:
    for name in sorted(spec.required.difference(found.arguments)):
        diagnostics.error("Missing required argument", f'Set "{name}" in this block.', range)


def repeated_argument(first: Argument, second: Argument) -> Diagnostic:
    detail = f'"{first.name}" is already set at {first.name_range}. Remove one of the two.'
    return Diagnostic(Severity.ERROR, "Duplicate argument", detail, second.name_range)


def unsupported_argument(name: str, range: Range, spec: BodySpec) -> Diagnostic:
    if name in spec.blocks:
        advice = f' It is a block: write "{name} {{", without the equals sign.'
    else:
        advice = did_you_mean(name, sorted({*spec.arguments, *spec.blocks}))
    detail = f'There is no argument named "{name}" here.{advice}'
    return Diagnostic(Severity.ERROR, "Unsupported argument", detail, range)


def unsupported_block(block: Block, spec: BodySpec) -> Diagnostic:
    if block.type in spec.arguments:
        advice = f' It is an argument: write "{block.type} = ", then its value.'
    else:
        advice = did_you_mean(block.type, sorted({*spec.arguments, *spec.blocks}))
    detail = f'There is no block of type "{block.type}" here.{advice}'
    return Diagnostic(Severity.ERROR, "Unsupported block type", detail, block.header)
