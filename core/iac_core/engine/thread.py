"""The thread that the engine runs on."""

import asyncio
import sys
import threading
from collections.abc import Coroutine
from concurrent.futures import Future, wait
from typing import Any, TypeVar

import uvloop

_T = TypeVar("_T")

# Expressions, values and types are walked by recursion, up to the stated limits on nesting.
_STACK_BYTES = 256 * 1024 * 1024
_RECURSION_LIMIT = 20_000


class EngineThread:
    """Not a daemon, and cancels nothing, so that an apply outlives whatever started it."""

    def __init__(self) -> None:
        self._loop = uvloop.new_event_loop()
        self._pending: set[Future[Any]] = set()
        self._thread = threading.Thread(target=self._serve, name="engine")
        sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION_LIMIT))
        usual = threading.stack_size(_STACK_BYTES)
        self._thread.start()
        threading.stack_size(usual)

    def _serve(self) -> None:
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
