"""`graph`."""

from collections.abc import Collection

import networkx

from iac_core.engine.inspecting import graph_of
from iac_core.engine.job import Job
from iac_core.evaluation.graph import Node, ProviderNode, ResourceNode, ancestry
from iac_core.plans.model import Action, Plan, PlanMode
from iac_core.values.quoting import quote
from iac_tui.cli.command_run import CommandRun, with_engine
from iac_tui.cli.flags import UsageError

_TYPES = ("plan", "plan-refresh-only", "plan-destroy", "apply")
_NOTE = "note"
_SHAPES: dict[type[Node], str] = {ResourceNode: "box", ProviderNode: "diamond"}


@with_engine
def graph(session: CommandRun) -> int:
    arguments, project = session.arguments, session.project
    path = arguments.text("plan")
    type = arguments.text("type") or ("apply" if path else "plan")
    if type not in _TYPES:
        raise UsageError(f"-type must be one of {', '.join(_TYPES)}.")
    saved = session.run(project.open_plan(project.settings.folder / path)) if path else None
    changing = saved if type == "apply" else None
    nodes = session.run(project.perform(lambda job: _nodes(job, changing), plan=saved))
    destroys = type == "plan-destroy" or (changing and changing.options.mode is PlanMode.DESTROY)
    edges: networkx.DiGraph[Node] = networkx.DiGraph()
    edges.add_edges_from((node, need) for node in nodes for need in node.needs)
    if not arguments.on("verbose"):
        edges = networkx.transitive_reduction(edges)
    session.terminal.write(_dot(nodes, (edges.reverse() if destroys else edges).edges))
    return 0


async def _nodes(job: Job, changing: Plan | None) -> Collection[Node]:
    whole = await graph_of(job, job.state())
    job.site.diagnostics.extend(job.run.diagnostics)
    job.site.diagnostics.raise_errors()
    if changing is None:
        return whole.nodes
    blocks = {c.address.instance.config for c in changing.changes if c.action is not Action.NO_OP}
    return ancestry(node for address, node in whole.resources.items() if address in blocks)


def _dot(nodes: Collection[Node], edges: Collection[tuple[Node, Node]]) -> str:
    """An arrow points at what is waited for."""
    lines = sorted(
        f'{_name(node)} [label = {quote(node.label)}, shape = "{_SHAPES.get(type(node), _NOTE)}"]'
        for node in nodes
    )
    lines += sorted(f"{_name(node)} -> {_name(need)}" for node, need in edges)
    body = "".join(f"\t\t{line}\n" for line in lines)
    return f'digraph {{\n\trankdir = "RL"\n\tsubgraph "root" {{\n{body}\t}}\n}}\n'


def _name(node: Node) -> str:
    """As OpenTofu names it, which is what tools that read its graphs look for."""
    return quote(f"[root] {node.label}{' (expand)' * isinstance(node, ResourceNode)}")
