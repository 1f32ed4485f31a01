"""Keeps an answer from the engine up to date with a question that may change at any time."""

from __future__ import annotations

from collections.abc import Callable, Coroutine
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from iac_core.diagnostics import DiagnosticError
from iac_tui.session.engine import Engine
from iac_tui.session.session import Work

if TYPE_CHECKING:
    from iac_core.engine.project import Project

T = TypeVar("T")


class Follower(Generic[T]):
    """Asks one question at a time, and skips those that were overtaken while it waited."""

    def __init__(
        self, engine: Engine, spawn: Callable[[Work], object], changed: Callable[[], object]
    ) -> None:
        self.answer: T | DiagnosticError | None = None
        """None until the latest question has one."""
        self._engine = engine
        self._spawn = spawn
        self._changed = changed
        self._question: object = None
        self._job: Callable[[Project], Coroutine[Any, Any, T]] | None = None
        self._running = False

    def want(self, question: object, job: Callable[[Project], Coroutine[Any, Any, T]]) -> None:
        """Does nothing if the question is the same as the last."""
        if question == self._question:
            return
        self._question, self._job, self.answer = question, job, None
        if not self._running:
            self._running = True
            self._spawn(self._catch_up())
        self._changed()

    async def _catch_up(self) -> None:
        while job := self._job:
            self._job = None
            try:
                answer: T | DiagnosticError = await self._engine.run(job)
            except DiagnosticError as error:
                answer = error
        self.answer, self._running = answer, False
        self._changed()
