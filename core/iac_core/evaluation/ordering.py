"""Questions about a graph given as, for each node, the positions of those that it waits for."""

from collections.abc import Sequence
from typing import TypeAlias

Waits: TypeAlias = Sequence[Sequence[int]]

_MOST_STARTS = 200
"""How many members of a tangle are tried as the start of its shortest loop."""


def dependents(waits: Waits) -> list[list[int]]:
    found: list[list[int]] = [[] for _ in waits]
    for node, awaited in enumerate(waits):
        for other in awaited:
            found[other].append(node)
    return found


def in_order(waits: Waits) -> list[int] | None:
    """Every node after all that it waits for, or None if there is a cycle.

    Every run asks this, so it does without networkx, which takes longer to import than a small
    plan takes to make.
    """
    remaining = [len(awaited) for awaited in waits]
    order = [node for node, count in enumerate(remaining) if not count]
    waiting = dependents(waits)
    for node in order:
        for dependent in waiting[node]:
            remaining[dependent] -= 1
            if not remaining[dependent]:
                order.append(dependent)
    return order if len(order) == len(waits) else None


def shortest_loops(waits: Waits) -> list[list[int]]:
    """One loop for each tangle, the same on every run. Each node in it waits for the next."""
    import networkx

    graph: networkx.DiGraph[int] = networkx.DiGraph()
    graph.add_edges_from((node, other) for node, awaited in enumerate(waits) for other in awaited)
    loops = []
    for members in networkx.strongly_connected_components(graph):
        candidates = [
            [start, *networkx.shortest_path(graph, following, start)[:-1]]
            for start in sorted(members)[:_MOST_STARTS]
            for following in sorted(members.intersection(waits[start]))
        ]
        if candidates:
            loops.append(min(candidates, key=len))
    return sorted(loops)
