"""Defines a request to stop a run, and the blocking calls that give way to it."""

import asyncio
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from enum import IntEnum
from typing import TypeVar

from iac_core.diagnostics import error
from iac_core.stack import start_thread

_T = TypeVar("_T")
_GRACE_SECONDS = 1.0


class Stop(IntEnum):
    """Says how firmly a run is asked to stop. Each level includes those before it."""

    GRACEFUL = 1
    """Start nothing new, and let the operations in flight finish."""
    INTERRUPT = 2
    """Send the providers `Stop`, and kill the provisioners."""
    KILL = 3
    """Kill the providers, and stop waiting for a backend that does not answer."""


class StopSignal:
    """Carries a `Stop` from any thread to the event loop of one run. Its level only rises."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._loop = loop
        self._level = 0
        self._callbacks: dict[object, tuple[Stop, Callable[[], object]]] = {}

    def send(self, level: Stop) -> None:
        """Raises the level. This is safe in any thread and in a signal handler."""
        self._level = max(self._level, level)
        with suppress(RuntimeError):  # The loop has closed, so the run is over.
            self._loop.call_soon_threadsafe(self._deliver)

    def reached(self, level: Stop = Stop.GRACEFUL) -> bool:
        return self._level >= level

    @contextmanager
    def on(self, level: Stop, callback: Callable[[], object]) -> Iterator[None]:
        """Calls `callback` once, on the loop, if the level is reached before the block ends."""
        key = object()
        self._callbacks[key] = level, callback
        if self.reached(level):
            self._loop.call_soon(self._deliver)
        try:
            yield
        finally:
            self._callbacks.pop(key, None)

    def _deliver(self) -> None:
        for key, (level, callback) in list(self._callbacks.items()):
            if self.reached(level):
                del self._callbacks[key]
                callback()

    async def in_thread(
        self,
        call: Callable[[], _T],
        give_up_at: Stop,
        undo: Callable[[], object] = lambda: None,
        remedy: str = "",
    ) -> _T:
        """Runs a call that may wait on a network, without blocking the loop.

        Once the run is stopped at `give_up_at`, the call has a moment to end and is then left
        behind. If it succeeds later all the same, `undo` is called in its thread.
        The error for a call that was left behind ends with `remedy`.
        """
        outcome: asyncio.Future[_T] = self._loop.create_future()
        unclaimed = threading.Lock()

        def work() -> None:
            try:
                result = call()
            except BaseException as failure:  # handed to the waiting coroutine
                if unclaimed.acquire(blocking=False):
                    self._loop.call_soon_threadsafe(outcome.set_exception, failure)
                return
            if unclaimed.acquire(blocking=False):
                self._loop.call_soon_threadsafe(outcome.set_result, result)
            else:
                with suppress(Exception):  # Nobody is left to tell.
                    undo()

        def give_up() -> None:
            if unclaimed.acquire(blocking=False):
                detail = "The run was stopped while it waited for a backend or another server."
                detail = f"{detail} {remedy}".rstrip()
                outcome.set_exception(error("No answer before the run was stopped", detail))

        start_thread(work, daemon=True)
        with self.on(give_up_at, lambda: self._loop.call_later(_GRACE_SECONDS, give_up)):
            return await outcome
