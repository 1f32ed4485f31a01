"""Starts threads with room for recursion, by which expressions, values and types are walked."""

import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

_T = TypeVar("_T")
_STACK_BYTES = 256 * 1024 * 1024
_RECURSION_LIMIT = 20_000
_sizing = threading.Lock()


def start_thread(target: Callable[[], object], *, daemon: bool) -> threading.Thread:
    """Starts a thread whose stack holds input that is nested up to the stated limits."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION_LIMIT))
    thread = threading.Thread(target=target, daemon=daemon)
    with _sizing:
        usual = threading.stack_size(_STACK_BYTES)
        try:
            thread.start()
        finally:
            threading.stack_size(usual)
    return thread


def start_call(call: Callable[[], _T]) -> Future[_T]:
    """Starts a call in such a thread, which does not keep the program from ending."""
    outcome = Future[_T]()

    def work() -> None:
        try:
            outcome.set_result(call())
        except BaseException as failure:  # raised again in the caller's thread
            outcome.set_exception(failure)

    start_thread(work, daemon=True)
    return outcome


def with_deep_stack(call: Callable[[], _T]) -> _T:
    """Makes a call in such a thread, and blocks until it has ended."""
    return start_call(call).result()
