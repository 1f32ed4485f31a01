"""Finds `relevant_attributes`: the parts of resources that a plan's changes are made from."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from iac_core.addresses.references import Reference, ReferenceKind
from iac_core.addresses.resources import ROOT, InstanceAddress, ModuleAddress, ResourceName
from iac_core.config.tree import Configuration
from iac_core.graphs import reachable
from iac_core.hcl.analysis import free_traversals
from iac_core.hcl.nodes import Expression, path_of
from iac_core.plans.json.expressions import references
from iac_core.plans.json.shapes import Json, Schemas, resource_schema
from iac_core.plans.model import Action, Plan
from iac_core.schema.references import expressions
from iac_core.values.json_codec import to_plain
from iac_core.values.model import Null
from iac_core.values.paths import Path, step_key


class _Read(Struct, frozen=True):
    """Represents an expression in one instance of its module."""

    module: ModuleAddress
    expression: Expression
    iterators: frozenset[str] = frozenset()
    repetition: Expression | None = None
    """`count` and `each` come from this expression."""

    def references(self) -> Iterator[Reference]:
        free = free_traversals(self.expression)
        return references(each for each in free if each.root not in self.iterators)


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
        for named in read.references()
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
    kept = (c.address.instance.module for c in plan.changes if not isinstance(c.after, Null))
    for at in reachable(kept, lambda at: [at.parent] if at.steps else []) - {ROOT}:
        for block in configuration.modules[at.path].module.outputs.values():
            yield _Read(at, block.expression)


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
        for named in read.references():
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
