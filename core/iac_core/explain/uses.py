"""Finds the references that a part of an expression's value rests on, and how far each looks."""

from collections.abc import Iterable, Iterator, Mapping

from msgspec import Struct

from iac_core.diagnostics import DiagnosticError
from iac_core.evaluation.scope import InstanceScope
from iac_core.explain.outlines import entries
from iac_core.hcl.analysis import as_template, free_traversals
from iac_core.hcl.eval.evaluate import evaluate
from iac_core.hcl.nodes import (
    AttributeStep,
    Call,
    Conditional,
    Expression,
    For,
    Group,
    JsonString,
    RelativeTraversal,
    Splat,
    SplatItem,
    Step,
    Subscript,
    Template,
    Traversal,
    children,
)
from iac_core.plans.value_keys import MEMBERSHIP, Keys
from iac_core.values.model import Collection, SequenceValue, Value

_PASSING = frozenset({"coalesce", "merge", "nonsensitive", "sensitive", "tomap", "try"})
"""In these functions, a part of the result is the same part of an argument."""
_FAITHFUL = frozenset({"base64encode", "jsonencode", "sensitive", "tostring", "yamlencode"})
"""In these functions, any change to the argument changes the result."""


class UsedReference(Struct, frozen=True):
    node: Traversal | Call
    keys: Keys = ()
    """These keys go beyond the traversal's own steps."""
    direct: bool = False
    """The value goes into the result as it is."""


def narrowed(expression: Expression, keys: Keys) -> tuple[Expression | None, Keys]:
    """Returns the innermost expression that gives that part, if any, and the keys that are left."""
    while keys and keys[0] is not None and (inner := entries(expression)) is not None:
        if keys[0] not in inner:
            return None, ()
        expression, keys = inner[keys[0]], keys[1:]
    return expression, keys


def step_keys(steps: Iterable[Step]) -> Keys:
    keys = (step.name if isinstance(step, AttributeStep) else step.key for step in steps)
    return tuple(map(_as_key, keys))


def _as_key(value: Value | None) -> str | int | None:
    """Returns the value as a key, or None if it is secret or unknown."""
    return value if isinstance(value, str | int) and not isinstance(value, bool) else None


class UseFinder:
    """Reads expressions in one scope, where it can tell which branches and elements they take."""

    def __init__(
        self, scope: InstanceScope, bound: "Mapping[str, tuple[UseFinder, Expression] | None]"
    ) -> None:
        """`bound` has the names that loops give, each with the collection that it is from."""
        self._scope = scope
        self._bound = bound

    def uses(
        self, expression: Expression, keys: Keys, direct: bool = True
    ) -> Iterator[UsedReference]:
        node, keys = narrowed(expression, keys)
        match node:
            case None:
                return
            case Traversal() if node.root not in self._bound:
                yield UsedReference(node, keys, direct)
            case Traversal():
                if collection := self._bound[node.root]:
                    reader, source = collection
                    yield from reader.uses(source, (None, *step_keys(node.steps), *keys), False)
            case RelativeTraversal():
                yield from self.uses(node.source, (*step_keys(node.steps), *keys), direct)
            case Subscript():
                yield from self._element(node.source, node.key, keys, direct)
            case Splat():
                inside = (*(keys[:1] or (None,)), *_splat_keys(node.each, keys[1:]))
                yield from self.uses(node.source, inside, False)
                yield from self.uses(node.each, (), False)
            case Conditional():
                yield from self._branches(node, keys)
            case For():
                yield from self._loop(node, keys)
            case Call():
                yield from self._call(node, keys, direct)
            case Group():
                yield from self.uses(node.inner, keys, direct)
            case JsonString():
                yield from self.uses(as_template(node), keys, direct)
            case _:
                whole = entries(node) is not None
                for child in children(node):
                    kept = direct and (whole or isinstance(node, Template))
                    yield from self.uses(child, keys[1:] if whole else (), kept)

    def _element(
        self, source: Expression, key: Expression, keys: Keys, direct: bool
    ) -> Iterator[UsedReference]:
        taken = _as_key(self._value(key))
        yield from self.uses(source, (taken, *keys), direct and taken is not None)
        yield from self.uses(key, (), False)

    def _branches(self, node: Conditional, keys: Keys) -> Iterator[UsedReference]:
        taken = self._value(node.condition)
        if taken is not False:
            yield from self.uses(node.if_true, keys, False)
        if taken is not True:
            yield from self.uses(node.if_false, keys, False)
        yield from self.uses(node.condition, (), False)

    def _loop(self, node: For, keys: Keys) -> Iterator[UsedReference]:
        bound = {**self._bound, node.value_name: (self, node.collection)}
        if node.key_name:
            bound[node.key_name] = None
        inner = UseFinder(self._scope, bound)
        yield from inner.uses(node.value, () if node.grouped else keys[1:], False)
        for other in filter(None, (node.key, node.condition)):
            yield from inner.uses(other, (), False)
        yield from self.uses(node.collection, MEMBERSHIP, False)

    def _call(self, node: Call, keys: Keys, direct: bool) -> Iterator[UsedReference]:
        name, arguments = node.name.removeprefix("core::"), node.arguments
        yield UsedReference(node, (), direct)
        if node.expand_last:
            keys, direct = (), False
        elif name == "length" and arguments and isinstance(arguments[0], Traversal):
            counted = isinstance(self._value(arguments[0]), Collection)
            yield from self.uses(arguments[0], MEMBERSHIP if counted else (), False)
            return
        elif name in ("element", "lookup") and len(arguments) > 1:
            yield from self._looked_up(name, arguments, keys)
            return
        for argument in arguments:
            inside = keys if name in _PASSING else ()
            yield from self.uses(argument, inside, direct and name in _FAITHFUL and not keys)

    def _looked_up(
        self, name: str, arguments: tuple[Expression, ...], keys: Keys
    ) -> Iterator[UsedReference]:
        source, key, *defaults = arguments
        taken = _as_key(self._value(key))
        if name == "element":
            items = self._value(source)
            size = len(items.items) if isinstance(items, SequenceValue) else 0
            taken = taken % size if size and isinstance(taken, int) else None
        yield from self.uses(source, (taken, *keys), False)
        yield from self.uses(key, (), False)
        for default in defaults:
            yield from self.uses(default, keys, False)

    def _value(self, expression: Expression) -> Value | None:
        if self._bound and any(each.root in self._bound for each in free_traversals(expression)):
            return None
        try:
            return evaluate(expression, self._scope)
        except DiagnosticError:
            return None


def _splat_keys(each: Expression, keys: Keys) -> Keys:
    if isinstance(each, SplatItem):
        return keys
    if isinstance(each, RelativeTraversal) and isinstance(each.source, SplatItem):
        return (*step_keys(each.steps), *keys)
    return ()
