"""Defines the caller's handle on an operation that has been started."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Callable, Coroutine, Generator, Iterator
from concurrent.futures import wait
from contextlib import suppress
from itertools import count
from threading import Lock
from typing import Any, Generic, TypeVar

from iac_core.diagnostics import Diagnostic
from iac_core.events import Diagnosed, Event, RunEvent, RunStarted, Sink
from iac_core.runtime.event_loop import LoopThread
from iac_core.stopping import Stop, StopSignal

T = TypeVar("T")
_BATCH_SECONDS = 0.1
_ids = count(1)


class Channel:
    """Carries an operation's events to its `Run`, and a request to stop back from it."""

    def __init__(self, stop: StopSignal) -> None:
        self.id = next(_ids)
        self.stop = stop
        self.events: deque[RunEvent] = deque()
        self.diagnostics: list[Diagnostic] = []

    def sink(self, root: str) -> Sink:
        """Gives the function that sends events in the name of one root."""
        id, append = self.id, self.events.append

        def send(event: Event) -> None:
            if type(event) is Diagnosed:
                self.diagnostics.append(event.diagnostic)
            elif type(event) is RunStarted:
                self.diagnostics.clear()
            append(RunEvent(root, id, event))

        return send


class Run(Generic[T]):
    """Controls one operation that is under way on the runtime's thread.

    Any thread may use this handle.

    `result()` and `await` both give the operation's result, or raise its `DiagnosticError`.
    Cancelling a task that awaits a run does not stop the run: `stop` does.
    """

    def __init__(
        self, thread: LoopThread, operation: Callable[[Channel], Coroutine[Any, Any, T]]
    ) -> None:
        self._channel = Channel(StopSignal(thread.loop))
        self._future = thread.submit(operation(self._channel))
        self.id = self._channel.id
        self._taking = Lock()
        self._endings: dict[asyncio.AbstractEventLoop, asyncio.Future[None]] = {}

    @property
    def done(self) -> bool:
        """Whether the run has ended, with a result or an error."""
        return self._future.done()

    def when_done(self, callback: Callable[[], object]) -> None:
        """Calls back when the run ends, on the runtime's thread, or at once if it has ended."""
        self._future.add_done_callback(lambda _: callback())

    def wait(self, timeout: float | None = None) -> bool:
        """Blocks until the run ends or the time is up, and says whether it has ended."""
        return bool(wait([self._future], timeout).done)

    def result(self, timeout: float | None = None) -> T:
        """Blocks until the run ends. Raises `TimeoutError` if the time is up first."""
        return self._future.result(timeout)

    def __await__(self) -> Generator[Any, None, T]:
        yield from self.wait_async().__await__()
        return self.result()

    def stop(self, level: Stop = Stop.GRACEFUL) -> None:
        """Asks the run to end early. It still saves the state and releases the lock."""
        self._channel.stop.send(level)

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        """Returns the errors and warnings that the run has reported so far."""
        return tuple(self._channel.diagnostics)

    def take_events(self) -> list[RunEvent]:
        """Removes and returns the events that have come since the last call, without waiting."""
        events = self._channel.events
        with self._taking:
            return [events.popleft() for _ in range(len(events))]

    def events(self) -> Iterator[RunEvent]:
        """Yields the run's events until it ends, blocking in between."""
        ended = False
        while not ended:
            ended = self.wait(_BATCH_SECONDS)
            yield from self.take_events()

    async def __aiter__(self) -> AsyncIterator[RunEvent]:
        """Yields the run's events until it ends, on the caller's event loop."""
        ended = False
        while not ended:
            ended = await self.wait_async(_BATCH_SECONDS)
            for event in self.take_events():
                yield event

    async def wait_async(self, timeout: float | None = None) -> bool:
        """Waits as `wait` does, but on the caller's event loop."""
        loop = asyncio.get_running_loop()
        if loop not in self._endings:
            ending = self._endings[loop] = loop.create_future()

            def wake() -> None:
                with suppress(RuntimeError):  # The caller's loop has closed, so nobody waits.
                    loop.call_soon_threadsafe(ending.set_result, None)

            self.when_done(wake)
        return bool((await asyncio.wait([self._endings[loop]], timeout=timeout))[0])
