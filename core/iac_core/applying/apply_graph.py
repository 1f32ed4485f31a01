"""Turns a plan into steps, ordered by the references in the configuration."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from iac_core.addresses.resources import ConfigAddress, Key, ModuleAddress, ObjectAddress
from iac_core.applying.action_order import add_invocations, inputs_of
from iac_core.applying.destroy_first import destroy_first
from iac_core.applying.destroy_order import order_deletions
from iac_core.applying.pruning import deferred_nodes, needed_nodes
from iac_core.applying.steps import Step, Steps, Task
from iac_core.evaluation.conditions import conditions_of
from iac_core.evaluation.graph import (
    Graph,
    Node,
    OrphanNode,
    ResourceNode,
    is_action,
    is_ephemeral,
)
from iac_core.events import Operation
from iac_core.plans.model import Action, Change, Plan, PlanMode
from iac_core.state.model import State

_BUILDS = {
    Action.CREATE: Operation.CREATE,
    Action.DELETE_THEN_CREATE: Operation.CREATE,
    Action.CREATE_THEN_DELETE: Operation.CREATE,
    # The new object takes the old one's place in the state, so a failure forgets nothing.
    Action.FORGET_THEN_CREATE: Operation.CREATE,
    Action.UPDATE: Operation.UPDATE,
    Action.READ: Operation.READ,
}


class Schedule(Struct, frozen=True):
    steps: list[Step]
    expansions: dict[ResourceNode, list[int]]
    """These resources' instances count as worked out once the listed steps are done."""


def build_steps(graph: Graph, plan: Plan, prior: State, *, everything: bool = False) -> Schedule:
    """Raises if they cannot be put in order. `everything` evaluates even what nothing needs."""
    builder = _Builder(graph, plan)
    builder.add_builds(everything=everything)
    _spread_create_before_destroy(builder.steps.all)
    builder.add_removals()
    builder.put_checks_last()
    order_deletions(
        builder.steps, graph, prior, droppable=plan.options.mode is not PlanMode.DESTROY
    )
    destroy_first(builder.steps, prior)
    builder.add_invocations()
    return Schedule(builder.steps.all, builder.expansions)


def _spread_create_before_destroy(steps: Sequence[Step]) -> None:
    """Spreads `create_before_destroy` to dependencies, as OpenTofu does, within this apply."""
    for step in reversed(steps):
        if step.creates_first:
            for awaited in step.waits:
                steps[awaited].creates_first = True


def _is_in_check(node: Node) -> bool:
    return isinstance(node, ResourceNode) and bool(node.block.check)


class _Builder:
    def __init__(self, graph: Graph, plan: Plan) -> None:
        self._graph = graph
        self._plan = plan
        self.steps = Steps()
        self.expansions: dict[ResourceNode, list[int]] = {}
        self._builds: dict[Node, dict[ModuleAddress, list[Change]]] = defaultdict(dict)
        self._removals: list[Change] = []
        self._deferred, staying = deferred_nodes(graph, plan), plan.deferred_destroys
        for change in plan.changes:
            instance = change.address.instance
            node = graph.resources.get(instance.config)
            confirms = change.action is Action.NO_OP and node and conditions_of(node)
            if confirms and (node in self._deferred or change.address in staying):
                continue
            if node and (change.action in _BUILDS or confirms):
                self._builds[node].setdefault(instance.module, []).append(change)
            removes = change.action.destroys or change.action is Action.FORGET
            if removes and change.address not in staying:
                self._removals.append(change)
        self._ready: dict[Node, list[int]] = {}
        self._done: dict[Node, list[int]] = {}
        self._done_in: dict[tuple[Node, ModuleAddress], list[int]] = {}
        self._by_key: dict[tuple[Node, Key], dict[ModuleAddress, int]] = defaultdict(dict)
        self._deposed: dict[ObjectAddress, ObjectAddress] = {}

    def _provider(self, change: Change) -> Node:
        return self._graph.providers[replace(change.provider, key=None)]

    def add_builds(self, *, everything: bool) -> None:
        deletes = (change for change in self._removals if change.action is not Action.FORGET)
        deleting = set(map(self._provider, deletes))
        invoking = {
            node for each in self._plan.invocations for node in inputs_of(self._graph, each)
        }
        needed = needed_nodes(
            self._graph,
            self._plan,
            self._builds,
            deleting,
            invoking,
            self._deferred,
            everything=everything,
        )
        for node in self._graph.nodes:
            if node not in needed.awaited or isinstance(node, OrphanNode):
                continue
            waits = self._waits(node, None)
            if isinstance(node, ResourceNode) and not is_ephemeral(node):
                self._add_resource(node, waits)
                if node in needed.expanded and not is_action(node):
                    self.expansions[node] = self._ready[node]
            elif node in needed.evaluated:
                self._done[node] = [self.steps.add(Step(Task.EVALUATE, node, waits))]
            else:
                self._done[node] = self.steps.join(node, waits)

    def _add_resource(self, node: ResourceNode, waits: list[int]) -> None:
        self._ready[node] = self.steps.join(node, waits)
        own = [
            step
            for module, changes in self._builds.get(node, {}).items()
            for step in self._add_instances(node, module, changes)
        ]
        others = self._ready[node] if node.module.path or not own else []
        self._done[node] = self.steps.join(node, [*own, *others])

    def _add_instances(
        self, node: ResourceNode, module: ModuleAddress, changes: Sequence[Change]
    ) -> list[int]:
        waits = self.steps.join(node, self._waits(node, module))
        added: list[int] = []
        leading: list[int] = []
        for change in sorted(changes, key=lambda c: c.address.instance.key not in node.leaders):
            leads = change.address.instance.key in node.leaders
            operation = _BUILDS.get(change.action)
            task = Task.OPERATE if operation else Task.CONFIRM
            step = Step(
                task, node, waits + ([] if leads else leading), change, operation, change.address
            )
            step.creates_first = bool(node.block.create_before_destroy)
            if change.action is Action.CREATE_THEN_DELETE:
                step.creates_first = True
                step.deposes = ObjectAddress(change.address.instance, os.urandom(4).hex())
                self._deposed[change.address] = step.deposes
            added.append(self.steps.add(step))
            if leads:
                leading.append(added[-1])
            self._by_key[node, change.address.instance.key][module] = added[-1]
        done = self._done_in[node, module] = self.steps.join(node, added)
        return done

    def _waits(self, node: Node, module: ModuleAddress | None) -> list[int]:
        """Returns the steps that a node waits for, in one module instance or, with None, in all."""
        waits: list[int] = []
        for need in node.needs:
            picked = self._picked(need, node.picks.get(need, ()), module)
            if picked:
                waits += picked
            elif module is not None and need in self._ready:
                waits += [*self._done_in.get((need, module), ()), *self._ready[need]]
            else:
                waits += self._done.get(need, ())
        return waits

    def _picked(self, need: Node, keys: Iterable[Key], module: ModuleAddress | None) -> list[int]:
        """Returns the steps of the instances named by constant keys, if each has one."""
        picked: list[int] = []
        for key in keys:
            steps = self._by_key.get((need, key), {})
            if not steps or (module is not None and module not in steps):
                return []
            picked += [*steps.values(), *self._ready[need]] if module is None else [steps[module]]
        return picked

    def add_removals(self) -> None:
        orphans: dict[ConfigAddress, Node] = {
            node.address: node for node in self._graph.nodes if isinstance(node, OrphanNode)
        }
        for change in self._removals:
            block = change.address.instance.config
            node = self._graph.resources.get(block) or orphans[block]
            address = self._deposed.get(change.address, change.address)
            if change.action is Action.FORGET:
                operation, waits = Operation.FORGET, []
            else:
                operation, waits = Operation.DELETE, list(self._done[self._provider(change)])
            self.steps.add(Step(Task.OPERATE, node, waits, change, operation, address))

    def add_invocations(self) -> None:
        add_invocations(self.steps, self._graph, self._plan.invocations, self._done)

    def put_checks_last(self) -> None:
        """Reads a check's data source only once the rest has been created or updated.

        It cannot wait for deletes, since one with `create_before_destroy` waits for it.
        """
        steps = self.steps.all
        reads = [s for s in steps if s.operation is Operation.READ and _is_in_check(s.node)]
        if not reads:
            return
        late = self._graph.descendants(step.node for step in reads)
        builds = (Operation.CREATE, Operation.UPDATE)
        earlier = [i for i, s in enumerate(steps) if s.operation in builds and s.node not in late]
        rest = self.steps.join(reads[0].node, earlier)
        for step in reads:
            step.waits += rest
