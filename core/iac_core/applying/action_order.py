"""Puts the invocations of actions before and after the changes that trigger them.

As in Terraform, the unit is the block: each action of a list has ended for all of a resource's
instances before the next begins. What depends on the resource does not wait for its "after"
actions, unless it depends on their whole module.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise

from iac_core.applying.rules import Rule, check_order, impose, impose_where_possible
from iac_core.applying.steps import Step, Steps, Task
from iac_core.evaluation.graph import Graph, Node, ResourceNode
from iac_core.events import Operation
from iac_core.plans.model import Change

_REMEDY = (
    'An action that comes "before" a change cannot use that resource, or what depends on it. '
    'Use an "after" event, or values that the configuration gives.'
)


def inputs_of(graph: Graph, invocation: Change) -> list[Node]:
    """Returns the action's node, and that of its trigger if it has one."""
    address = invocation.address
    nodes: list[Node] = [graph.resources[address.instance.config]]
    if by := address.trigger:
        nodes.append(graph.resources[by.resource.config].triggers[by.block])
    return nodes


def add_invocations(
    steps: Steps, graph: Graph, invocations: Sequence[Change], done: Mapping[Node, list[int]]
) -> None:
    """Adds a step for each invocation, or raises if they cannot be put in order.

    `done` has the steps after which each node has its value.
    """
    if not invocations:
        return
    builds: dict[Node, list[int]] = defaultdict(list)
    deletes: dict[Node, list[int]] = defaultdict(list)
    for position, step in enumerate(steps.all):
        if step.operation:
            (deletes if step.operation is Operation.DELETE else builds)[step.node].append(position)
    stages: dict[ResourceNode, dict[tuple[bool, int, int], list[int]]] = defaultdict(dict)
    for change in invocations:
        inputs = inputs_of(graph, change)
        waits = [position for node in inputs for position in done[node]]
        step = Step(Task.OPERATE, inputs[0], waits, change, Operation.INVOKE, change.address)
        position = steps.add(step)
        if by := change.address.trigger:
            stages[graph.resources[by.resource.config]].setdefault(by.stage, []).append(position)
    optional = []
    for node, own in stages.items():
        before = [own[stage] for stage in sorted(own) if not stage[0]]
        after = [own[stage] for stage in sorted(own) if stage[0]]
        for first, then in pairwise([*before, builds[node], *after]):
            impose(steps, Rule(first, then))
        optional += [Rule(last, deletes[node]) for last in before[-1:]]
        optional += [Rule(deletes[node], first) for first in after[:1]]
        optional += [Rule(last, end) for last in after[-1:] for end in _ends(graph, node, done)]
    check_order(steps, _REMEDY)
    impose_where_possible(steps, [rule for rule in optional if rule.first and rule.then])


def _ends(graph: Graph, node: Node, done: Mapping[Node, list[int]]) -> list[list[int]]:
    """Returns the steps that stand for the whole of each module around the node."""
    path = node.module.path
    ends = (graph.names[path[: depth + 1]].close for depth in range(len(path)))
    return [done[end] for end in ends if end is not None and end in done]
