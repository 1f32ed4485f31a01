"""The bridge between the screen's event loop and the engine's thread."""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import Callable, Coroutine, Sequence
from concurrent.futures import Future, wait
from typing import TYPE_CHECKING, Any, TypeVar

from iac_core.engine.settings import Settings
from iac_core.engine.thread import EngineThread
from iac_core.events import Event

if TYPE_CHECKING:
    from iac_core.engine.project import Project

T = TypeVar("T")
Listener = Callable[[Sequence[Event]], None]
_BATCH_SECONDS = 0.1
_FLOOD_SECONDS = 0.5
_FLOOD = 100
"""So many events in a batch mean that the engine is short of processor time, which frames take."""


def _unheard(events: Sequence[Event]) -> None:
    """A trial plan or a question is no part of the run that the screen follows."""


class Engine:
    """Runs one job at a time. A job goes on when its caller is cancelled, until `close`."""

    def __init__(self, settings: Settings) -> None:
        self.project: Project | None = None
        self.settings = settings
        self._events: deque[Event] = deque()
        self._thread: EngineThread | None = None
        self._job: Future[Any] | None = None
        self._turn = asyncio.Lock()

    @property
    def busy(self) -> bool:
        return self._job is not None and not self._job.done()

    async def opened(self) -> Project:
        if self.project is not None:
            return self.project
        async with self._turn:
            return self.project or await self._wait(self._open(), _unheard)

    async def run(
        self, job: Callable[[Project], Coroutine[Any, Any, T]], listener: Listener = _unheard
    ) -> T:
        """Runs a job on the engine's thread. `listener` is given its events, in batches."""
        project = await self.opened()
        async with self._turn:
            project.settings = self.settings
            return await self._wait(job(project), listener)

    def stop(self, *, hard: bool = False) -> None:
        if self.project is not None and self.busy:
            self.project.stop(hard=hard)

    def close(self) -> None:
        """Waits for the job in hand, then ends the providers and the thread."""
        if self._thread is None:
            return
        if self._job is not None:
            wait([self._job])
        if self.project is not None:
            self._thread.submit(self.project.close())
        self._thread.close()
        self._thread = None

    async def _open(self) -> Project:
        # Imported here, on the engine's thread, so that the first frame does not wait for it.
        from iac_core.engine.project import Project

        self.project = Project(self.settings, self._events.append)
        return self.project

    async def _wait(self, work: Coroutine[Any, Any, T], listener: Listener) -> T:
        self._thread = self._thread or EngineThread()
        self._job = job = self._thread.submit(work)
        result = asyncio.wrap_future(job)
        # If the screen goes first, asyncio would print the job's failure as a traceback.
        result.add_done_callback(lambda done: done.cancelled() or done.exception())
        count = 0
        while not result.done():
            await asyncio.wait(
                [result], timeout=_FLOOD_SECONDS if count > _FLOOD else _BATCH_SECONDS
            )
            count = len(self._events)
            listener([self._events.popleft() for _ in range(count)])
        return result.result()
