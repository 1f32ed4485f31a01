"""A walk records how far the engine has got through one graph."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from graphlib import TopologicalSorter

from iac_core.addresses.resources import ObjectAddress
from iac_core.events import (
    GraphBuilt,
    Logged,
    NodeChanged,
    NodeKind,
    ObjectChanged,
    ObjectsFound,
    Operation,
    Phase,
    Status,
)
from iac_core.plans.model import Deferred
from iac_tui.present.progress import by_line

ENDED = frozenset({Status.DONE, Status.FAILED, Status.SKIPPED})
_LISTED = frozenset({NodeKind.PROVIDER, NodeKind.RESOURCE, NodeKind.CHANGE})


class Walk:
    """Nodes are named by their position in `nodes`."""

    def __init__(self, graph: GraphBuilt) -> None:
        self.phase = graph.phase
        self.nodes = graph.nodes
        self.status = [Status.WAITING] * len(self.nodes)
        self.started: dict[int, float] = {}
        self.ended: dict[int, float] = {}
        self.blocked_by: dict[int, int] = {}
        self.deferred: set[int] = set()
        """The plan has left these nodes for a later round, though its walk has passed them."""
        self.objects: dict[int, dict[ObjectAddress, Status]] = {}
        """In a plan, this holds the objects of each resource node."""
        self.running: dict[int, dict[ObjectAddress, ObjectChanged]] = {}
        """This holds the provider calls and provisioners that each node has under way."""
        self.log: list[Logged] = []
        self.logs: dict[int, list[Logged]] = {}
        self.listed: dict[Status, dict[int, None]] = {status: {} for status in Status}
        """This holds the nodes worth a row, and failed ones, in the order they took each status."""
        self._unit = NodeKind.CHANGE if self.phase is Phase.APPLY else NodeKind.RESOURCE
        self._tallies: dict[int, Counter[Status]] = {}
        self.counts: Counter[Status] = Counter()
        """An apply counts operations. A plan counts objects, and an unexpanded block as one."""
        for number, node in enumerate(self.nodes):
            if self._is_listed(number):
                self.listed[Status.WAITING][number] = None
            self.counts[Status.WAITING] += node.kind is self._unit

    def take(self, event: NodeChanged | ObjectsFound | ObjectChanged | Logged) -> None:
        if isinstance(event, NodeChanged):
            self._move_node(event)
        elif isinstance(event, ObjectChanged):
            self._move_object(event)
        elif isinstance(event, ObjectsFound):
            self._expand(event)
        else:
            lines = by_line(event)
            self.log += lines
            self.logs.setdefault(event.node, []).extend(lines)

    def defer(self, blocks: Iterable[Deferred]) -> None:
        """Marks the blocks and all that needs them, except where only a destroy waits."""
        labels = {each.address for each in blocks if each.kind != "destroy"}
        for number in self.order if labels else ():
            node = self.nodes[number]
            if node.label in labels or not self.deferred.isdisjoint(node.waits_for):
                self.deferred.add(number)

    @property
    def deferred_counts(self) -> Counter[Status]:
        """This part of `counts` stands for deferred blocks."""
        found: Counter[Status] = Counter()
        for node in self.deferred:
            if self.nodes[node].kind is self._unit:
                found.update(self.tally(node) if node in self.objects else [self.status[node]])
        return found

    @property
    def finished(self) -> int:
        return sum(self.counts[status] for status in ENDED)

    @cached_property
    def order(self) -> list[int]:
        """Lists every node, after those that it waits for."""
        edges = {number: node.waits_for for number, node in enumerate(self.nodes)}
        return list(TopologicalSorter(edges).static_order())

    def seconds(self, node: int, now: float) -> float | None:
        started = self.started.get(node)
        return None if started is None else max(0.0, self.ended.get(node, now) - started)

    def tally(self, node: int) -> Counter[Status]:
        """Counts how many of a resource node's objects have each status."""
        return self._tallies.get(node) or Counter()

    def awaited(self, node: int, limit: int) -> list[int]:
        """Gives up to `limit` unfinished nodes that this one waits for, looking through values."""
        found: list[int] = []
        seen, stack = {node}, [node]
        while stack:
            for other in self.nodes[stack.pop()].waits_for:
                if other in seen or self.status[other] in ENDED:
                    continue
                seen.add(other)
                passive = self.status[other] is Status.WAITING and not self._is_listed(other)
                (stack if passive else found).append(other)
                if len(found) == limit:
                    return found
        return found

    def _is_listed(self, node: int) -> bool:
        kind = self.nodes[node].kind
        return kind is NodeKind.CHANGE if self.phase is Phase.APPLY else kind in _LISTED

    def _move_node(self, event: NodeChanged) -> None:
        node, status = event.node, event.status
        before, self.status[node] = self.status[node], status
        self.listed[before].pop(node, None)
        if status is Status.FAILED or self._is_listed(node):
            self.listed[status][node] = None
        if self.nodes[node].kind is self._unit and node not in self.objects:
            self.counts[before] -= 1
            self.counts[status] += 1
        if status is Status.RUNNING:
            self.started.setdefault(node, event.at)
        elif status in ENDED:
            self.ended[node] = event.at
            self.running.pop(node, None)
            self._skip_leftovers(node)
        if event.blocked_by is not None:
            self.blocked_by[node] = event.blocked_by

    def _expand(self, event: ObjectsFound) -> None:
        if event.node not in self.objects:
            self.counts[self.status[event.node]] -= 1
        objects = self.objects.setdefault(event.node, {})
        found = dict.fromkeys((a for a in event.addresses if a not in objects), Status.QUEUED)
        objects.update(found)
        self._tallies.setdefault(event.node, Counter())[Status.QUEUED] += len(found)
        self.counts[Status.QUEUED] += len(found)

    def _move_object(self, event: ObjectChanged) -> None:
        running = self.running.setdefault(event.node, {})
        if event.status is Status.RUNNING:
            running[event.address] = event
        else:
            running.pop(event.address, None)
        if event.address in self.objects.get(event.node, ()):
            between_steps = event.status is Status.DONE and event.operation is not Operation.PLAN
            self._set(event.node, event.address, Status.QUEUED if between_steps else event.status)

    def _skip_leftovers(self, node: int) -> None:
        for address, status in self.objects.get(node, {}).items():
            if status not in ENDED:
                self._set(node, address, Status.SKIPPED)

    def _set(self, node: int, address: ObjectAddress, status: Status) -> None:
        before, self.objects[node][address] = self.objects[node][address], status
        for counter in self.counts, self._tallies[node]:
            counter[before] -= 1
            counter[status] += 1
