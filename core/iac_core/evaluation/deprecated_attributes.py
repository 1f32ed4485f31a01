"""Finds the reads of resource types, attributes and blocks that a provider has deprecated."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import TypeAlias

from msgspec import Struct

from iac_core.addresses.references import ReferenceKind, reference
from iac_core.diagnostics import Code, Diagnostic, DiagnosticError, Range, Severity
from iac_core.evaluation.graph import Names, ResourceNode
from iac_core.hcl.analysis import parts_of
from iac_core.hcl.nodes import (
    AttributeStep,
    Call,
    Expression,
    For,
    Group,
    JsonString,
    RelativeTraversal,
    Splat,
    SplatItem,
    Step,
    Subscript,
    Traversal,
    TupleConstructor,
)
from iac_core.schema.model import Attribute, BlockSchema

_PASSING = frozenset({"element", "flatten", "one", "tolist", "toset", "try", "values"})
"""These functions give the objects of their first argument."""
_MOST_LOCALS = 20


class _Objects(Struct, frozen=True):
    """An expression gives an object of this schema, or a collection of them."""

    type: str
    schema: BlockSchema


_Bound: TypeAlias = Mapping[str | None, _Objects | None]
"""The names that loops bind. The item of a splat has no name, and stands under ""."""


@lru_cache(maxsize=1 << 12)
def _deprecated_names(schema: BlockSchema) -> frozenset[str]:
    own = {name for name, attribute in schema.attributes.items() if attribute.deprecated}
    own.update(name for name, nested in schema.blocks.items() if nested.schema.deprecated)
    return frozenset(own.union(*(_deprecated_names(c.schema) for c in schema.children.values())))


class DeprecatedReads:
    """Follows one module's resources through locals, loops, splats and keys."""

    def __init__(self, names: Names) -> None:
        self._names = names
        schemas = {name.type: node.schema.block for name, node in names.resources.items()}
        words = {word for schema in schemas.values() for word in _deprecated_names(schema)}
        words.update(type for type, schema in schemas.items() if schema.deprecated)
        self._mention = re.compile("|".join(map(re.escape, words))) if words else None
        self._locals: dict[str, _Objects | None] = {}
        self._depth = 0

    def warnings(self, expression: Expression, owner: ResourceNode | None) -> list[Diagnostic]:
        """`owner` is the resource that `self` stands for, if any."""
        found: list[Diagnostic] = []
        if self._mention and self._mention.search(expression.range.text):
            self._follow(expression, {"self": _objects_of(owner) if owner else None}, found)
        return found

    def _follow(self, node: Expression, bound: _Bound, found: list[Diagnostic]) -> _Objects | None:
        match node:
            case Traversal():
                return self._traversal(node, bound, found)
            case RelativeTraversal():
                return _step(self._follow(node.source, bound, found), node.steps, found)
            case Splat():
                item = self._follow(node.source, bound, found)
                return self._follow(node.each, {**bound, "": item}, found)
            case SplatItem():
                return bound.get("")
            case For():
                element = self._follow(node.collection, bound, found)
                inner = {**bound, node.key_name: None, node.value_name: element}
                for part in filter(None, (node.key, node.condition)):
                    self._follow(part, inner, found)
                return self._follow(node.value, inner, found)
        parts = [self._follow(part, bound, found) for part in parts_of(node)]
        passes = isinstance(node, Group | JsonString | Subscript | TupleConstructor) or (
            isinstance(node, Call) and node.name in _PASSING
        )
        return parts[0] if passes and parts else None

    def _traversal(
        self, node: Traversal, bound: _Bound, found: list[Diagnostic]
    ) -> _Objects | None:
        if node.root in bound:
            return _step(bound[node.root], node.steps, found)
        try:
            named = reference(node)
        except DiagnosticError:
            # Linking reports it.
            return None
        objects = None
        if named.kind is ReferenceKind.LOCAL:
            objects = self._local(named.name)
        elif named.resource and (resource := self._names.resources.get(named.resource)):
            objects = _objects_of(resource)
            if objects.schema.deprecated:
                found.append(_warning("resource type", objects.type, objects.schema, node.range))
        return _step(objects, node.steps[named.used :], found)

    def _local(self, name: str) -> _Objects | None:
        local = self._names.module.module.locals.get(name)
        if local and name not in self._locals and self._depth < _MOST_LOCALS:
            # Noting it first ends a cycle.
            self._locals[name] = None
            self._depth += 1
            self._locals[name] = self._follow(local.expression, {}, [])
            self._depth -= 1
        return self._locals.get(name)


def _objects_of(node: ResourceNode) -> _Objects:
    return _Objects(node.address.resource.type, node.schema.block)


def _step(
    objects: _Objects | None, steps: Iterable[Step], found: list[Diagnostic]
) -> _Objects | None:
    for step in steps:
        if objects is None or not isinstance(step, AttributeStep):
            continue
        attribute, nested = (
            objects.schema.attributes.get(step.name),
            objects.schema.children.get(step.name),
        )
        part = attribute or (nested and nested.schema)
        if part and part.deprecated:
            subject = f'"{step.name}" of {objects.type}'
            found.append(_warning("attribute" if attribute else "block", subject, part, step.range))
        objects = _Objects(objects.type, nested.schema) if nested else None
    return objects


def _warning(noun: str, subject: str, part: Attribute | BlockSchema, range: Range) -> Diagnostic:
    detail = f"The provider has deprecated {subject}. {part.deprecation}".rstrip()
    return Diagnostic(Severity.WARNING, f"Deprecated {noun}", detail, range, code=Code.DEPRECATED)
