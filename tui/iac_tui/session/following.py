"""A follower keeps the engine's answer up to date with a question that may change at any time."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

from iac_core.diagnostics import DiagnosticError
from iac_tui.session.workflow import Spawn

T = TypeVar("T")


class Follower(Generic[T]):
    """Asks one question at a time, and skips those that were overtaken while it waited."""

    def __init__(self, spawn: Spawn, changed: Callable[[], object]) -> None:
        self.answer: T | DiagnosticError | None = None
        """The answer is None until the latest question has one."""
        self._spawn = spawn
        self._changed = changed
        self._question: object = None
        self._ask: Callable[[], Awaitable[T]] | None = None
        self._running = False

    def want(self, question: object, ask: Callable[[], Awaitable[T]]) -> None:
        """Does nothing if the question is the same as the last."""
        if question == self._question:
            return
        self._question, self._ask, self.answer = question, ask, None
        if not self._running:
            self._running = True
            self._spawn(self._catch_up())
        self._changed()

    async def _catch_up(self) -> None:
        while ask := self._ask:
            self._ask = None
            try:
                answer: T | DiagnosticError = await ask()
            except DiagnosticError as error:
                answer = error
        self.answer, self._running = answer, False
        self._changed()
