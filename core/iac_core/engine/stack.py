"""Room for recursion: expressions, values and types are walked by it, up to the stated limits."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_STACK_BYTES = 256 * 1024 * 1024
_RECURSION_LIMIT = 20_000


@contextmanager
def deep_stacks() -> Iterator[None]:
    """A thread that is started inside has that room."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION_LIMIT))
    usual = threading.stack_size(_STACK_BYTES)
    try:
        yield
    finally:
        threading.stack_size(usual)
