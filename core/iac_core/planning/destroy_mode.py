"""Chooses the objects of a destroy plan, and plans their deletion."""

from collections import defaultdict
from collections.abc import Iterable

from iac_core.addresses.resources import Mode, ObjectAddress
from iac_core.diagnostics import DiagnosticError
from iac_core.evaluation.destroy_inputs import provider_inputs
from iac_core.evaluation.graph import (
    Graph,
    Node,
    OrphanNode,
    ProviderNode,
    ResourceNode,
    ancestry,
    is_ephemeral,
)
from iac_core.evaluation.provisioners import evaluate_provisioner
from iac_core.evaluation.scheduler import Scheduler, Work
from iac_core.evaluation.scope import instance_scope
from iac_core.evaluation.targeting import Selection
from iac_core.evaluation.walk import describe, resource_work
from iac_core.events import GraphNode, NodeKind, Phase, Status
from iac_core.graphs import reachable
from iac_core.planning.context import PlanContext
from iac_core.planning.resources import ResourcePlanner, destroy_resource
from iac_core.planning.tolerated_errors import ToleratedErrors
from iac_core.plans.stored_dependencies import stored_needs
from iac_core.refactoring.removed_blocks import destroy_provisioners
from iac_core.state.model import State
from iac_core.values.model import UNKNOWN


def objects_to_destroy(state: State, selection: Selection) -> set[ObjectAddress]:
    """Chooses objects. A target takes its dependents; what is excluded keeps its dependencies."""
    objects = state.objects
    managed = {address for address in objects if address.instance.resource.mode is Mode.MANAGED}
    if not selection.is_partial:
        return managed
    targeted: list[object] = [a for a in objects if selection.targets(a.instance)]
    excluded: list[object] = [a for a in objects if selection.excludes(a.instance)]
    needs = stored_needs(objects)
    needed_by: defaultdict[object, list[object]] = defaultdict(list)
    for holder, needed in needs.items():
        for other in needed:
            needed_by[other].append(holder)
    taken = reachable(targeted, needed_by.__getitem__)
    return (managed & taken) - reachable(excluded, needs.__getitem__)


def inputs_of(graph: Graph, objects: Iterable[ObjectAddress]) -> set[Node]:
    """Returns the nodes that the managed objects' providers and `prevent_destroy` read."""
    blocks = {a.instance.config for a in objects if a.instance.resource.mode is Mode.MANAGED}
    users = (n for n in graph.nodes if isinstance(n, ResourceNode | OrphanNode))
    return provider_inputs(
        graph, (need for user in users if user.address in blocks for need in _needs(user))
    )


def _needs(node: ResourceNode | OrphanNode) -> list[Node]:
    guards = node.guards if isinstance(node, ResourceNode) else ()
    return [*(need for need in node.needs if isinstance(need, ProviderNode)), *guards]


async def plan_deletions(
    context: PlanContext, to_destroy: set[ObjectAddress], tolerated: ToleratedErrors
) -> None:
    """Walks only what providers and `prevent_destroy` need, with every stored object in sight."""
    graph, evaluator = context.graph, context.evaluator
    blocks = {address.instance.config for address in to_destroy}
    resources = [
        n for n in graph.nodes if isinstance(n, ResourceNode | OrphanNode) and n.address in blocks
    ]
    needs = {node: _needs(node) for node in resources}
    needed = ancestry(need for each in needs.values() for need in each)
    nodes = [node for node in graph.nodes if node in needed]
    positions = {node: position for position, node in enumerate(nodes)}
    described = describe(nodes) + [
        GraphNode(
            NodeKind.RESOURCE,
            node.label,
            node.address.path,
            [positions[need] for need in needs[node]],
            node.range,
        )
        for node in resources
    ]

    inputs = inputs_of(graph, to_destroy)

    def start(position: int) -> Work:
        if position >= len(nodes):
            return destroy_resource(context, to_destroy, position, resources[position - len(nodes)])
        if nodes[position] in inputs:
            return visit(position)
        if isinstance(nodes[position], ResourceNode | ProviderNode):
            return Status.DONE
        # It is evaluated for the sake of its conditions, whose results the plan lists.
        return tolerated.attempt(position, nodes[position], visit)

    def visit(position: int) -> Work:
        node = nodes[position]
        if isinstance(node, ResourceNode) and is_ephemeral(node):
            return resource_work(evaluator, ResourcePlanner(context), position, node)
        return evaluator.visit(node)

    await Scheduler(context.run, described, start).walk(Phase.PLAN)
    _check_provisioners(context, to_destroy)


def _check_provisioners(context: PlanContext, to_destroy: Iterable[ObjectAddress]) -> None:
    """Checks destroy provisioners, so that a missing file is found before anything is destroyed."""
    configuration, run = context.graph.configuration, context.run
    for instance in {address.instance.config: address.instance for address in to_destroy}.values():
        provisioners, path = destroy_provisioners(configuration, instance)
        for provisioner in provisioners:
            scope = context.evaluator.new_scope(configuration.modules[path], instance.module)
            try:
                evaluate_provisioner(provisioner, instance_scope(scope, None, UNKNOWN), run)
            except DiagnosticError as failure:
                run.report(failure.diagnostics, instance.config)
