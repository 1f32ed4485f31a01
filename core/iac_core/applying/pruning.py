"""Prunes the graph to what an apply needs. The rest is not evaluated again."""

from collections.abc import Collection, Iterator, Mapping
from functools import partial

from msgspec import Struct

from iac_core.addresses.resources import ModuleAddress
from iac_core.evaluation.destroy_inputs import provider_inputs
from iac_core.evaluation.graph import (
    CheckNode,
    CloseNode,
    Graph,
    Node,
    OutputNode,
    ProviderNode,
    ResourceNode,
    VariableNode,
    ancestry,
    is_ephemeral,
)
from iac_core.evaluation.targeting import Selection, is_always_evaluated
from iac_core.graphs import reachable
from iac_core.plans.model import Plan, PlanMode
from iac_core.values.model import is_wholly_known


class NeededNodes(Struct, frozen=True):
    awaited: set[Node]
    """These nodes must be waited for, if only to pass on what they wait for themselves."""
    evaluated: set[Node]
    expanded: set[Node]
    """OpenTofu would list these resources in the state before making any object."""


def deferred_nodes(graph: Graph, plan: Plan) -> set[Node]:
    """Finds the nodes that wait for a later round, which this apply must not evaluate."""
    blocks = {each.address for each in plan.deferred if each.kind != "destroy"}
    nodes = {node for node in graph.nodes if node.label in blocks} if blocks else set()
    return nodes and nodes | graph.descendants(nodes)


def needed_nodes(
    graph: Graph,
    plan: Plan,
    built: Mapping[Node, Collection[ModuleAddress]],
    deleting: Collection[Node],
    invoking: Collection[Node],
    deferred: Collection[Node],
    *,
    everything: bool,
) -> NeededNodes:
    """Finds the nodes that an apply needs.

    `built` has the modules where each resource has work; `deleting`, the providers that do.
    `invoking` has the actions to invoke, and their triggers.
    """
    options = plan.options
    destroying = options.mode is PlanMode.DESTROY
    selected = [] if destroying else Selection(graph, options).nodes
    selected = [node for node in selected if node not in deferred]
    opened = [n for n in selected if is_ephemeral(n) and options.mode is PlanMode.NORMAL]
    ends = [n for n in selected if is_always_evaluated(n) or isinstance(n, CheckNode)]
    starts = [*built, *deleting, *invoking, *opened, *ends]
    awaited = ancestry(starts + selected if everything else starts)
    users = [*built, *invoking, *filter(is_ephemeral, awaited)]
    providers = {*deleting, *(need for user in users for need in user.needs)}
    providers |= {graph.providers[each] for each in graph.function_providers.values()}
    unknown = {output.name for output in plan.outputs if not is_wholly_known(output.after)}

    def is_idle(node: Node) -> bool:
        if isinstance(node, OutputNode) and not node.module.path and not everything:
            block = node.block
            return block.name not in unknown and not block.preconditions and not block.assumes
        return isinstance(node, ProviderNode) and node not in providers

    unkeyed = [node for node, modules in built.items() if any(map(_has_no_keys, modules))]
    evaluated = {n for n in awaited if not is_idle(n)}
    if destroying:
        evaluated &= provider_inputs(graph, deleting)
    return NeededNodes(awaited, evaluated, _read(graph, starts, unkeyed))


def _has_no_keys(module: ModuleAddress) -> bool:
    return all(key is None for _, key in module.steps)


def _read(graph: Graph, starts: list[Node], known: list[Node]) -> set[Node]:
    """Returns `known`, and all that `starts` refer to, however indirectly."""
    referents = partial(_referents, graph)
    return reachable([node for start in starts for node in referents(start)], referents) | {*known}


def _referents(graph: Graph, node: Node) -> Iterator[Node]:
    """A whole module stands for its outputs alone, and a root output names no resource."""
    if isinstance(node, CloseNode):
        yield from graph.names[node.module.path].outputs.values()
        return
    root_value = not node.module.path and isinstance(node, OutputNode | VariableNode)
    yield from (need for need in node.needs if not (root_value and isinstance(need, ResourceNode)))
