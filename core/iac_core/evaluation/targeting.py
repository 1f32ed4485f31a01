"""Prunes the graph to what `-target` and `-exclude` select."""

from collections.abc import Iterable
from functools import cached_property

from iac_core.addresses.resources import ConfigAddress, InstanceAddress, Target
from iac_core.evaluation.graph import (
    Graph,
    Node,
    OrphanNode,
    OutputNode,
    ResourceNode,
    TriggerNode,
    VariableNode,
    ancestry,
    is_action,
    serves_actions,
)
from iac_core.plans.model import PlanMode, PlanOptions


def touches(target: Target, address: ConfigAddress) -> bool:
    """Tells whether the target may hold any instance of the block."""
    path = target.module.path
    if target.resource is None:
        return address.path[: len(path)] == path
    return address == ConfigAddress(path, target.resource)


def _covers(target: Target, address: ConfigAddress) -> bool:
    return not target.has_key and touches(target, address)


def is_always_evaluated(node: Node) -> bool:
    """Tells whether a value is worth evaluating though nothing reads it."""
    if isinstance(node, VariableNode):
        return bool(node.block.validations)
    return isinstance(node, OutputNode) and not node.module.path


class Selection:
    def __init__(self, graph: Graph, options: PlanOptions) -> None:
        targets = (options.invoke,) if options.invoke else options.targets
        excludes = options.excludes
        self._triggers = options.mode is PlanMode.NORMAL
        self._targets = targets
        self._excludes = excludes
        self._named: set[Node] = set()
        self.is_partial = bool(targets or excludes)
        self.nodes = self._select(graph) if self.is_partial else graph.nodes
        if not (self._triggers or options.invoke):
            self.nodes = [node for node in self.nodes if not serves_actions(node)]

    @cached_property
    def create_before_destroy(self) -> set[Node]:
        """Returns the resources with `create_before_destroy`, and all that they need."""
        resources = (node for node in self.nodes if isinstance(node, ResourceNode))
        return ancestry(node for node in resources if node.block.create_before_destroy)

    def includes(self, node: Node, address: InstanceAddress) -> bool:
        """Tells whether an instance of a selected node takes part.

        A block that is there only because a target needs it takes part whole.
        """
        if not self.is_partial:
            return True
        if self.excludes(address):
            return False
        return node not in self._named or self.targets(address)

    def targets(self, address: InstanceAddress) -> bool:
        return not self._targets or any(target.contains(address) for target in self._targets)

    def excludes(self, address: InstanceAddress) -> bool:
        return any(target.contains(address) for target in self._excludes)

    def _select(self, graph: Graph) -> list[Node]:
        resources = [n for n in graph.nodes if isinstance(n, ResourceNode | OrphanNode)]
        self._named = {n for n in resources if any(touches(t, n.address) for t in self._targets)}
        held = [n for n in resources if any(touches(t, n.address) for t in self._excludes)]
        dropped = graph.descendants(held)
        dropped.update(n for n in held if any(_covers(t, n.address) for t in self._excludes))
        if self._triggers and held:
            _drop_triggering(graph, set(held), dropped)
        wanted = ancestry(self._named if self._targets else resources)
        chosen = ancestry(n for n in resources if n in wanted and n not in dropped)
        while self._triggers and (more := _triggers_of(chosen) - chosen):
            chosen |= ancestry(more)
        upstream = graph.upstream
        chosen |= ancestry(
            n
            for n in graph.nodes
            if is_always_evaluated(n) and upstream[n] and upstream[n] <= chosen
        )
        return [node for node in graph.nodes if node in chosen]


def _triggers_of(nodes: Iterable[Node]) -> set[TriggerNode]:
    return {each for node in nodes if isinstance(node, ResourceNode) for each in node.triggers}


def _drop_triggering(graph: Graph, held: set[Node], dropped: set[Node]) -> None:
    """Drops each resource whose actions need one that is left out, since it cannot go alone."""
    triggers = _triggers_of(graph.nodes)
    while blocked := {
        trigger.resource
        for trigger in triggers
        if trigger.resource not in dropped
        for need in graph.upstream[trigger]
        if (need in held or need in dropped)
        and need is not trigger.resource
        and not is_action(need)
    }:
        dropped |= blocked | graph.descendants(blocked)
