"""One sitting with a project: plan, review, apply, and round again."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable, Coroutine, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from iac_core.api import (
    MissingVariables,
    NoConfiguration,
    NotInitialised,
    Run,
    Settings,
    StateLocked,
    Stop,
)
from iac_core.diagnostics import DiagnosticError
from iac_core.events import Event, Phase
from iac_core.plans.results import ApplyResult
from iac_tui.present.plan.review import Review
from iac_tui.session import stages
from iac_tui.session.choices import Choices
from iac_tui.session.comparing import differences
from iac_tui.session.engine import Engine
from iac_tui.session.launch import Launch
from iac_tui.session.progress import Progress
from iac_tui.session.reviews import review_file, review_plan

if TYPE_CHECKING:
    from iac_core.api import LockInfo, PastApply, Variable

Work = Coroutine[Any, Any, None]


class Session:
    """Lives on the screen's event loop. Its commands return at once, and it reports each change."""

    def __init__(
        self,
        settings: Settings,
        launch: Launch,
        spawn: Callable[[Work], object],
        changed: Callable[[], object],
    ) -> None:
        self.launch = launch
        self.engine = Engine(settings)
        self.progress = Progress(time.monotonic)
        self.stage: stages.Stage = stages.Planning()
        self.choices = Choices(launch.options)
        self.asked: dict[str, Variable] = {}
        """The variables that only the user can give a value."""
        self.lock_in_the_way: LockInfo | None = None
        """One that stopped the latest run, and that its holder's death would not have released."""
        self.last_apply: stages.Applied | stages.Failed | None = None
        self.busy = False
        self.runs = 0
        """How many have ended."""
        self.read_files_at = time.time()
        self._spawn = spawn
        self._changed = changed
        self._next_reuses: bool | None = None
        """Whether the plan that is wanted next may reuse the refresh; None if none is wanted."""

    @property
    def settings(self) -> Settings:
        return self.engine.root.settings

    def mask(self, text: str) -> str:
        return self.engine.root.mask.mask(text)

    @property
    def has_not_begun(self) -> bool:
        """The console opens without a plan, which would lock the state and call the providers."""
        return not self.runs and not self.busy

    @property
    def may_plan(self) -> bool:
        return not self.launch.plan_file and not isinstance(self.stage, stages.Applying)

    @property
    def approvable(self) -> Review | None:
        """The plan on the screen, if it is current and there is something in it to apply."""
        stage = self.stage
        if self.busy or not self.launch.may_apply or not isinstance(stage, stages.Reviewing):
            return None
        plan = stage.review.plan
        unfit = stage.problems or plan.errored or plan.is_empty or plan.prior_state is None
        return None if unfit else stage.review

    async def past_runs(self) -> list[PastApply]:
        """Does not wait its turn with the engine, so that it can be read during an apply."""
        return await asyncio.to_thread(lambda: self.engine.root.history().runs())

    def plan(self, *, reuse_refresh: bool = False) -> None:
        """Requests made while a plan is running are met by one more."""
        self._next_reuses = reuse_refresh and self._next_reuses is not False
        if not self.busy:
            self._begin(self._plan_as_wanted())

    def choose(self, choices: Choices) -> None:
        self.choices = choices
        self.plan(reuse_refresh=True)

    def answer(self, answers: Mapping[str, str]) -> None:
        self.engine.use_variables(answers={**self.settings.answers, **answers})
        self.plan()

    def remember(self, answers: Mapping[str, str], files: Mapping[str, str]) -> None:
        """Secrets that later plans need, and that no file may hold."""
        self.engine.use_variables(answers={**answers, **self.settings.answers})
        self.choices = replace(self.choices, overlay={**self.choices.overlay, **files})

    def start_over(self) -> None:
        """Nothing decided about the plan on the screen holds for the next."""
        self.choices = Choices(self.launch.options)
        if self.may_plan:
            self.stage = stages.Planning()
            self.plan()

    def redraw(self) -> None:
        self._changed()

    def initialise(self) -> None:
        self._begin(self._initialise())

    def refresh_then(
        self, confirm: Callable[[Review], object], reread: Callable[[], object]
    ) -> None:
        """Hands over a plan to confirm, unless a new refresh makes it differ from the one read."""
        read = self.approvable
        if read is None:
            return

        def compare() -> None:
            if not isinstance(self.stage, stages.Reviewing) or self.stage.problems:
                return
            fresh = self.approvable
            if fresh is None or fresh.plan.reused_refresh or differences(read, fresh):
                reread()
            else:
                confirm(fresh)

        if read.plan.reused_refresh and not self.launch.plan_file:
            self._begin(self._plan(reuse_refresh=False), compare)
        else:
            confirm(read)

    def apply(self, review: Review) -> None:
        if review is self.approvable:
            self.progress.begin(Phase.APPLY)
            self.stage = stages.Applying(review)
            self.last_apply = None
            run = self.engine.root.apply(review.plan)
            # Noted on the engine's thread, so that it can be reported if the screen has gone.
            run.when_done(lambda: setattr(self, "last_apply", self._ending(review, run)))
            self._begin(self._apply(review, run))

    def reject(self) -> None:
        self._enter(stages.Rejected())

    def stop(self) -> None:
        """Lets running operations finish the first time, and interrupts them the second."""
        if isinstance(self.stage, stages.Applying):
            self.engine.runtime.stop(Stop(min(self.stage.stops + 1, Stop.KILL)))
            self._enter(replace(self.stage, stops=self.stage.stops + 1))

    def _begin(self, work: Work, then: Callable[[], object] = lambda: None) -> None:
        async def run() -> None:
            await work
            await self._plan_as_wanted()
            self.busy = False
            self.runs += 1
            self._changed()
            then()

        self.busy, self.lock_in_the_way = True, None
        self._spawn(run())
        self._changed()

    def _enter(self, stage: stages.Stage) -> None:
        self.stage = stage
        self._changed()

    def _take(self, events: Sequence[Event]) -> None:
        self.progress.take(events)
        self._changed()

    async def _plan_as_wanted(self) -> None:
        earlier = self.stage
        while self._next_reuses is not None:
            reuse_refresh, self._next_reuses = self._next_reuses, None
            await self._plan(reuse_refresh=reuse_refresh, earlier=earlier)
            bare = self.launch.command == "open" and not reuse_refresh
            if bare and isinstance(self.stage, stages.Uninitialised):
                await self._initialise()

    async def _initialise(self) -> None:
        self.progress.begin(Phase.INIT)
        self._enter(stages.Initialising())
        try:
            diagnostics = await self.engine.follow(self.engine.root.init(), self._take)
        except DiagnosticError as error:
            diagnostics = error.diagnostics
        if any(diagnostic.is_error for diagnostic in diagnostics):
            self._enter(stages.Failed("Init", diagnostics))
        else:
            await self._plan(reuse_refresh=False)

    async def _plan(self, *, reuse_refresh: bool, earlier: stages.Stage | None = None) -> None:
        """A review stays on the screen while the next plan is made, and is compared with it."""
        earlier = earlier or self.stage
        self.progress.begin(Phase.LOAD)
        self.read_files_at = time.time()
        self.asked = {name: v for name, v in self.asked.items() if name in self.settings.answers}
        self._enter(self.stage if isinstance(self.stage, stages.Reviewing) else stages.Planning())
        choices, plan_file = self.choices, self.launch.plan_file

        async def reviewed() -> stages.Reviewing:
            if plan_file:
                return stages.Reviewing(
                    await review_file(self.engine, self.settings.folder / plan_file, self._take)
                )
            review = await review_plan(
                self.engine, choices, self._take, reuse_refresh=reuse_refresh
            )
            if isinstance(earlier, stages.Reviewing) and earlier.mode is choices.options.mode:
                return stages.Reviewing(
                    review, await asyncio.to_thread(differences, earlier.review, review)
                )
            return stages.Reviewing(review)

        try:
            reviewing = await reviewed()
        except DiagnosticError as error:
            self._enter(self._refusal(error))
            return
        self._enter(reviewing)

    def _refusal(self, error: DiagnosticError) -> stages.Stage:
        holder = self._note_lock(error)
        if isinstance(error, NoConfiguration):
            return stages.Empty()
        if isinstance(error, NotInitialised):
            return stages.Uninitialised(error.diagnostics)
        if isinstance(error, MissingVariables):
            self.asked.update({variable.name: variable for variable in error.variables})
            return stages.Asking(tuple(variable.name for variable in error.variables))
        if isinstance(self.stage, stages.Reviewing):
            return stages.Reviewing(self.stage.review, problems=error.diagnostics)
        if holder is not None:
            return stages.Locked(error.diagnostics, holder.created)
        return stages.Failed("Plan", error.diagnostics)

    def _note_lock(self, error: DiagnosticError) -> LockInfo | None:
        if not isinstance(error, StateLocked):
            return None
        if error.outlives_holder and error.holder.id and self.launch.may_apply:
            self.lock_in_the_way = error.holder
        return error.holder

    async def _apply(self, review: Review, run: Run[ApplyResult]) -> None:
        with suppress(DiagnosticError):
            await self.engine.follow(run, self._take)
        ending = self.last_apply
        assert ending is not None
        if isinstance(ending, stages.Applied):
            self.choices = self.choices.after(ending.result)
        self._enter(ending)

    def _ending(self, review: Review, run: Run[ApplyResult]) -> stages.Applied | stages.Failed:
        try:
            return stages.Applied(review, run.result())
        except DiagnosticError as error:
            self._note_lock(error)
            return stages.Failed("Apply", error.diagnostics)
