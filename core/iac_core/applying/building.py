"""Turns a plan into steps, ordered by the references in the configuration."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from iac_core.addresses.resources import ConfigAddress, Key, Mode, ModuleAddress, ObjectAddress
from iac_core.applying.deletions import order_deletions
from iac_core.applying.steps import Step, Steps, Task
from iac_core.evaluation.conditions import conditions_of
from iac_core.evaluation.graph import (
    Graph,
    Node,
    OrphanNode,
    OutputNode,
    ResourceNode,
    ancestry,
)
from iac_core.evaluation.targeting import Selection
from iac_core.events import Operation
from iac_core.plans.model import Action, Change, Plan, PlanMode
from iac_core.state.model import State
from iac_core.values.model import is_wholly_known

_BUILDS = {
    Action.CREATE: Operation.CREATE,
    Action.DELETE_THEN_CREATE: Operation.CREATE,
    Action.CREATE_THEN_DELETE: Operation.CREATE,
    Action.UPDATE: Operation.UPDATE,
    Action.READ: Operation.READ,
}


def build_steps(graph: Graph, plan: Plan, prior: State) -> list[Step]:
    """Raises if they cannot be put in order."""
    builder = _Builder(graph, plan)
    builder.add_builds()
    builder.add_removals()
    builder.put_checks_last()
    order_deletions(
        builder.steps, graph, prior, droppable=plan.options.mode is not PlanMode.DESTROY
    )
    return builder.steps.all


def _is_ephemeral(node: Node) -> bool:
    return isinstance(node, ResourceNode) and node.address.resource.mode is Mode.EPHEMERAL


class _Builder:
    def __init__(self, graph: Graph, plan: Plan) -> None:
        self._graph = graph
        self._plan = plan
        self.steps = Steps()
        self._builds: dict[Node, dict[ModuleAddress, list[Change]]] = defaultdict(dict)
        self._removals: list[Change] = []
        for change in plan.changes:
            instance = change.address.instance
            node = graph.resources.get(instance.config)
            confirms = change.action is Action.NO_OP and node and conditions_of(node)
            if node and (change.action in _BUILDS or confirms):
                self._builds[node].setdefault(instance.module, []).append(change)
            if change.action.destroys or change.action is Action.FORGET:
                self._removals.append(change)
        self._ready: dict[Node, list[int]] = {}
        self._done: dict[Node, list[int]] = {}
        self._done_in: dict[tuple[Node, ModuleAddress], list[int]] = {}
        self._by_key: dict[tuple[Node, Key], dict[ModuleAddress, int]] = defaultdict(dict)
        self._deposed: dict[ObjectAddress, ObjectAddress] = {}

    def _provider(self, change: Change) -> Node:
        return self._graph.providers[replace(change.provider, key=None)]

    def _roots(self) -> Iterator[Node]:
        """What the apply is for. Anything that none of these needs is not evaluated."""
        yield from self._builds
        yield from (self._provider(c) for c in self._removals if c.action is not Action.FORGET)
        options = self._plan.options
        if options.mode is PlanMode.DESTROY:
            return
        unknown = {o.name for o in self._plan.outputs if not is_wholly_known(o.after)}
        for node in Selection(self._graph, options.targets, options.excludes).nodes:
            if (
                isinstance(node, OutputNode) and not node.module.path and node.block.name in unknown
            ) or (
                options.mode is PlanMode.NORMAL
                and (
                    _is_ephemeral(node)
                    or (conditions_of(node) and not isinstance(node, ResourceNode))
                )
            ):
                yield node

    def add_builds(self) -> None:
        needed = ancestry(self._roots())
        for node in self._graph.nodes:
            if node not in needed or isinstance(node, OrphanNode):
                continue
            if not isinstance(node, ResourceNode) or _is_ephemeral(node):
                step = Step(Task.EVALUATE, node, self._waits(node, None))
                self._done[node] = [self.steps.add(step)]
                continue
            self._ready[node] = self.steps.join(node, self._waits(node, None))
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
        added = []
        for change in changes:
            operation = _BUILDS.get(change.action)
            task = Task.OPERATE if operation else Task.CONFIRM
            step = Step(task, node, list(waits), change, operation, change.address)
            if change.action is Action.CREATE_THEN_DELETE:
                step.deposes = ObjectAddress(change.address.instance, os.urandom(4).hex())
                self._deposed[change.address] = step.deposes
            added.append(self.steps.add(step))
            self._by_key[node, change.address.instance.key][module] = added[-1]
        done = self._done_in[node, module] = self.steps.join(node, added)
        return done

    def _waits(self, node: Node, module: ModuleAddress | None) -> list[int]:
        """For the node in one instance of its module or, with None, in all of them."""
        waits: list[int] = []
        for need in node.needs:
            picked = self._picked(need, node.picks.get(need, ()), module)
            if picked:
                waits += picked
            elif module is not None and need in self._ready:
                waits += self._done_in.get((need, module), self._ready[need])
            else:
                waits += self._done.get(need, ())
        return waits

    def _picked(self, need: Node, keys: Iterable[Key], module: ModuleAddress | None) -> list[int]:
        """The steps of just the instances named by constant keys, if each of them has one."""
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

    def put_checks_last(self) -> None:
        """A check's data source looks at the world as the rest of the apply leaves it."""
        operations = [(i, s) for i, s in enumerate(self.steps.all) if s.task is Task.OPERATE]
        reads = [
            s for _, s in operations if isinstance(s.node, ResourceNode) and s.node.block.check
        ]
        if not reads:
            return
        late = self._graph.descendants(step.node for step in reads) | {s.node for s in reads}
        rest = self.steps.join(reads[0].node, [i for i, s in operations if s.node not in late])
        for step in reads:
            step.waits += rest
