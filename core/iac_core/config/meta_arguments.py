"""Decodes the meta-arguments that name something instead of being evaluated."""

from msgspec.structs import replace

from iac_core.addresses.parsing import is_provider_name
from iac_core.addresses.scanning import scan
from iac_core.config.block_reader import BlockReader
from iac_core.config.blocks import ProviderReference
from iac_core.diagnostics import DiagnosticError, Diagnostics, Range, collecting, error
from iac_core.hcl.analysis import as_keyword, as_list, as_native, as_traversal
from iac_core.hcl.nodes import (
    AttributeStep,
    Expression,
    Literal,
    RelativeTraversal,
    Subscript,
    Traversal,
)

Chain = list[str | Expression]
"""A chain holds an address's names, and the expressions of its keys."""


def unquoted(expression: Expression, diagnostics: Diagnostics) -> Traversal | None:
    """Reads a traversal, even one in quotes as Terraform 0.11 wrote it."""
    traversal = as_traversal(expression)
    if traversal or not isinstance(expression, Literal) or not isinstance(expression.value, str):
        return traversal
    try:
        traversal = scan(expression.value)
    except DiagnosticError:
        return None
    diagnostics.warning(
        "Quoted references are deprecated", "Remove the quotes around this.", expression.range
    )
    return replace(traversal, range=expression.range)


def items_of(expression: Expression) -> list[Expression]:
    items = as_list(expression)
    if items is None:
        raise error(
            "List expected", "Write this out in square brackets, item by item.", expression.range
        )
    return list(items)


def traversals_of(expression: Expression, diagnostics: Diagnostics) -> tuple[Traversal, ...]:
    traversals = []
    for item in items_of(expression):
        if traversal := unquoted(item, diagnostics):
            traversals.append(traversal)
        else:
            diagnostics.error(
                "Invalid reference",
                "Only a name, followed by attributes and constant keys, is allowed here.",
                item.range,
            )
    return tuple(traversals)


def depends_on(parts: BlockReader) -> tuple[Traversal, ...]:
    if "depends_on" in parts.arguments:
        with collecting(parts.diagnostics):
            return traversals_of(parts.required("depends_on"), parts.diagnostics)
    return ()


def chain_of(expression: Expression) -> Chain:
    """Reads an address whose keys may be computed. Any other expression gives an empty chain."""
    backwards: Chain = []
    while True:
        if isinstance(expression, Subscript):
            backwards.append(expression.key)
        elif isinstance(expression, RelativeTraversal | Traversal):
            backwards += [
                step.name if isinstance(step, AttributeStep) else Literal(step.range, step.key)
                for step in reversed(expression.steps)
            ]
        else:
            # The name of the null provider reads as a literal.
            return ["null", *reversed(backwards)] if as_keyword(expression) == "null" else []
        if isinstance(expression, Traversal):
            return [expression.root, *reversed(backwards)]
        expression = expression.source


def take_key(chain: Chain) -> Expression | None:
    if chain and isinstance(key := chain[0], Expression):
        del chain[0]
        return key
    return None


def check_local_name(name: str, range: Range) -> None:
    if not is_provider_name(name) or name != name.lower():
        raise error(
            "Invalid provider local name",
            f"{name!r} may have only lower-case letters, digits and single dashes between them.",
            range,
        )


def provider_reference(expression: Expression, diagnostics: Diagnostics) -> ProviderReference:
    range = expression.range
    match chain_of(unquoted(expression, diagnostics) or as_native(expression)):
        case [str(name)]:
            reference = ProviderReference(name, range)
        case [str(name), str(alias)]:
            reference = ProviderReference(name, range, alias)
        case [str(name), str(alias), Expression() as key]:
            reference = ProviderReference(name, range, alias, key)
        case _:
            raise error(
                "Invalid provider reference",
                "Write the provider's local name, as in aws, aws.ALIAS or aws.ALIAS[KEY].",
                range,
            )
    check_local_name(reference.name, range)
    return reference


def implied_provider(resource_type: str, range: Range) -> ProviderReference:
    return ProviderReference(resource_type.partition("_")[0], range, written=False)


def provider_of(parts: BlockReader) -> ProviderReference:
    """Returns the provider that a block names, or else the one that its type implies."""
    if written := parts.expression("provider"):
        return provider_reference(written, parts.diagnostics)
    implied = implied_provider(parts.labels[0], parts.range)
    check_local_name(implied.name, parts.range)
    return implied
