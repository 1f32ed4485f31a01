"""The workflow knows the current stage and what it allows, and runs one step at a time."""

from __future__ import annotations

import time
from collections.abc import Callable, Coroutine, Iterable, Mapping, Sequence
from typing import Any

from iac_core import api
from iac_core.diagnostics import DiagnosticError
from iac_core.events import Event, Phase
from iac_tui.present.plan.repository_review import LONE, RepositoryReview
from iac_tui.session import stages
from iac_tui.session.launch import Launch
from iac_tui.session.open_roots import OpenRoots
from iac_tui.session.progress import PhaseTime, Progress

Work = Coroutine[Any, Any, None]
Spawn = Callable[[Work], object]


class Workflow:
    """Screens read it. Only the plan loop and the applier move it on, and each move is redrawn."""

    def __init__(
        self, launch: Launch, roots: OpenRoots, spawn: Spawn, redraw: Callable[[], object]
    ) -> None:
        self.launch = launch
        self.redraw = redraw
        self.stage: stages.Stage = stages.Planning()
        self.progress = Progress(time.monotonic)
        """This is the lone root's progress. For several roots it has the phases of the whole."""
        self.phase = Phase.LOAD
        self._roots = roots
        self._progresses = {LONE: self.progress}
        self.busy = False
        self.round = 1
        """The latest plan that was started is for this round."""
        self.runs = 0
        """This counts the runs that have ended."""
        self.blocking_lock: api.LockInfo | None = None
        """This lock stopped the latest run, and its holder's death would not have released it."""
        self.locked_root = LONE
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
    def settled_stage(self) -> stages.Stage:
        """A diff that is not refreshed yet says nothing of how a run has ended."""
        return self.stage.covered if isinstance(self.stage, stages.Refreshing) else self.stage

    @property
    def round_name(self) -> str:
        """Names the round on the screen, unless there is only one."""
        if isinstance(self.stage, stages.WITH_REVIEW):
            return self.stage.review.round_name
        return f"Round {self.round}" if self.round > 1 else ""

    @property
    def may_plan(self) -> bool:
        return not self.launch.plan_file and not self.is_applying

    @property
    def approvable(self) -> RepositoryReview | None:
        """Gives the plan on the screen, if it is current and has something to apply."""
        stage = self.settled_stage
        if self.busy or not self.launch.may_apply or not isinstance(stage, stages.Reviewing):
            return None
        return stage.review if stage.review.is_applicable and not stage.problems else None

    def progress_of(self, root: str) -> Progress:
        if root not in self._progresses:
            self._progresses[root] = Progress(lambda: self.progress.clock())
        return self._progresses[root]

    def begin(self, phase: Phase, roots: Iterable[str] = ()) -> None:
        """The engine reports a lone root's phases. Those of several roots together are ours."""
        self.phase = phase
        self.progress.begin(phase)
        if self._roots.are_many:
            self.progress.phases[phase] = PhaseTime(self.progress.clock())
            for name in roots:
                self.progress_of(name).expect(Phase.LOAD if phase is Phase.PLAN else phase)

    def advance(self, ended: Phase, phase: Phase, roots: Iterable[str]) -> None:
        if self._roots.are_many:
            self.finish(ended, failed=False)
            self.begin(phase, roots)

    def finish(self, *phases: Phase, failed: bool) -> None:
        """Ends whichever of these phases is under way for several roots."""
        for phase in phases if self._roots.are_many else ():
            if (began := self.progress.phases.get(phase)) and began.ended is None:
                self.progress.phases[phase] = PhaseTime(
                    began.started, self.progress.clock(), failed
                )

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

    def take(self, events: Mapping[str, Sequence[Event]]) -> None:
        for name, own in events.items():
            self.progress_of(name).take(own)
        self.redraw()

    def note_lock(self, root: str, error: DiagnosticError) -> None:
        """Remembers the lock behind an error, if the user may be offered to release it."""
        if not isinstance(error, api.StateLocked) or not self.launch.may_apply:
            return
        if error.outlives_holder and error.holder.id:
            self.locked_root, self.blocking_lock = root, error.holder
