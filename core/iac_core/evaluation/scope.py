"""Holds the values of one instance of a module, as its expressions see them."""

from collections.abc import Callable
from typing import TypeAlias

from msgspec import Struct, field

from iac_core.addresses.references import Reference, ReferenceKind, reference
from iac_core.addresses.resources import Key, Mode, ModuleAddress, ResourceName
from iac_core.config.blocks import Repetition
from iac_core.config.tree import ModuleNode
from iac_core.evaluation.graph import Graph, ResourceNode
from iac_core.functions.library import Library
from iac_core.hcl.eval.context import Function
from iac_core.hcl.nodes import Call, Traversal
from iac_core.values.marks import mark
from iac_core.values.model import (
    EPHEMERAL,
    NULL,
    UNKNOWN,
    ListValue,
    MapValue,
    ObjectValue,
    TupleValue,
    Unknown,
    Value,
    null,
)
from iac_core.values.types import Type, list_of, map_of

Existing: TypeAlias = Callable[[ResourceNode, ModuleAddress], dict[Key, Value] | None]
"""Gives the objects of a resource that the walk has not evaluated, or None if unknown."""


class WalkState(Struct):
    """Holds what is the same for every scope of a walk."""

    graph: Graph
    existing: Existing
    workspace: str
    cwd: str
    applying: bool = False
    references: dict[Traversal, Reference] = field(default_factory=dict)


def _nothing(traversal: Traversal) -> Reference:
    """Returns a reference to an unknown local, so the rest of its block can still be checked."""
    return Reference(ReferenceKind.LOCAL, "", None, None, "", 1, traversal)


def _kind(repetition: Repetition | None) -> str:
    return repetition.kind if repetition else ""


def _gather(kind: str, values: dict[Key, Value], missing: Value, disabled: Value) -> Value:
    """Collects instances in the shape that the configuration gives, whatever keys there are."""
    if kind == "for_each":
        return ObjectValue({key: value for key, value in values.items() if isinstance(key, str)})
    if kind == "count":
        last = max((key for key in values if isinstance(key, int)), default=-1)
        return TupleValue([values.get(index, missing) for index in range(last + 1)])
    return values.get(None, disabled if kind else missing)


def _of_one_type(instances: Value, kind: str, one: Type) -> Value:
    """As in Terraform, a module whose outputs all have exact types is a list or a map."""
    if isinstance(instances, TupleValue):
        return ListValue(list_of(one), instances.items)
    if isinstance(instances, ObjectValue) and kind == "for_each":
        return MapValue(map_of(one), instances.items)
    return instances


class Scope:
    def __init__(
        self,
        walk: WalkState,
        module: ModuleNode,
        address: ModuleAddress,
        library: Library,
        caller: "InstanceScope | None" = None,
    ) -> None:
        self.walk = walk
        self.module = module
        self.address = address
        self.library = library
        self.caller = caller
        """The arguments of this instance's module call are evaluated in the caller."""
        self.variables: dict[str, Value] = {}
        self.locals: dict[str, Value] = {}
        self.outputs: dict[str, Value] = {}
        self.ephemeral_outputs: dict[str, Value] = {}
        """A tested root's ephemeral outputs are kept apart, so that no plan or state gets them."""
        self.children: dict[str, dict[Key, Scope]] = {}
        """`children` has no entry for a call whose instances are unknown."""
        self._objects: dict[ResourceName, dict[Key, Value] | None] = {}
        self._wholes: dict[ResourceName | str, Value] = {}

    def start_resource(self, name: ResourceName, *, known: bool = True) -> None:
        """From now on the resource has only the objects that `set_object` gives it."""
        self._objects[name] = {} if known else None
        self._wholes.pop(name, None)

    def set_object(self, name: ResourceName, key: Key, value: Value) -> None:
        objects = self.objects(name)
        if objects is not None:
            objects[key] = value
            self._wholes.pop(name, None)

    def function(self, call: Call) -> Function:
        return self.library.lookup(call)

    def resolve(self, traversal: Traversal) -> tuple[Value, int]:
        return self.value_of(self.reference(traversal))

    def reference(self, traversal: Traversal) -> Reference:
        references = self.walk.references
        found = references.get(traversal)
        if found is None:
            is_refused = traversal in self.walk.graph.refused
            found = references[traversal] = (_nothing if is_refused else reference)(traversal)
        return found

    def value_of(self, named: Reference) -> tuple[Value, int]:
        """Looks up a reference. What has failed is unknown, so one mistake gives one message."""
        kind = named.kind
        if kind is ReferenceKind.VARIABLE:
            return self.variables.get(named.name, UNKNOWN), 1
        if kind is ReferenceKind.LOCAL:
            return self.locals.get(named.name, UNKNOWN), 1
        if named.resource is not None:
            if named.key is not None:
                objects = self.objects(named.resource)
                if objects and named.key in objects:
                    return objects[named.key], named.used + 1
            return self._resource(named.resource), named.used
        if kind is ReferenceKind.MODULE:
            return self._module(named)
        return self._built_in(named.name), 1

    def _built_in(self, name: str) -> Value:
        if name == "applying":
            return mark(self.walk.applying, EPHEMERAL)
        return {
            "module": self.module.module.folder,
            "root": self.walk.graph.configuration.root.module.folder,
            "cwd": self.walk.cwd,
            "workspace": self.walk.workspace,
        }[name]

    def _node(self, name: ResourceName) -> ResourceNode | None:
        return self.walk.graph.names[self.module.path].resources.get(name)

    def objects(self, name: ResourceName) -> dict[Key, Value] | None:
        if name not in self._objects:
            node = self._node(name)
            self._objects[name] = self.walk.existing(node, self.address) if node else None
        return self._objects[name]

    def _resource(self, name: ResourceName) -> Value:
        if name not in self._wholes:
            node, objects = self._node(name), self.objects(name)
            if node is None or objects is None:
                return mark(UNKNOWN, EPHEMERAL) if name.mode is Mode.EPHEMERAL else UNKNOWN
            type = node.schema.block.type
            kind = _kind(node.block.repetition)
            whole = _gather(kind, objects, Unknown(type) if kind else UNKNOWN, null(type))
            self._wholes[name] = mark(whole, EPHEMERAL * (name.mode is Mode.EPHEMERAL))
        return self._wholes[name]

    def _module(self, named: Reference) -> tuple[Value, int]:
        module = self.module.children[named.name]
        assert module.call is not None
        kind, children = _kind(module.call.repetition), self.children.get(named.name)
        if children is None:
            one = module.module.outputs_type
            return Unknown({"count": list_of(one), "for_each": map_of(one)}.get(kind, one)), 1
        if kind and not module.module.outputs:
            # OpenTofu knows a module's instances only by their outputs.
            children = {}
        child = children.get(named.key)
        if child and named.output in module.module.outputs:
            return child._export(named.output), 2 + (named.key is not None)
        whole = self._wholes.get(named.name)
        if whole is None:
            values: dict[Key, Value] = {key: each._exports() for key, each in children.items()}
            one = module.module.outputs_type
            if one.attributes and not one.has_dynamic:
                whole = _of_one_type(_gather(kind, values, Unknown(one), null(one)), kind, one)
            else:
                whole = _gather(kind, values, UNKNOWN, NULL)
            # A reference that waits for one output can get here before the others are in.
            outputs = len(module.module.outputs)
            if all(len(each.outputs) == outputs for each in children.values()):
                self._wholes[named.name] = whole
        return whole, 1

    def _exports(self) -> Value:
        return ObjectValue({name: self._export(name) for name in self.module.module.outputs})

    def _export(self, name: str) -> Value:
        value = self.outputs.get(name)
        return Unknown(self.module.module.outputs_type.attributes[name]) if value is None else value


class InstanceScope(Struct, frozen=True):
    """Represents a scope as seen from one instance of a block in it."""

    scope: Scope
    key: Value
    each: Value
    object: Value = UNKNOWN

    def function(self, call: Call) -> Function:
        return self.scope.library.lookup(call)

    def resolve(self, traversal: Traversal) -> tuple[Value, int]:
        named = self.scope.reference(traversal)
        kind = named.kind
        if kind is ReferenceKind.COUNT or kind is ReferenceKind.EACH:
            return (self.each if named.name == "value" else self.key), 1
        if kind is ReferenceKind.SELF:
            return self.object, 0
        return self.scope.value_of(named)

    def with_object(self, value: Value) -> "InstanceScope":
        return InstanceScope(self.scope, self.key, self.each, value)


def instance_scope(scope: Scope, key: Key, each: Value) -> InstanceScope:
    return InstanceScope(scope, UNKNOWN if key is None else key, each)
