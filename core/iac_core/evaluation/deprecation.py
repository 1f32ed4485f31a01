"""Finds the deprecated module outputs that an expression reads."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

from iac_core.addresses.references import reference
from iac_core.config.tree import ModuleNode
from iac_core.diagnostics import Code, DiagnosticError, Diagnostics
from iac_core.hcl.analysis import as_template, free_traversals
from iac_core.hcl.nodes import (
    AttributeStep,
    Call,
    Expression,
    For,
    Group,
    JsonString,
    RelativeTraversal,
    Splat,
    Step,
    Subscript,
    Traversal,
    children,
)

_ALL = ("",)


def calls_deprecated_outputs(module: ModuleNode) -> bool:
    return any(o.deprecated for c in module.children.values() for o in c.module.outputs.values())


def check_deprecated(expression: Expression, module: ModuleNode, diagnostics: Diagnostics) -> None:
    # A mistake in the expression is reported when it is linked or evaluated.
    with suppress(DiagnosticError):
        for traversal, taken in _module_reads(expression, _ALL):
            named = reference(traversal)
            child, taken = module.children.get(named.name), _first(traversal.steps[1:], taken)
            for name, output in child.module.outputs.items() if child else ():
                if output.deprecated and (name in taken or "" in taken):
                    detail = f'The output "{name}" is deprecated: {output.deprecated}'
                    diagnostics.warning(
                        "Deprecated module output", detail, traversal.range, code=Code.DEPRECATED
                    )


def _module_reads(
    node: Expression, taken: Collection[str]
) -> Iterator[tuple[Traversal, Collection[str]]]:
    """Yields reads of modules. `taken` has the attributes read of the node or of its elements."""
    source, rest = None, children(node)
    match node:
        case Traversal(root="module"):
            yield node, taken
        case JsonString():
            source = as_template(node)
        case Group() | Subscript():
            source = rest[0]
        case RelativeTraversal():
            source, taken = node.source, _first(node.steps, taken)
        case Splat(each=RelativeTraversal(steps=steps)):
            source, taken = node.source, _first(steps, taken)
        case For():
            uses = (t for part in rest[1:] for t in free_traversals(part))
            taken = {n for t in uses if t.root == node.value_name for n in _first(t.steps, _ALL)}
            source = node.collection
        case Call(name="length" | "keys" | "values", arguments=(only,)):
            source, taken = only, taken if node.name == "values" else ()
    if source is not None:
        yield from _module_reads(source, taken)
    for child in rest:
        if child is not source:
            yield from _module_reads(child, _ALL)


def _first(steps: Iterable[Step], otherwise: Collection[str]) -> Collection[str]:
    return next(((step.name,) for step in steps if isinstance(step, AttributeStep)), otherwise)
