"""Answers questions about directed graphs.

Only finding loops uses networkx, which takes longer to import than a small plan takes to make.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeAlias, TypeVar

_Node = TypeVar("_Node", bound=Hashable)

Waits: TypeAlias = Sequence[Sequence[int]]
"""Each node has the positions of the nodes that it waits for."""

_MOST_STARTS = 200
"""At most this many members of a cycle group are tried as the start of its shortest loop."""


def reachable(starts: Iterable[_Node], following: Callable[[_Node], Iterable[_Node]]) -> set[_Node]:
    """Returns the starts, and all that follows from them however indirectly."""
    found = set(starts)
    unvisited = list(found)
    while unvisited:
        for node in following(unvisited.pop()):
            if node not in found:
                found.add(node)
                unvisited.append(node)
    return found


def dependents(waits: Waits) -> list[list[int]]:
    found: list[list[int]] = [[] for _ in waits]
    for node, awaited in enumerate(waits):
        for other in awaited:
            found[other].append(node)
    return found


def in_order(waits: Waits) -> list[int] | None:
    """Orders each node after all that it waits for, or returns None if there is a cycle."""
    remaining = [len(awaited) for awaited in waits]
    order = [node for node, count in enumerate(remaining) if not count]
    waiting = dependents(waits)
    for node in order:
        for dependent in waiting[node]:
            remaining[dependent] -= 1
            if not remaining[dependent]:
                order.append(dependent)
    return order if len(order) == len(waits) else None


def cycle_groups(waits: Waits) -> list[set[int]]:
    """Returns the groups of two or more nodes in which each waits, indirectly, for every other."""
    if in_order(waits) is not None:
        return []

    import networkx

    graph: networkx.DiGraph[int] = networkx.DiGraph(dict(enumerate(map(list, waits))))
    return [group for group in networkx.strongly_connected_components(graph) if len(group) > 1]


def shortest_loops(waits: Waits) -> list[list[int]]:
    """Returns one loop per cycle group, the same on every run. Each node waits for the next."""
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
