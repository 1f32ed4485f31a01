"""Orders deletes by the dependencies that the state stores, since their blocks may be gone."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TypeAlias

from msgspec import Struct

from iac_core.addresses.resources import InstanceAddress, ModuleAddress, ModulePath, ObjectAddress
from iac_core.applying.steps import Step, Steps, Task
from iac_core.applying.transitive_reduction import DirectDependencies
from iac_core.diagnostics import DiagnosticError, error
from iac_core.evaluation.graph import Graph
from iac_core.events import Operation
from iac_core.graphs import in_order, shortest_loops
from iac_core.state.model import State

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


class _Rule(Struct, frozen=True):
    first: Sequence[int]
    then: Sequence[int]
    droppable: bool = False


def order_deletions(steps: Steps, graph: Graph, prior: State, *, droppable: bool) -> None:
    """Orders deletes. With `droppable`, an edge between providers gives way to avoid a cycle."""
    if not any(step.operation is Operation.DELETE for step in steps.all):
        return
    rules = [rule for rule in _rules(steps.all, graph, prior) if rule.first and rule.then]
    doubtful = [rule for rule in rules if droppable and rule.droppable]
    for rule in rules:
        if not (droppable and rule.droppable):
            _impose(steps, rule)
    if not _try(steps, doubtful):
        for rule in doubtful:
            _try(steps, [rule])
        if not _is_ordered(steps):
            raise _cycle(steps.all)
    optional = list(_deposed_rules(steps.all, prior))
    if optional and not _try(steps, optional):
        for rule in optional:
            _try(steps, [rule])


def _deposed_rules(steps: Sequence[Step], prior: State) -> Iterator[_Rule]:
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
    return (_Rule(first, deletes[group]) for group, first in users.items() if group in deletes)


def _rules(steps: Sequence[Step], graph: Graph, prior: State) -> Iterator[_Rule]:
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
        yield _Rule(own.early_deletes, own.builds)
        yield _Rule(own.builds, own.late_deletes)
    for (group, foreign), users in dependents.items():
        if used := groups.get(group):
            yield _Rule(used.early_deletes, users.builds)
            yield _Rule(users.builds, used.late_deletes)
            deletes = users.early_deletes + users.late_deletes
            yield _Rule(deletes, used.early_deletes + used.late_deletes, bool(foreign))
            yield _Rule(users.early_deletes, used.builds, bool(foreign))
            yield _Rule(used.builds, users.late_deletes, bool(foreign))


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


def _impose(steps: Steps, rule: _Rule) -> None:
    first = rule.first
    if len(rule.then) > 1:
        first = steps.join(steps.all[first[0]].node, first)
    for position in rule.then:
        steps.all[position].waits += first


def _try(steps: Steps, rules: Sequence[_Rule]) -> bool:
    """Imposes the rules only if they leave the steps in order."""
    before = {p: len(steps.all[p].waits) for rule in rules for p in rule.then}
    for rule in rules:
        _impose(steps, rule)
    if _is_ordered(steps):
        return True
    for position, length in before.items():
        del steps.all[position].waits[length:]
    return False


def _is_ordered(steps: Steps) -> bool:
    return in_order([step.waits for step in steps.all]) is not None


def _cycle(steps: Sequence[Step]) -> DiagnosticError:
    loop = [steps[position] for position in shortest_loops([step.waits for step in steps])[0]]
    names = [
        f"{step.operation.value} {step.address}" if step.operation else step.node.label
        for step in loop
        if step.task is not Task.JOIN
    ]
    return error(
        "Dependency cycle",
        f"Each of these operations must wait for the next: {' → '.join([*names, names[0]])}. "
        "Apply the change in parts, with -target, or let all of them use create_before_destroy.",
        next((step.node.range for step in loop if step.node.range), None),
    )
