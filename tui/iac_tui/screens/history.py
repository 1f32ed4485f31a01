"""The History tab lists the past applies in this directory and workspace."""

from __future__ import annotations

import asyncio
import time
from typing import TYPE_CHECKING

from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal

from iac_core.diagnostics import DiagnosticError
from iac_core.events import Status
from iac_core.plans.model import PlanMode
from iac_tui.present.graph.statuses import MARKS
from iac_tui.present.plan.kinds import LATER, Kind, action_kind
from iac_tui.present.results import duration
from iac_tui.present.text.fitting import spread
from iac_tui.present.text.lines import Line, Role, Span, counted
from iac_tui.screens.pane import Pane
from iac_tui.session.session import Session
from iac_tui.widgets.keys import Keys
from iac_tui.widgets.line_list import LineList, SideList

if TYPE_CHECKING:
    from iac_core.api import PastApply, PastChange

_NO_RUNS = "Nothing has been applied here yet."


class HistoryTab(Pane):
    def __init__(self, session: Session, keys: Keys) -> None:
        super().__init__(session, keys)
        self._list = LineList(id="runs", classes="pane first", placeholder=_NO_RUNS)
        self._changes = SideList(id="past", classes="pane")
        self._runs: list[PastApply] = []
        self._read_after: tuple[int, str, str] | None = None

    def compose(self) -> ComposeResult:
        with Horizontal():
            yield from (self._list, self._changes)

    def on_mount(self) -> None:
        self._list.label((Span("Applies", Role.HEADING),))

    def sync(self) -> None:
        now = id(self.session.applier.ending), self.session.root.name, self.session.root.workspace
        if now != self._read_after:
            self._read_after = now
            self.run_worker(self._read(), exclusive=True)

    async def _read(self) -> None:
        root = self.session.root.api
        try:
            self._runs = await asyncio.to_thread(lambda: root.history().runs())
        except DiagnosticError as error:
            self.say(str(error), warning=True)
        self._list.show(
            len(self._runs), lambda row: _run_line(self._runs[row], self._list.text_width), 0
        )
        self._show_run()

    @on(LineList.Toggled)
    def _toggled(self, event: LineList.Toggled) -> None:
        if self._runs:
            self.screen.set_focus(self._list if event.opening is False else self._changes)

    @on(LineList.Moved, "#runs")
    def _show_run(self) -> None:
        pane = self._changes
        pane.display = bool(self._runs)
        self.set_class(not self._runs, "empty")
        if not self._runs:
            return
        run = self._runs[self._list.cursor]
        changes = sorted(run.changes, key=lambda c: (c.ending.value == "done", -c.seconds))
        mode = "" if run.mode is PlanMode.NORMAL else f"{run.mode.value} mode, "
        number = f" in round {run.round}" * (run.failed and _is_a_round(run))
        about = f"{number} · {mode}{counted(len(changes), 'change')} in {duration(run.seconds)}"
        left = Span(f"{counted(run.deferred, 'block')} deferred" * bool(run.deferred), LATER.role)
        pane.label((_result(run), Span(about)), (left,))
        pane.show(len(changes), lambda row: self._change_line(changes[row]), 0)

    def _change_line(self, change: PastChange) -> Line:
        status, kind = Status(change.ending.value), action_kind(change.action)
        if kind is Kind.NO_OP:
            kind = Kind.IMPORT if change.imported else Kind.MOVE
        name = (
            Span(f" {kind.symbol} ", kind.role),
            Span(self.session.root.mask.mask(change.address)),
        )
        note = duration(change.seconds) if status is Status.DONE else status.value
        return spread((MARKS[status], *name), (Span(note, Role.MUTED),), self._changes.text_width)


def _result(run: PastApply) -> Span:
    if run.stopped:
        return Span("STOPPED", Role.ERROR)
    if run.failed:
        return Span("FAILED", Role.ERROR)
    return Span(f"Round {run.round}" if _is_a_round(run) else "Applied", Role.SUCCESS)


def _is_a_round(run: PastApply) -> bool:
    return bool(run.deferred) or run.round > 1


def _run_line(run: PastApply, width: int) -> Line:
    when = time.strftime("%Y-%m-%d %H:%M  ", time.localtime(run.finished_at))
    size = Span(counted(len(run.changes), "change"), Role.MUTED)
    return spread((Span(when), _result(run)), (size,), width)
