"""Limits how many operations run at once."""

import asyncio
from heapq import heappop, heappush
from itertools import count


class Slots:
    """Limits concurrency, serving the most urgent waiter first, and equals in turn."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._free = size
        self._waiting: list[tuple[float, int, asyncio.Future[None]]] = []
        self._turn = count()

    @property
    def is_full(self) -> bool:
        return not self._free

    async def acquire(self, urgency: float = 0.0) -> None:
        if self._free:
            self._free -= 1
            return
        granted: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        heappush(self._waiting, (-urgency, next(self._turn), granted))
        await granted

    def release(self) -> None:
        if self._waiting:
            heappop(self._waiting)[2].set_result(None)
        else:
            self._free += 1
