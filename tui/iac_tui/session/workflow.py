"""The workflow knows the current stage and what it allows, and runs one step at a time."""

from __future__ import annotations

import time
from collections.abc import Callable, Coroutine, Sequence
from typing import Any

from iac_core import api
from iac_core.diagnostics import DiagnosticError
from iac_core.events import Event
from iac_tui.present.plan.review import Review
from iac_tui.present.plan.rounds import round_name
from iac_tui.session import stages
from iac_tui.session.launch import Launch
from iac_tui.session.progress import Progress

Work = Coroutine[Any, Any, None]
Spawn = Callable[[Work], object]


class Workflow:
    """Screens read it. Only the plan loop and the applier move it on, and each move is redrawn."""

    def __init__(self, launch: Launch, spawn: Spawn, redraw: Callable[[], object]) -> None:
        self.launch = launch
        self.redraw = redraw
        self.stage: stages.Stage = stages.Planning()
        self.progress = Progress(time.monotonic)
        self.busy = False
        self.round = 1
        """The latest plan that was started is for this round."""
        self.runs = 0
        """This counts the runs that have ended."""
        self.blocking_lock: api.LockInfo | None = None
        """This lock stopped the latest run, and its holder's death would not have released it."""
        self._spawn = spawn
        self._queued: Callable[[], Work] | None = None

    @property
    def has_not_begun(self) -> bool:
        """The console opens without a plan, which would lock the state and call the providers."""
        return not self.runs and not self.busy

    @property
    def is_applying(self) -> bool:
        return isinstance(self.stage, stages.Applying)

    @property
    def round_name(self) -> str:
        """Names the round on the screen, unless there is only one."""
        if isinstance(self.stage, stages.Reviewing | stages.Applying | stages.Applied):
            return round_name(self.stage.review.plan)
        return f"Round {self.round}" if self.round > 1 else ""

    @property
    def may_plan(self) -> bool:
        return not self.launch.plan_file and not self.is_applying

    @property
    def approvable(self) -> Review | None:
        """Gives the plan on the screen, if it is current and has something to apply."""
        stage = self.stage
        if self.busy or not self.launch.may_apply or not isinstance(stage, stages.Reviewing):
            return None
        plan = stage.review.plan
        unfit = stage.problems or plan.errored or plan.is_empty or plan.prior_state is None
        return None if unfit else stage.review

    def start(self, work: Work, then: Callable[[], object] = lambda: None) -> None:
        """Runs `work` and whatever is queued meanwhile, and calls `then` once it is idle again."""

        async def run() -> None:
            await work
            while step := self._queued:
                self._queued = None
                await step()
            self.busy = False
            self.runs += 1
            self.redraw()
            then()

        self.busy, self.blocking_lock = True, None
        self._spawn(run())
        self.redraw()

    def queue(self, step: Callable[[], Work]) -> None:
        """Runs a step at once, or else after the current run, in place of any that is queued."""
        if self.busy:
            self._queued = step
        else:
            self.start(step())

    def enter(self, stage: stages.Stage) -> None:
        self.stage = stage
        self.redraw()

    def take(self, events: Sequence[Event]) -> None:
        self.progress.take(events)
        self.redraw()

    def note_lock(self, error: DiagnosticError) -> None:
        """Remembers the lock behind an error, if the user may be offered to release it."""
        if not isinstance(error, api.StateLocked) or not self.launch.may_apply:
            return
        if error.outlives_holder and error.holder.id:
            self.blocking_lock = error.holder
