"""Limits how many operations run at once."""

import asyncio
from heapq import heappop, heappush
from itertools import count

USUAL_PARALLELISM = 10


class Slots:
    """Limits concurrency, serving the most urgent waiter first, and equals in turn."""

    def __init__(self, size: int | None = None, *, widest: int = 0) -> None:
        self.is_given = size is not None
        """Somebody has chosen the size, so nothing may go beyond it."""
        self.size = self._free = size or USUAL_PARALLELISM
        self.widest = max(self.size, widest)
        """This many workers can keep the slots busy, however far `resize` takes them."""
        self._waiting: list[tuple[float, int, asyncio.Future[None]]] = []
        self._turn = count()

    @property
    def is_full(self) -> bool:
        return self._free <= 0

    async def acquire(self, urgency: float = 0.0) -> None:
        if self._free > 0:
            self._free -= 1
            return
        granted: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        heappush(self._waiting, (-urgency, next(self._turn), granted))
        await granted

    def release(self) -> None:
        if self._waiting and self._free >= 0:
            heappop(self._waiting)[2].set_result(None)
        else:
            self._free += 1

    def resize(self, size: int) -> None:
        """Changes the limit. A narrower one takes effect as the slots in use are released."""
        growth, self.size = size - self.size, size
        self._free += min(growth, 0)
        for _ in range(growth):
            self.release()
