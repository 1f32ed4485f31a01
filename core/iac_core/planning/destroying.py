"""Chooses the objects of a destroy plan, and plans their deletion."""

from collections import defaultdict
from collections.abc import Mapping

from iac_core.addresses.resources import Mode, ObjectAddress
from iac_core.evaluation.graph import OrphanNode, ProviderNode, ResourceNode, ancestry
from iac_core.evaluation.scheduler import Scheduler, Work
from iac_core.evaluation.walk import describe, resource_work
from iac_core.events import GraphNode, NodeKind, Phase
from iac_core.graphs import reachable
from iac_core.planning.resources import ResourcePlanner, destroy_resource
from iac_core.planning.session import Session
from iac_core.state.model import StoredObject


def doomed_objects(session: Session) -> set[ObjectAddress]:
    """A target takes its dependents with it. What is excluded keeps its dependencies."""
    objects, selection = session.ledger.state.objects, session.selection
    managed = {address for address in objects if address.instance.resource.mode is Mode.MANAGED}
    if not selection.is_partial:
        return managed
    targeted: list[object] = [a for a in objects if selection.targets(a.instance)]
    excluded: list[object] = [a for a in objects if selection.excludes(a.instance)]
    needs = _needs(objects)
    needed_by: defaultdict[object, list[object]] = defaultdict(list)
    for holder, needed in needs.items():
        for other in needed:
            needed_by[other].append(holder)
    taken = reachable(targeted, needed_by.__getitem__)
    return (managed & taken) - reachable(excluded, needs.__getitem__)


def _needs(objects: Mapping[ObjectAddress, StoredObject]) -> defaultdict[object, list[object]]:
    """Each object needs groups, and each group its members: a block, or one module's part of it."""
    paths = {str(a.instance.config): a.instance.module.path for a in objects}
    needs: defaultdict[object, list[object]] = defaultdict(list)
    for address, stored in objects.items():
        block, module = str(address.instance.config), address.instance.module
        needs[block, None].append(address)
        needs[block, module].append(address)
        for dependency in stored.dependencies:
            beside = paths.get(dependency) == module.path
            needs[address].append((dependency, module if beside else None))
    return needs


async def plan_deletions(session: Session, doomed: set[ObjectAddress]) -> None:
    """Walks only what the providers need, with every stored object still in sight."""
    graph, evaluator = session.graph, session.evaluator
    blocks = {address.instance.config for address in doomed}
    resources = [
        n for n in graph.nodes if isinstance(n, ResourceNode | OrphanNode) and n.address in blocks
    ]
    providers = {n: [p for p in n.needs if isinstance(p, ProviderNode)] for n in resources}
    needed = ancestry(provider for used in providers.values() for provider in used)
    nodes = [node for node in graph.nodes if node in needed]
    positions = {node: position for position, node in enumerate(nodes)}
    described = describe(nodes) + [
        GraphNode(
            NodeKind.RESOURCE,
            node.label,
            node.address.path,
            [positions[provider] for provider in providers[node]],
            node.range,
        )
        for node in resources
    ]

    def start(position: int) -> Work:
        if position >= len(nodes):
            return destroy_resource(session, doomed, position, resources[position - len(nodes)])
        node = nodes[position]
        if isinstance(node, ResourceNode) and node.address.resource.mode is Mode.EPHEMERAL:
            return resource_work(evaluator, ResourcePlanner(session), position, node)
        return evaluator.visit(node)

    await Scheduler(session.run, described, start).walk(Phase.PLAN)
