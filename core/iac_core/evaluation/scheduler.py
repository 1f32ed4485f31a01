"""Runs the nodes of a graph, each once all that it waits for are done."""

import asyncio
from collections.abc import Callable, Container, Coroutine, Sequence
from functools import partial
from heapq import heappop, heappush
from time import monotonic
from typing import TypeAlias

from iac_core.evaluation.run_context import RunContext
from iac_core.events import GraphBuilt, GraphNode, NodeChanged, Phase, Status
from iac_core.graphs import dependents

Work: TypeAlias = Status | Coroutine[None, None, Status]
"""Work is how a node ended or, if it takes time, the coroutine that will say."""


class Scheduler:
    """Walks a graph. A failure cancels nothing: what is in flight always runs to its end."""

    def __init__(
        self,
        run: RunContext,
        nodes: Sequence[GraphNode],
        start: Callable[[int], Work],
        urgency: Sequence[float] | None = None,
        orders_only: Container[int] = (),
    ) -> None:
        """A node in `orders_only` starts once all that it waits for have ended, even in failure."""
        self._orders_only = orders_only
        self._urgency = urgency or [0.0] * len(nodes)
        self._run = run
        self._nodes = nodes
        self._start = start
        self._dependents = dependents([node.waits_for for node in nodes])
        self._remaining = [len(node.waits_for) for node in nodes]
        self._ready = sorted(
            (-self._urgency[node], node) for node, count in enumerate(self._remaining) if not count
        )
        self._running: set[asyncio.Task[Status]] = set()
        self._wake = asyncio.Event()
        self._bug: BaseException | None = None
        self.statuses = [Status.WAITING] * len(nodes)
        self.ended: list[int] = []
        """`ended` lists the nodes in the order in which they ended."""
        self.blockers: dict[int, int] = {}
        """`blockers` maps each skipped node to the failed one that it waited for."""

    async def walk(self, phase: Phase) -> None:
        self._run.sink(GraphBuilt(phase, self._nodes))
        while self._ready or self._running:
            while self._ready:
                self._begin(heappop(self._ready)[1])
            if self._running:
                self._wake.clear()
                await self._wake.wait()
        if self._bug:
            raise self._bug

    def _begin(self, node: int) -> None:
        if node in self.blockers or self._run.stopping:
            self._end(node, Status.SKIPPED)
            return
        try:
            work = self._start(node)
        except Exception as bug:  # raised again once the operations in flight have been recorded
            self._crash(node, bug)
            return
        if isinstance(work, Status):
            self._end(node, work)
        else:
            task = asyncio.create_task(work)
            self._running.add(task)
            task.add_done_callback(partial(self._finish, node))

    def _finish(self, node: int, task: asyncio.Task[Status]) -> None:
        self._running.remove(task)
        self._wake.set()
        if bug := task.exception():
            self._crash(node, bug)
        else:
            self._end(node, task.result())

    def _crash(self, node: int, bug: BaseException) -> None:
        self._bug = self._bug or bug
        self._run.halt()
        self._end(node, Status.FAILED)

    def _end(self, node: int, status: Status) -> None:
        self.statuses[node] = status
        self.ended.append(node)
        blocker = self.blockers.get(node)
        self._run.sink(NodeChanged(node, status, monotonic(), blocker))
        if status is Status.FAILED:
            blocker = node
        for dependent in self._dependents[node]:
            if blocker is not None and dependent not in self._orders_only:
                self.blockers.setdefault(dependent, blocker)
            self._remaining[dependent] -= 1
            if not self._remaining[dependent]:
                heappush(self._ready, (-self._urgency[dependent], dependent))
