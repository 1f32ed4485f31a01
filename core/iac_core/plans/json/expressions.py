"""Writes expressions for a plan's JSON: each constant's value, and what the others refer to."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from iac_core.addresses.references import Reference, ReferenceKind, references
from iac_core.diagnostics import DiagnosticError, Diagnostics
from iac_core.hcl.analysis import free_traversals, provider_calls
from iac_core.hcl.body import Block, Body, BodySpec
from iac_core.hcl.eval.context import NO_NAMES
from iac_core.hcl.eval.evaluate import constant
from iac_core.hcl.nodes import (
    AttributeStep,
    Call,
    Expression,
    ObjectConstructor,
    Template,
    Traversal,
    TupleConstructor,
    children,
)
from iac_core.plans.json.shapes import Json, present
from iac_core.schema.decode import decode
from iac_core.schema.layout import is_legacy, layout_of
from iac_core.schema.model import BlockSchema, Nesting
from iac_core.schema.references import expressions
from iac_core.values.json_codec import to_plain
from iac_core.values.literal import literal_text


def expression_json(expression: Expression) -> Json:
    fields: Json = {}
    if not _surely_refers(expression):
        with suppress(DiagnosticError):
            fields["constant_value"] = to_plain(constant(expression))
    functions = [call.name for call in provider_calls(expression)]
    return fields | _references_json(free_traversals(expression), functions)


def _surely_refers(node: Expression) -> bool:
    """Finds a reference or a call that no condition or loop skips, sooner than evaluating would."""
    if isinstance(node, (Template, ObjectConstructor, TupleConstructor)):
        return any(map(_surely_refers, children(node)))
    return isinstance(node, (Traversal, Call))


def _references_json(traversals: Iterable[Traversal], functions: Iterable[str] = ()) -> Json:
    names = [name for found in references(traversals) for name in _names(found)]
    return present(references=[*names, *functions])


def body_json(body: Body, schema: BlockSchema) -> Json:
    """Writes a body without its `dynamic` blocks, for which the format has no place."""
    labels = {
        name: ("key",) if nested.nesting is Nesting.MAP else ()
        for name, nested in schema.blocks.items()
    }
    content, _ = body.partial(BodySpec(frozenset(schema.attributes), blocks=labels), Diagnostics())
    fields: Json = {name: expression_json(a.expression) for name, a in content.arguments.items()}
    for name in {block.type for block in content.blocks}:
        nested = schema.blocks[name]
        blocks = [block for block in content.blocks if block.type == name]
        bodies = [body_json(block.body, nested.schema) for block in blocks]
        if nested.nesting is Nesting.MAP:
            fields[name] = {b.labels[0]: inside for b, inside in zip(blocks, bodies, strict=True)}
        else:
            fields[name] = bodies if nested.nesting in (Nesting.LIST, Nesting.SET) else bodies[-1]
    for name, written in layout_of(body, schema, is_legacy(schema)).blocks.items():
        static = [entry.body for entry in written.written if isinstance(entry, Block)]
        if written.is_attribute and static:
            fields[name] = _attribute_json(static, written.nested.schema)
    return dict(sorted(fields.items()))


def _attribute_json(bodies: Sequence[Body], schema: BlockSchema) -> Json:
    """An attribute that is written as blocks counts as one expression: the list of them."""
    diagnostics = Diagnostics()
    values = [decode(body, schema, NO_NAMES, diagnostics) for body in bodies]
    if not diagnostics.has_errors:
        return {"constant_value": [to_plain(value) for value in values]}
    return _references_json(
        traversal
        for body in bodies
        for _, expression, iterators in expressions(body, schema)
        for traversal in free_traversals(expression)
        if traversal.root not in iterators
    )


def depends_on_json(traversals: Iterable[Traversal]) -> list[str]:
    return [_prefixes(found.traversal)[found.object_steps] for found in references(traversals)]


def _names(found: Reference) -> list[str]:
    """Lists the whole reference and each shorter one, down to the object and then its block."""
    prefixes, subject = _prefixes(found.traversal), found.object_steps
    names = prefixes[subject:][::-1]
    if subject > found.used:
        names.append(prefixes[subject - 1])
    if found.kind is ReferenceKind.RESOURCE:
        return [name.removeprefix("resource.") for name in names]
    return names


def _prefixes(traversal: Traversal) -> list[str]:
    prefixes = [traversal.root]
    for step in traversal.steps:
        text = f".{step.name}" if isinstance(step, AttributeStep) else f"[{literal_text(step.key)}]"
        prefixes.append(prefixes[-1] + text)
    return prefixes
