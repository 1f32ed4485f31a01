"""Orders deletes by the dependencies that the state stores, since their blocks may be gone."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TypeAlias

from msgspec import Struct

from iac_core.addresses.resources import InstanceAddress, ModuleAddress, ModulePath, ObjectAddress
from iac_core.applying.rules import Rule, check_order, impose, impose_where_possible
from iac_core.applying.steps import Step, Steps, Task
from iac_core.applying.transitive_reduction import DirectDependencies
from iac_core.evaluation.graph import Graph
from iac_core.events import Operation
from iac_core.state.model import State

_REMEDY = "Apply the change in parts, with -target, or let all of them use create_before_destroy."
_Group: TypeAlias = tuple[str, ModuleAddress | None]
"""A group is one block's objects, in one instance of its module or, with None, in all."""


class _Members(Struct):
    builds: list[int] = []
    early_deletes: list[int] = []
    late_deletes: list[int] = []
    """These have `create_before_destroy`, so they wait for what would otherwise wait for them."""

    def add(self, position: int, step: Step, *, late: bool) -> None:
        deletes = self.late_deletes if late else self.early_deletes
        (deletes if step.operation is Operation.DELETE else self.builds).append(position)


def order_deletions(steps: Steps, graph: Graph, prior: State, *, droppable: bool) -> None:
    """Orders deletes. With `droppable`, an edge between providers gives way to avoid a cycle."""
    if not any(step.operation is Operation.DELETE for step in steps.all):
        return
    rules = [rule for rule in _rules(steps.all, graph, prior) if rule.first and rule.then]
    doubtful = [rule for rule in rules if droppable and rule.droppable]
    for rule in rules:
        if not (droppable and rule.droppable):
            impose(steps, rule)
    if not impose_where_possible(steps, doubtful):
        check_order(steps, _REMEDY)
    if optional := list(_deposed_rules(steps.all, prior)):
        impose_where_possible(steps, optional)


def _deposed_rules(steps: Sequence[Step], prior: State) -> Iterator[Rule]:
    """A deposed object may still use what its replacement no longer does, so it goes first."""
    deletes: dict[_Group, list[int]] = defaultdict(list)
    paths: dict[str, ModulePath] = {}
    deposed: list[tuple[int, ObjectAddress]] = []
    for position, step in enumerate(steps):
        if step.task is Task.OPERATE and step.operation is Operation.DELETE and step.change:
            address = step.change.address
            paths[step.node.label] = address.instance.module.path
            for module in (None, address.instance.module):
                deletes[step.node.label, module].append(position)
            if address.deposed:
                deposed.append((position, address))
    users: dict[_Group, list[int]] = defaultdict(list)
    for position, address in deposed:
        if current := prior.objects.get(ObjectAddress(address.instance)):
            for block in prior.objects[address].dependencies:
                if block in paths and block not in current.dependencies:
                    users[_group(block, paths[block], address.instance.module)].append(position)
    return (Rule(first, deletes[group]) for group, first in users.items() if group in deletes)


def _rules(steps: Sequence[Step], graph: Graph, prior: State) -> Iterator[Rule]:
    operating = [
        (position, step, step.change)
        for position, step in enumerate(steps)
        if step.task is Task.OPERATE and step.change and step.operation is not Operation.FORGET
    ]
    paths = {step.node.label: change.address.instance.module.path for _, step, change in operating}
    providers = {step.node.label: change.provider for _, step, change in operating}
    instances: dict[InstanceAddress, _Members] = defaultdict(_Members)
    groups: dict[_Group, _Members] = defaultdict(_Members)
    dependents: dict[tuple[_Group, str], _Members] = defaultdict(_Members)
    direct = DirectDependencies(
        (step, _dependencies(step, change.address, graph, prior)) for _, step, change in operating
    )
    for position, step, change in operating:
        instance, late = change.address.instance, is_late(step, prior)
        instances[instance].add(position, step, late=late)
        for module in (None, instance.module):
            groups[step.node.label, module].add(position, step, late=late)
        for dependency in direct.of(step):
            group = _group(dependency, paths[dependency], instance.module)
            foreign = step.node.label if providers[dependency] != change.provider else ""
            dependents[group, foreign].add(position, step, late=late)
    for own in instances.values():
        yield Rule(own.early_deletes, own.builds)
        yield Rule(own.builds, own.late_deletes)
    for (group, foreign), users in dependents.items():
        if used := groups.get(group):
            yield Rule(used.early_deletes, users.builds)
            yield Rule(users.builds, used.late_deletes)
            deletes = users.early_deletes + users.late_deletes
            yield Rule(deletes, used.early_deletes + used.late_deletes, bool(foreign))
            yield Rule(users.early_deletes, used.builds, bool(foreign))
            yield Rule(used.builds, users.late_deletes, bool(foreign))


def _group(block: str, path: ModulePath, seen_from: ModuleAddress) -> _Group:
    """A stored dependency never joins different instances of one module."""
    return block, seen_from if path == seen_from.path else None


def is_late(step: Step, prior: State) -> bool:
    """Tells whether the step deletes an object that has `create_before_destroy`."""
    if step.operation is not Operation.DELETE or step.address is None:
        return False
    return bool(step.address.deposed) or prior.objects[step.address].create_before_destroy


def _dependencies(step: Step, address: ObjectAddress, graph: Graph, prior: State) -> Sequence[str]:
    """Returns the current object's dependencies, since a deposed one's may be out of date."""
    stored = prior.objects.get(ObjectAddress(address.instance)) or prior.objects.get(address)
    return stored.dependencies if stored else graph.dependencies(step.node)
