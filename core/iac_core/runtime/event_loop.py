"""Runs the thread and the event loop that every operation runs on."""

import asyncio
import os
import sys
from collections.abc import Coroutine
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, TypeVar

import uvloop

from iac_core.stack import start_thread

_T = TypeVar("_T")


class LoopThread:
    """The thread is no daemon and cancels nothing, so an apply outlives whatever started it."""

    def __init__(self) -> None:
        self.loop = uvloop.new_event_loop()
        self._thread = start_thread(self._serve, daemon=False)

    def _serve(self) -> None:
        _schedule_as_batch_work()
        with asyncio.Runner(loop_factory=lambda: self.loop):
            self.loop.run_forever()

    def submit(self, coroutine: Coroutine[Any, Any, _T]) -> Future[_T]:
        return asyncio.run_coroutine_threadsafe(coroutine, self.loop)

    def close(self) -> None:
        self.loop.call_soon_threadsafe(self.loop.stop)
        self._thread.join()


def _schedule_as_batch_work() -> None:
    """Keeps this thread, and the threads and providers that it starts, from preempting each other.

    Each provider call wakes three of them. They keep their share of the processor, and are switched
    between a third as often.
    """
    if sys.platform == "linux":
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
