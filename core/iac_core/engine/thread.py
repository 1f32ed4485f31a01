"""The thread that the engine runs on."""

import asyncio
import os
import sys
import threading
from collections.abc import Coroutine
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import Any, TypeVar

import uvloop

from iac_core.engine.stack import deep_stacks

_T = TypeVar("_T")


class EngineThread:
    """Not a daemon, and cancels nothing, so that an apply outlives whatever started it."""

    def __init__(self) -> None:
        self._loop = uvloop.new_event_loop()
        self._pending: set[Future[Any]] = set()
        self._thread = threading.Thread(target=self._serve, name="engine")
        with deep_stacks():
            self._thread.start()

    def _serve(self) -> None:
        _take_turns()
        with asyncio.Runner(loop_factory=lambda: self._loop):
            self._loop.run_forever()

    def submit(self, coroutine: Coroutine[Any, Any, _T]) -> Future[_T]:
        future = asyncio.run_coroutine_threadsafe(coroutine, self._loop)
        self._pending.add(future)
        future.add_done_callback(self._pending.discard)
        return future

    def close(self) -> None:
        """Waits for all that was submitted."""
        if self._thread.is_alive():
            wait(list(self._pending))
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()


def _take_turns() -> None:
    """Keeps this thread, and the threads and providers that it starts, from preempting each other.

    Each call wakes three of them. They keep their share of the processor, and are switched between
    a third as often.
    """
    if sys.platform == "linux":
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
