"""Finds `relevant_attributes`: the parts of resources that a plan's changes are made from."""

from collections.abc import Iterable, Iterator, Set
from functools import cached_property

from msgspec import Struct

from iac_core.addresses.references import Reference, ReferenceKind, references
from iac_core.addresses.resources import ROOT, InstanceAddress, ModuleAddress, ResourceName
from iac_core.config.tree import Configuration, ModuleNode
from iac_core.diagnostics import DiagnosticError
from iac_core.graphs import reachable
from iac_core.hcl.analysis import free_traversals
from iac_core.hcl.eval.evaluate import constant
from iac_core.hcl.nodes import Expression, path_of
from iac_core.plans.json.shapes import Json, Schemas, resource_schema
from iac_core.plans.model import Action, Plan, PlanMode
from iac_core.schema.references import expressions
from iac_core.values.json_codec import to_plain
from iac_core.values.model import Null
from iac_core.values.paths import Path, step_key


class _Read(Struct, frozen=True, dict=True):
    """Represents an expression in one instance of its module."""

    module: ModuleAddress
    expression: Expression
    iterators: frozenset[str] = frozenset()
    repetition: Expression | None = None
    """`count` and `each` come from this expression."""

    @cached_property
    def references(self) -> list[Reference]:
        free = free_traversals(self.expression)
        return [*references(each for each in free if each.root not in self.iterators)]


def relevant_attributes(plan: Plan, configuration: Configuration, schemas: Schemas) -> list[Json]:
    if plan.errored:
        return []
    tracer = _Tracer(configuration, schemas)
    changed = (c.address.instance for c in plan.changes if c.action is not Action.NO_OP)
    blocks = {(instance.module, instance.resource) for instance in changed}
    starts = [read for module, name in blocks for read in tracer.arguments(module, name, ())]
    starts += _changing_outputs(plan, configuration)
    found = {
        (str(InstanceAddress(read.module, named.resource, named.key)), _path(named))
        for read in reachable(starts, tracer.sources)
        for named in read.references
        if named.resource
    }
    return [
        {"resource": address, "attribute": [to_plain(step_key(step)) for step in path]}
        for address, path in sorted(found, key=str)
    ]


def _changing_outputs(plan: Plan, configuration: Configuration) -> Iterator[_Read]:
    """Yields the outputs that change. OpenTofu takes every output of a child module to be new."""
    blocks = configuration.root.module.outputs
    for output in plan.outputs:
        if output.action is not Action.NO_OP and output.name in blocks:
            yield _Read(ROOT, blocks[output.name].expression)
    for at in _module_instances(plan, configuration) - {ROOT}:
        for block in configuration.modules[at.path].module.outputs.values():
            yield _Read(at, block.expression)


def _module_instances(plan: Plan, configuration: Configuration) -> Set[ModuleAddress]:
    """Finds instances by their objects, or else by their calls, since a plan does not list them."""
    kept = [c.address.instance.module for c in plan.changes if not isinstance(c.after, Null)]
    with_objects = reachable(kept, lambda at: [at.parent] if at.steps else [])
    options = plan.options
    if options.mode is not PlanMode.NORMAL or options.targets or options.excludes:
        return with_objects
    called = {(at.parent, at.path) for at in with_objects if at.steps}

    def without_objects(at: ModuleAddress) -> Iterator[ModuleAddress]:
        for name, node in configuration.modules[at.path].children.items():
            if (at, node.path) not in called and _has_instance(node):
                yield at.child(name, None)

    return reachable({ROOT, *with_objects}, without_objects)


def _has_instance(node: ModuleNode) -> bool:
    """Tells whether a call that has no objects in the plan has an instance all the same."""
    if node.call is None or node.call.repetition is None:
        return True
    try:
        return bool(to_plain(constant(node.call.repetition.expression)))
    except DiagnosticError:
        # Had a module with resources any instance, it would most likely have objects.
        return not any(each.module.resources for each in reachable([node], _children))


def _children(node: ModuleNode) -> Iterable[ModuleNode]:
    return node.children.values()


def _path(named: Reference) -> Path:
    return path_of(named.traversal.steps[named.used + (named.key is not None) :])


class _Tracer(Struct, frozen=True):
    configuration: Configuration
    schemas: Schemas

    def arguments(self, at: ModuleAddress, name: ResourceName, path: Path) -> Iterator[_Read]:
        """Yields the arguments of a resource that bear on the path."""
        node = self.configuration.modules.get(at.path)
        if node is None or (block := node.module.resources.get(name)) is None:
            return
        schema = resource_schema(self.schemas, node.provider_source(block.provider.name), name)
        names = tuple(step for step in path if isinstance(step, str))
        repetition = block.repetition.expression if block.repetition else None
        for place, expression, iterators in expressions(block.body, schema.block):
            if place[: len(names)] == names[: len(place)]:
                yield _Read(at, expression, iterators, repetition)

    def sources(self, read: _Read) -> Iterator[_Read]:
        for named in read.references:
            yield from self._behind(read, named)

    def _behind(self, read: _Read, named: Reference) -> Iterable[_Read]:
        at, node = read.module, self.configuration.modules[read.module.path]
        if named.resource:
            return self.arguments(at, named.resource, _path(named))
        # A dynamic block that makes no blocks may name what is not declared.
        if named.kind is ReferenceKind.LOCAL and named.name in node.module.locals:
            return [_Read(at, node.module.locals[named.name].expression)]
        if named.kind is ReferenceKind.VARIABLE and node.call and named.name in node.call.arguments:
            return [_Read(at.parent, node.call.arguments[named.name].expression)]
        if named.kind is ReferenceKind.MODULE and named.name in node.children:
            child, outputs = (
                at.child(named.name, named.key),
                node.children[named.name].module.outputs,
            )
            return [
                _Read(child, o.expression) for n, o in outputs.items() if named.output in ("", n)
            ]
        if named.kind in (ReferenceKind.COUNT, ReferenceKind.EACH) and read.repetition:
            return [_Read(at, read.repetition)]
        return ()
