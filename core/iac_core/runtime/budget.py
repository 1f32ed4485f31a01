"""Holds the limits that all the roots of a runtime share, on provider processes and calls."""

import asyncio
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager
from typing import Protocol

from iac_core.diagnostics import error
from iac_core.parallelism import Slots
from iac_core.stopping import Stop, StopSignal


class Closable(Protocol):
    """Closes the providers of one root, which start again when they are next needed."""

    async def close(self) -> None: ...


class Budget:
    """Bounds how many roots have providers alive, since one process may hold hundreds of MB."""

    def __init__(self, roots: int, calls: int | None) -> None:
        self.calls = Slots(calls) if calls else None
        """`calls` limits the operations in flight across all roots, if there is such a limit."""
        self.size = roots
        self._places = asyncio.Semaphore(roots)
        self._placed: set[Closable] = set()
        self._working: set[Closable] = set()
        self._idle: dict[Closable, None] = {}
        """The pools that wait for their root's next operation, the longest waiting first."""

    @asynccontextmanager
    async def using(self, pool: Closable, stop: StopSignal, *, walks: bool) -> AsyncIterator[None]:
        """Spans one operation. One that `walks` a graph waits for a place, in order of asking."""
        try:
            await self._enter(pool, stop, walks=walks)
            yield
        finally:
            self._leave(pool)

    async def claim(self, pool: Closable, stop: StopSignal) -> None:
        """Waits for a place, for an operation that began without one and now needs providers."""
        if pool not in self._placed:
            self._leave(pool)
            await self._enter(pool, stop, walks=True)

    async def step_aside(self, pool: Closable, stop: StopSignal, wait: Awaitable[None]) -> None:
        """Lets another root have this one's place while it waits for something else."""
        walks = pool in self._placed
        self._leave(pool)
        await wait
        await self._enter(pool, stop, walks=walks)

    async def _enter(self, pool: Closable, stop: StopSignal, *, walks: bool) -> None:
        if walks:
            await self._take_place(stop)
            self._placed.add(pool)
        self._idle.pop(pool, None)
        self._working.add(pool)
        while self._idle and len(self._idle) + len(self._working) > self.size:
            oldest = next(iter(self._idle))
            del self._idle[oldest]
            await oldest.close()

    async def _take_place(self, stop: StopSignal) -> None:
        if not self._places.locked():
            await self._places.acquire()
            return
        waiting = asyncio.create_task(self._places.acquire())
        with stop.on(Stop.GRACEFUL, waiting.cancel):
            await asyncio.wait([waiting])
        if waiting.cancelled():
            raise error("The run was stopped", "It was waiting for other roots, and did nothing.")

    def _leave(self, pool: Closable) -> None:
        if pool in self._placed:
            self._placed.remove(pool)
            self._places.release()
        if pool in self._working:
            self._working.remove(pool)
            self._idle[pool] = None
