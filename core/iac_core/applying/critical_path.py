"""Describes an apply's steps for events, and finds the critical path, to start it first."""

from collections.abc import Callable, Sequence

from iac_core.applying.steps import Step, Task
from iac_core.evaluation.graph import OrphanNode, ResourceNode
from iac_core.events import GraphNode, NodeKind
from iac_core.graphs import in_order

_TYPICAL_SECONDS = 1.0
"""An operation that has never been timed is taken to last this long."""


def describe(step: Step, estimate: Callable[[str, str], float | None]) -> GraphNode:
    node = step.node
    if step.address is None or step.operation is None:
        kind = node.kind if step.task is Task.EVALUATE else NodeKind.JOIN
        if step.orders_only and isinstance(node, ResourceNode | OrphanNode):
            return GraphNode(kind, f"all destroys of {node.address.resource.type}", (), step.waits)
        return GraphNode(kind, node.label, node.module.path, step.waits, node.range)
    instance = step.address.instance
    return GraphNode(
        NodeKind.CHANGE,
        str(step.address),
        instance.module.path,
        step.waits,
        node.range,
        step.address,
        step.operation,
        estimate(instance.resource.type, step.operation.value),
    )


def longest_chains(nodes: Sequence[GraphNode]) -> list[float]:
    """Returns the seconds from each node's start to the end of the longest chain after it."""
    lengths = [0.0] * len(nodes)
    for position in reversed(in_order([node.waits_for for node in nodes]) or ()):
        node = nodes[position]
        if node.operation:
            lengths[position] += _TYPICAL_SECONDS if node.estimate is None else node.estimate
        for awaited in node.waits_for:
            lengths[awaited] = max(lengths[awaited], lengths[position])
    return lengths
