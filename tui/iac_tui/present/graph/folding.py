"""To be readable, a dependency graph is folded and ordered, and its edges are reduced."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from msgspec import Struct

from iac_core.addresses.resources import ResourceName, path_prefix
from iac_core.events import GraphNode, NodeKind, Operation

_VALUES = frozenset({NodeKind.VARIABLE, NodeKind.LOCAL, NodeKind.OUTPUT, NodeKind.MODULE})
_FITS_UNFOLDED = 40
_WIDE_JOIN = 8


class Folding(Struct, frozen=True):
    toggled: frozenset[str] = frozenset()
    """These folds are not as they would be by default, which is open if the graph is small."""
    values: bool = False


class Vertex(Struct):
    """A vertex is a row of the drawing: one node, or a folded module or resource."""

    label: str
    fold: str
    """This key opens the vertex. It is empty for a single node."""
    within: str
    """The vertex is directly inside this open fold."""
    members: list[int]
    waits_for: list[int]
    """The vertex waits for these rows above it, less those that it reaches through others."""


def fold_graph(nodes: Sequence[GraphNode], order: Iterable[int], folding: Folding) -> list[Vertex]:
    """`order` has each node after those that it waits for. Edges pass through what is hidden."""
    hidden = {NodeKind.JOIN} if folding.values else {NodeKind.JOIN, *_VALUES}
    folds_of = cache(_folds)
    folds = [
        folds_of(n.module, n.address and n.address.instance.resource, n.operation) for n in nodes
    ]
    shown = [number for number, node in enumerate(nodes) if node.kind not in hidden]
    sizes = Counter(fold for number in shown for fold, _ in folds[number])
    small = len(shown) <= _FITS_UNFOLDED
    readers = Counter(other for node in nodes for other in node.waits_for)
    vertices: dict[str | int, Vertex] = {}
    edges: dict[str | int, dict[str | int, None]] = {}
    stands_for: dict[int, dict[str | int, None]] = {}

    def vertex_of(number: int) -> tuple[str | int, Vertex]:
        within = ""
        for fold, label in folds[number]:
            if sizes[fold] > 1:
                if small == (fold in folding.toggled):
                    return fold, Vertex(label, fold, within, [], [])
                within = fold
        return number, Vertex(nodes[number].label, "", within, [], [])

    for number in order:
        node = nodes[number]
        sources = {key: None for other in node.waits_for for key in stands_for[other]}
        # Passing many edges through to many readers would multiply them.
        if node.kind in hidden and min(len(sources), readers[number]) <= _WIDE_JOIN:
            stands_for[number] = sources
            continue
        key, vertex = vertex_of(number)
        vertices.setdefault(key, vertex).members.append(number)
        edges.setdefault(key, {}).update(sources)
        edges[key].pop(key, None)
        stands_for[number] = {key: None}
    starts = sorted(vertices, key=lambda key: min(vertices[key].members))
    rows = {key: row for row, key in enumerate(_dependencies_first(starts, edges))}
    for key, row in rows.items():
        vertices[key].waits_for = [rows[other] for other in edges[key] if rows[other] < row]
    return _reduced([vertices[key] for key in rows])


def _folds(
    module: tuple[str, ...], resource: ResourceName | None, operation: Operation | None
) -> list[tuple[str, str]]:
    """Gives the key and label of each fold that holds such a node, outermost first."""
    names = [path_prefix(module[:end])[:-1] for end in range(1, len(module) + 1)]
    folds = [(name, name) for name in names]
    if resource is not None and operation is not None:
        block = f"{path_prefix(module)}{resource}"
        folds.append((f"{block} {operation.value}", block))
    return folds


def _dependencies_first(
    keys: list[str | int], edges: dict[str | int, dict[str | int, None]]
) -> Iterator[str | int]:
    """Orders depth first from the ends, to keep a chain together. Folding may make cycles."""
    needed = {other for sources in edges.values() for other in sources}
    seen = set()
    for start in sorted(keys, key=needed.__contains__):
        stack = [] if start in seen else [(start, iter(edges[start]))]
        seen.add(start)
        while stack:
            other = next((key for key in stack[-1][1] if key not in seen), None)
            if other is None:
                yield stack.pop()[0]
            else:
                seen.add(other)
                stack.append((other, iter(edges[other])))


def _reduced(vertices: list[Vertex]) -> list[Vertex]:
    """Works on bit sets, since networkx takes seconds over thousands of nodes."""
    reaches: list[int] = []
    for vertex in vertices:
        reach, direct = 0, []
        for row in sorted(vertex.waits_for, reverse=True):
            if not reach >> row & 1:
                direct.append(row)
                reach |= reaches[row] | 1 << row
        vertex.waits_for = direct
        reaches.append(reach)
    return vertices
