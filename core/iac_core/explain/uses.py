"""The references in an expression, each with as much of the way into its value as can be told."""

from collections.abc import Collection, Iterator
from typing import TypeAlias

from msgspec import Struct

from iac_core.addresses.references import Reference
from iac_core.diagnostics import DiagnosticError
from iac_core.evaluation.scope import Frame
from iac_core.hcl.analysis import as_template, free_traversals
from iac_core.hcl.evaluate import evaluate
from iac_core.hcl.nodes import (
    AttributeStep,
    Expression,
    Group,
    JsonString,
    Literal,
    ObjectConstructor,
    RelativeTraversal,
    Step,
    Subscript,
    Traversal,
    TupleConstructor,
    children,
)
from iac_core.values.marks import mark, unmark
from iac_core.values.model import Unknown, Value
from iac_core.values.paths import Index, at_step

Keys: TypeAlias = tuple[str | int, ...]


class Use(Struct, frozen=True):
    reference: Reference
    keys: Keys
    """From the named thing on: an instance's key comes first."""


def part(value: Value, keys: Keys) -> Value | None:
    """With the marks of what holds it. All parts of an unknown are that unknown."""
    for key in keys:
        value, marks = unmark(value)
        found = value if isinstance(value, Unknown) else at_step(value, Index(key))
        if found is None:
            return None
        value = mark(found, marks)
    return value


def narrowed(expression: Expression, keys: Keys) -> tuple[Expression, Keys]:
    """The innermost expression that gives that part of the value, and the keys left over."""
    while keys:
        inner = None
        if isinstance(expression, ObjectConstructor):
            literal = {k.value: item for k, item in expression.items if isinstance(k, Literal)}
            inner = literal.get(keys[0])
        elif isinstance(expression, TupleConstructor):
            inner = dict[object, Expression](enumerate(expression.items)).get(keys[0])
        if inner is None:
            break
        expression, keys = inner, keys[1:]
    return expression, keys


def uses(
    expression: Expression, keys: Keys, frame: Frame, bound: Collection[str] = ()
) -> Iterator[Use]:
    """`keys` lead into the expression's value. `bound` are the iterators of dynamic blocks."""
    free = {traversal for traversal in free_traversals(expression) if traversal.root not in bound}
    for traversal, rest in _accesses(expression, keys, frame, free):
        reference = frame.scope.reference(traversal)
        yield Use(reference, (*_keys(traversal.steps[reference.used :]), *rest))


def _accesses(
    node: Expression, keys: Keys, frame: Frame, free: Collection[Traversal]
) -> Iterator[tuple[Traversal, Keys]]:
    node, keys = narrowed(node, keys)
    match node:
        case Traversal():
            if node in free:
                yield node, keys
        case RelativeTraversal():
            yield from _accesses(node.source, (*_keys(node.steps), *keys), frame, free)
        case Subscript():
            key = _key(node.key, frame)
            yield from _accesses(node.source, () if key is None else (key, *keys), frame, free)
            yield from _accesses(node.key, (), frame, free)
        case JsonString():
            yield from _accesses(as_template(node), keys, frame, free)
        case _:
            for child in children(node):
                yield from _accesses(child, keys if isinstance(node, Group) else (), frame, free)


def _keys(steps: Collection[Step]) -> Keys:
    found = (step.name if isinstance(step, AttributeStep) else step.key for step in steps)
    return tuple(key for key in found if isinstance(key, str | int))


def _key(expression: Expression, frame: Frame) -> str | int | None:
    """None for a key that is secret or unknown, or that a `for` supplies."""
    try:
        key = evaluate(expression, frame)
    except DiagnosticError:
        return None
    return key if isinstance(key, str | int) else None
