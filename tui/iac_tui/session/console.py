"""The console takes expressions of several lines, recalls earlier ones, and answers in lines."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from iac_core import api
from iac_core.diagnostics import DiagnosticError
from iac_core.plans.model import PlanOptions
from iac_tui.present.console import result_text
from iac_tui.present.diagnostics import diagnostics_lines
from iac_tui.present.plan.repository_review import RepositoryReview
from iac_tui.present.text.lines import Line, text_lines
from iac_tui.session.launch import ConsoleView
from iac_tui.session.open_root import OpenRoot
from iac_tui.session.open_roots import refuse_unrefreshed

if TYPE_CHECKING:
    from iac_core.api import Console, Mask, Root


def is_unfinished(text: str) -> bool:
    """Says whether a bracket is still open, outside quoted strings."""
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


async def open_console(
    root: OpenRoot, view: ConsoleView, review: RepositoryReview | None
) -> Console:
    """For planned values without a plan to take them from, it makes one that nobody can apply."""
    plan = None
    if review:
        refuse_unrefreshed(review.planned, "Planned values are loaded")
        plan = own.plan if (own := review.roots.get(root.name)) else None
    if view.is_planned and plan is None:
        plan = await root.follow(root.api.plan(api.PlanRequest(PlanOptions(allow_deferral=True))))
        if plan.errored:
            raise DiagnosticError(*plan.diagnostics)
    return await root.follow(root.api.console(view.module, plan))


async def answer_lines(console: Console, text: str, mask: Mask) -> list[Line]:
    try:
        result = await console.evaluate(text, remember=True)
    except DiagnosticError as error:
        return diagnostics_lines(error.diagnostics)
    return text_lines(result_text(result, mask))


def earlier_lines(root: Root) -> list[str]:
    """Gives none if the workspace cannot be told. Loading the console reports that error."""
    try:
        return root.history().expressions()
    except DiagnosticError:
        return []
