"""`graph`: what each block of a configuration waits for."""

from collections.abc import Collection

from iac_core.evaluation.graph import Node, ancestry
from iac_core.evaluation.walk import describe
from iac_core.events import GraphNode
from iac_core.operations.configuration import load_graph
from iac_core.operations.context import OperationContext
from iac_core.plans.model import Action, Plan


async def dependency_graph(
    context: OperationContext, plan: Plan | None, *, changes: bool
) -> list[GraphNode]:
    root = context.root_module()
    state = await context.read_state(await context.state_manager(root))
    graph = await load_graph(context, root, state)
    context.run.raise_errors()
    kept: Collection[Node] = set(graph.nodes)
    if plan and changes:
        blocks = {c.address.instance.config for c in plan.work if c.action is not Action.NO_OP}
        kept = ancestry(node for address, node in graph.resources.items() if address in blocks)
    return describe([node for node in graph.nodes if node in kept])
