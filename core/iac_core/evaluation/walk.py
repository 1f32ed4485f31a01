"""Walks a configuration's graph for planning."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from time import monotonic
from typing import Protocol, TypeAlias, TypeVar

from iac_core.diagnostics import DiagnosticError
from iac_core.evaluation.conditions import conditions_of
from iac_core.evaluation.desired_instance import DesiredInstance
from iac_core.evaluation.evaluator import Evaluator
from iac_core.evaluation.graph import Node, OrphanNode, ResourceNode
from iac_core.evaluation.run_context import RunContext
from iac_core.evaluation.scheduler import Scheduler, Work
from iac_core.evaluation.scope import Scope, instance_scope
from iac_core.events import GraphNode, NodeChanged, Phase, Status

_T = TypeVar("_T")


class ResourceWork(Protocol):
    """Does the work of a phase at each resource that the graph walk reaches."""

    async def __call__(
        self,
        position: int,
        node: ResourceNode | OrphanNode,
        desired: Sequence[DesiredInstance] | None,
    ) -> Status:
        """Deals with all the objects of a resource, and publishes those that are wanted.

        `desired` is None where the instances are unknown. `position` names the node in events.
        """


def describe(nodes: Sequence[Node]) -> list[GraphNode]:
    """Describes nodes for events. The nodes must include all that they need."""
    positions = {node: position for position, node in enumerate(nodes)}
    return [
        GraphNode(n.kind, n.label, n.module.path, [positions[need] for need in n.needs], n.range)
        for n in nodes
    ]


Around: TypeAlias = Callable[[int, Node, Callable[[int], Work]], Work]
"""This hook is given a node's position, the node, and the usual way to start it."""


async def walk(
    evaluator: Evaluator, nodes: Sequence[Node], work: ResourceWork, around: Around | None = None
) -> set[Node]:
    """Gives the nodes that were reached, whether or not they then failed."""

    def start(position: int) -> Work:
        node = nodes[position]
        if isinstance(node, ResourceNode | OrphanNode):
            return resource_work(evaluator, work, position, node)
        return evaluator.visit(node)

    begin = (lambda position: around(position, nodes[position], start)) if around else start
    scheduler = Scheduler(evaluator.run, describe(nodes), begin)
    await scheduler.walk(Phase.PLAN)
    endings = zip(nodes, scheduler.statuses, strict=True)
    return {node for node, status in endings if status is not Status.SKIPPED}


async def resource_work(
    evaluator: Evaluator, work: ResourceWork, position: int, node: ResourceNode | OrphanNode
) -> Status:
    """Finds the resource's instances in every instance of its module, and hands them over."""
    evaluator.run.sink(NodeChanged(position, Status.RUNNING, monotonic()))
    if isinstance(node, OrphanNode):
        return await work(position, node, ())
    evaluator.checks.open(node)
    desired: list[DesiredInstance] = []
    known = evaluator.knows_instances(node.module.path)
    for scope in evaluator.scopes(node.module.path):
        try:
            found = _desired(evaluator, node, scope)
        except DiagnosticError as failure:
            return evaluator.fail(node, failure, f"{scope.address.prefix}{node.address.resource}")
        desired += found or ()
        known = known and found is not None
    if conditions_of(node):
        for each in desired:
            evaluator.checks.condition_results(node, str(each.address))
    try:
        return await work(position, node, desired if known else None)
    except DiagnosticError as failure:
        return evaluator.fail(node, failure, node.label)


def _desired(
    evaluator: Evaluator, node: ResourceNode, scope: Scope
) -> list[DesiredInstance] | None:
    instances = evaluator.instances(node.block.repetition, scope)
    scope.start_resource(node.address.resource, known=instances is not None)
    if instances is None:
        return None
    return [
        evaluator.desired(node, instance_scope(scope, key, each), key)
        for key, each in instances.items()
    ]


async def in_slots(
    run: RunContext,
    items: Sequence[_T],
    work: Callable[[_T], Awaitable[bool]],
    waits_for: Callable[[_T], Awaitable[object] | None] = lambda item: None,
) -> Status:
    """Does the work on each item, as many at once as the run allows. False means that it failed.

    An item takes no slot until what it `waits_for` is done.
    """
    endings: set[Status] = set()

    async def worker(queue: Iterable[_T]) -> None:
        for item in queue:
            if awaited := waits_for(item):
                await awaited
            await run.slots.acquire()
            try:
                if run.stopping:
                    endings.add(Status.SKIPPED)
                    return
                if not await work(item):
                    endings.add(Status.FAILED)
            finally:
                run.slots.release()

    queue = iter(items)
    if len(items) == 1:
        await worker(queue)
    else:
        await asyncio.gather(*(worker(queue) for _ in range(min(len(items), run.slots.widest))))
    return next((s for s in (Status.FAILED, Status.SKIPPED) if s in endings), Status.DONE)
