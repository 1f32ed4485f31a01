"""Finds the part of a configuration that a destroy cannot do without.

A destroy provisioner sees only its own object, so that part is what configures the providers.
"""

from collections.abc import Iterable
from functools import partial

from iac_core.evaluation.graph import CloseNode, Graph, Node, VariableNode, is_managed
from iac_core.graphs import reachable


def provider_inputs(graph: Graph, providers: Iterable[Node]) -> set[Node]:
    """Returns the providers and what they read. A managed resource comes from the state."""
    return reachable(providers, partial(_inputs, graph))


def root_variables(nodes: Iterable[Node]) -> set[str]:
    return {n.block.name for n in nodes if isinstance(n, VariableNode) and not n.module.path}


def _inputs(graph: Graph, node: Node) -> list[Node]:
    if isinstance(node, CloseNode):
        names = graph.names[node.module.path]
        return [*filter(None, [names.call]), *names.outputs.values()]
    return [n for n in node.needs if not is_managed(n)]
