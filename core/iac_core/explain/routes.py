"""Leads from a value to those that it is made of, through locals, variables and modules."""

from collections.abc import Collection, Iterator
from functools import cache
from typing import TypeAlias

from msgspec import Struct

from iac_core.addresses.references import ReferenceKind
from iac_core.addresses.resources import InstanceAddress, Key, ObjectAddress, ResourceName
from iac_core.diagnostics import DiagnosticError, Range
from iac_core.evaluation.scope import InstanceScope
from iac_core.explain.before_after import BeforeAfter, ScopePair
from iac_core.explain.definitions import Definition, DefinitionIndex
from iac_core.explain.uses import UsedReference, UseFinder, narrowed, step_keys
from iac_core.hcl.eval.evaluate import evaluate
from iac_core.hcl.nodes import Call, Expression
from iac_core.plans.value_keys import MEMBERSHIP, Keys, keys_text, part
from iac_core.values.model import UNKNOWN, Value


class ValuePart(Struct, frozen=True):
    """Names a part of a definition's value, in one instance of its module or resource."""

    definition: Definition
    owner: ScopePair
    keys: Keys = ()

    @property
    def label(self) -> str:
        return keys_text(self.owner.now.scope.address.prefix + self.definition.name, self.keys)

    @property
    def expressions(self) -> list[tuple[Expression, Keys, frozenset[str]]]:
        return written_for(self.definition, self.keys)

    @property
    def range(self) -> Range:
        for expression, keys, _ in self.expressions:
            return (narrowed(expression, keys)[0] or expression).range
        return self.definition.range


def written_for(
    definition: Definition, keys: Keys
) -> list[tuple[Expression, Keys, frozenset[str]]]:
    """Returns the expressions that set the part, each with its keys and iterators."""
    if expression := definition.expression:
        return [(expression, keys, definition.written[0][2])]
    names = tuple(key for key in keys if isinstance(key, str))
    return [
        (expression, (), bound)
        for path, expression, bound in definition.written
        if path[: len(names)] == names[: len(path)]
    ]


class Instances(Struct, frozen=True):
    """Represents a resource or a module call, which many may use in the same way."""

    module: ScopePair
    name: ResourceName | str
    keys: Keys


class ObjectPart(Struct, frozen=True):
    address: ObjectAddress
    keys: Keys


Target: TypeAlias = ValuePart | Instances | ObjectPart | Call
Hops: TypeAlias = dict[Target, bool]
"""Each hop says whether its part goes into the value as it is."""


class Routes:
    def __init__(self, before_after: BeforeAfter, definitions: DefinitionIndex) -> None:
        self._before_after = before_after
        self._definitions = definitions
        self.onward = cache(self._onward)
        self._whole = cache(self._evaluated)

    def values(self, source: ValuePart) -> tuple[Value | None, Value | None]:
        """Evaluates a source before and after the plan. Nested blocks count as unknown."""
        before, after = self._whole(source.definition, source.owner)
        return part(before, source.keys), part(after, source.keys)

    def named(self, module: ScopePair, name: str, keys: Keys = ()) -> ValuePart | None:
        definition = self._definitions.named(module.now.scope.module.path, name)
        return ValuePart(definition, module, keys) if definition else None

    def _spot(self, definition: Definition, owner: ScopePair) -> ScopePair:
        return (self._before_after.caller(owner) if definition.in_caller else None) or owner

    def _evaluated(
        self, definition: Definition, owner: ScopePair
    ) -> tuple[Value | None, Value | None]:
        if definition.value is not None:
            return definition.value, definition.value
        spot, expression = self._spot(definition, owner), definition.expression
        if expression is None:
            return None, UNKNOWN
        return _value(expression, spot.then) if spot.then else None, _value(expression, spot.now)

    def _onward(self, target: ValuePart | Instances) -> Hops:
        if isinstance(target, Instances):
            return dict.fromkeys(self._members(target), True)
        hops: Hops = {}
        spot = self._spot(target.definition, target.owner)
        for expression, keys, bound in target.expressions:
            plain = expression is target.definition.expression
            for use in UseFinder(spot.now, dict.fromkeys(bound)).uses(expression, keys, plain):
                if found := self._resolved(use, target.definition, spot):
                    hops[found] = use.direct or hops.get(found, False)
        return hops

    def _resolved(self, use: UsedReference, user: Definition, spot: ScopePair) -> Target | None:
        if isinstance(use.node, Call):
            return use.node
        scope = spot.now.scope
        named, module = scope.reference(use.node), self._before_after.module(scope.address)
        keys = (*step_keys(use.node.steps[named.used :]), *use.keys)
        if module is None:
            return None
        if named.kind in (ReferenceKind.LOCAL, ReferenceKind.VARIABLE):
            return self.named(module, f"{named.kind.value}.{named.name}", keys)
        if named.kind is ReferenceKind.EACH and named.name == "value":
            each, key = self._definitions.each_of(user), spot.now.key
            return ValuePart(each, module, (key, *keys)) if each and isinstance(key, str) else None
        if named.kind is ReferenceKind.MODULE or named.resource:
            return Instances(module, named.resource or named.name, keys)
        return None

    def _members(self, group: Instances) -> Iterator[Target]:
        scope, name = group.module.now.scope, group.name
        if isinstance(name, ResourceName):
            instances = filter(None, (group.module.now, group.module.then))
            chosen = (
                _choices(instance.scope.objects(name) or (), group.keys) for instance in instances
            )
            for key, keys in (choice for choices in chosen for choice in choices):
                yield ObjectPart(ObjectAddress(InstanceAddress(scope.address, name, key)), keys)
            return
        children = scope.children.get(name, {})
        each = self._definitions.repetition(scope.module.path, f"module.{name}")
        if each and (None in children or not group.keys or group.keys[0] is None):
            yield ValuePart(each, group.module, MEMBERSHIP if None not in children else ())
        for key, keys in _choices(children, group.keys):
            child = self._before_after.module(children[key].address)
            for output, rest in _choices(children[key].module.module.outputs, keys):
                if child and (source := self.named(child, f"output.{output}", rest)):
                    yield source


def _value(expression: Expression, instance: InstanceScope) -> Value | None:
    try:
        return evaluate(expression, instance)
    except DiagnosticError:
        return None


def _choices(members: Collection[Key], keys: Keys) -> list[tuple[Key, Keys]]:
    """Returns the members that the keys may lead into, each with the keys that are left."""
    if None in members:
        return [(None, keys[1:] if keys[:1] == (None,) else keys)]
    if keys and keys[0] is not None:
        return [(keys[0], keys[1:])] if keys[0] in members else []
    return [(key, keys[1:]) for key in members]
