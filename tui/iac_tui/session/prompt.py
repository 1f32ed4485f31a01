"""What is typed at the console: an expression that may take several lines, and those before it."""

import re
from collections.abc import Iterable


def is_unfinished(text: str) -> bool:
    """Whether a bracket is still open, outside quoted strings."""
    bare = re.sub(r'"(?:[^"\\]|\\.)*"', "", text)
    return sum(map(bare.count, "([{")) > sum(map(bare.count, ")]}"))


class Recall:
    """Steps through earlier lines, and keeps the one that was being typed."""

    def __init__(self) -> None:
        self._lines: list[str] = []
        self._back = 0
        self._draft = ""

    def start_with(self, older: Iterable[str]) -> None:
        self._lines[:0] = older

    def add(self, line: str) -> None:
        if line and self._lines[-1:] != [line]:
            self._lines.append(line)
        self._back = 0

    def step(self, back: int, typed: str) -> str:
        if not self._back:
            self._draft = typed
        self._back = max(0, min(self._back + back, len(self._lines)))
        return self._lines[-self._back] if self._back else self._draft
