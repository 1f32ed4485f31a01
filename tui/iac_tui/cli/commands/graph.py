"""The `graph` command prints the dependency graph in Graphviz's language."""

from collections.abc import Collection, Sequence

import networkx

from iac_core.events import GraphNode, NodeKind
from iac_core.plans.model import PlanMode
from iac_core.values.quoting import quote
from iac_tui.cli.command_run import CommandRun, with_engine
from iac_tui.cli.flags import UsageError

_TYPES = ("plan", "plan-refresh-only", "plan-destroy", "apply")
_NOTE = "note"
_SHAPES = {NodeKind.RESOURCE: "box", NodeKind.PROVIDER: "diamond"}


@with_engine
def graph(run: CommandRun) -> int:
    arguments, root = run.arguments, run.root
    path = arguments.text("plan")
    type = arguments.text("type") or ("apply" if path else "plan")
    if type not in _TYPES:
        raise UsageError(f"-type must be one of {', '.join(_TYPES)}.")
    saved = run.wait(root.documents.open_plan(root.settings.folder / path)) if path else None
    changes = type == "apply"
    nodes = run.wait(root.graph(saved, changes=changes))
    destroys = type == "plan-destroy" or (
        changes and saved and saved.options.mode is PlanMode.DESTROY
    )
    edges: networkx.DiGraph[int] = networkx.DiGraph()
    edges.add_edges_from((at, need) for at, node in enumerate(nodes) for need in node.waits_for)
    if not arguments.on("verbose"):
        edges = networkx.transitive_reduction(edges)
    run.streams.write(_dot(nodes, (edges.reverse() if destroys else edges).edges))
    return 0


def _dot(nodes: Sequence[GraphNode], edges: Collection[tuple[int, int]]) -> str:
    """Writes the graph with each arrow pointing at what its node waits for."""
    lines = sorted(
        f'{_name(node)} [label = {quote(node.label)}, shape = "{_SHAPES.get(node.kind, _NOTE)}"]'
        for node in nodes
    )
    lines += sorted(f"{_name(nodes[at])} -> {_name(nodes[need])}" for at, need in edges)
    body = "".join(f"\t\t{line}\n" for line in lines)
    return f'digraph {{\n\trankdir = "RL"\n\tsubgraph "root" {{\n{body}\t}}\n}}\n'


def _name(node: GraphNode) -> str:
    """Names a node as OpenTofu does, which is what tools that read its graphs look for."""
    return quote(f"[root] {node.label}{' (expand)' * (node.kind is NodeKind.RESOURCE)}")
