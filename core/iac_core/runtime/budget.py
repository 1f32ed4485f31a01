"""Holds the limits that all the roots of a runtime share, on provider processes and calls."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Protocol

from iac_core.parallelism import Slots


class Closable(Protocol):
    """Closes the providers of one root, which start again when they are next needed."""

    async def close(self) -> None: ...


class Budget:
    """Bounds how many roots have providers alive, since one process may hold hundreds of MB."""

    def __init__(self, roots: int, calls: int | None) -> None:
        self.calls = Slots(calls) if calls else None
        """`calls` limits the operations in flight across all roots, if there is such a limit."""
        self._size = roots
        self._places = asyncio.Semaphore(roots)
        self._working: set[Closable] = set()
        self._idle: dict[Closable, None] = {}
        """These pools wait for their root's next operation, the longest waiting first."""

    @asynccontextmanager
    async def using(self, pool: Closable, *, walks: bool) -> AsyncIterator[None]:
        """Spans one operation. One that `walks` a graph waits for a place, in order of asking."""
        self._idle.pop(pool, None)
        async with AsyncExitStack() as place:
            if walks:
                await place.enter_async_context(self._places)
            self._working.add(pool)
            try:
                while self._idle and len(self._idle) + len(self._working) > self._size:
                    oldest = next(iter(self._idle))
                    del self._idle[oldest]
                    await oldest.close()
                yield
            finally:
                self._working.discard(pool)
                self._idle[pool] = None
