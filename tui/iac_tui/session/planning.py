"""The plan loop runs init and plan whenever they are wanted, and makes each result a stage."""

import asyncio
import time
from collections.abc import Callable

from iac_core import api
from iac_core.diagnostics import DiagnosticError
from iac_core.events import Phase
from iac_tui.present.plan.review import Review
from iac_tui.session import stages
from iac_tui.session.choices import Choices
from iac_tui.session.differences import differences
from iac_tui.session.open_root import OpenRoot
from iac_tui.session.reviews import review_file, review_plan
from iac_tui.session.variables import GivenVariables
from iac_tui.session.workflow import Workflow


class PlanLoop:
    """Holds the user's choices for the next plan. How a review is made is left to `reviews`."""

    def __init__(self, workflow: Workflow, root: OpenRoot, variables: GivenVariables) -> None:
        self._workflow = workflow
        self._root = root
        self._variables = variables
        self._launch = workflow.launch
        self.choices = Choices(self._launch.options)
        self.read_files_at = time.time()
        self._next_reuses: bool | None = None
        """This says whether the next plan may reuse the refresh. It is None if none is wanted."""

    def plan(self, *, reuse_refresh: bool = False) -> None:
        """All the requests that are made during a run are met by one more plan."""
        self.choices = self.choices.revised()
        self._want_plan(reuse_refresh=reuse_refresh)

    def plan_next_round(self) -> None:
        self._want_plan(reuse_refresh=False)

    def choose(self, choices: Choices) -> None:
        self.choices = choices
        self.plan(reuse_refresh=True)

    def start_over(self) -> None:
        """Plans again without anything that the user decided about the plan on the screen."""
        self.choices = Choices(self._launch.options)
        if self._workflow.may_plan:
            self._workflow.stage = stages.Planning()
            self.plan()

    def initialise(self) -> None:
        self._workflow.start(self._initialise())

    def refresh_then(
        self, confirm: Callable[[Review], object], reread: Callable[[], object]
    ) -> None:
        """Hands over a plan to confirm, unless a new refresh makes it differ from the one read."""
        workflow, read = self._workflow, self._workflow.approvable
        if read is None:
            return

        def compare() -> None:
            if not isinstance(workflow.stage, stages.Reviewing) or workflow.stage.problems:
                return
            fresh = workflow.approvable
            if fresh is None or fresh.plan.reused_refresh or differences(read, fresh):
                reread()
            else:
                confirm(fresh)

        if read.plan.reused_refresh and not self._launch.plan_file:
            workflow.start(self._plan(workflow.stage, reuse_refresh=False), compare)
        else:
            confirm(read)

    def _want_plan(self, *, reuse_refresh: bool) -> None:
        self._next_reuses = reuse_refresh and self._next_reuses is not False
        self._workflow.queue(self._plan_as_wanted)

    async def _plan_as_wanted(self) -> None:
        earlier = self._workflow.stage
        while self._next_reuses is not None:
            reuse_refresh, self._next_reuses = self._next_reuses, None
            await self._plan(earlier, reuse_refresh=reuse_refresh)
            may_init = self._launch.command == "open" and not reuse_refresh
            if may_init and isinstance(self._workflow.stage, stages.Uninitialised):
                await self._initialise()

    async def _initialise(self) -> None:
        workflow = self._workflow
        workflow.progress.begin(Phase.INIT)
        workflow.enter(stages.Initialising())
        try:
            diagnostics = await self._root.follow(self._root.api.init(), workflow.take)
        except DiagnosticError as error:
            diagnostics = error.diagnostics
        if any(diagnostic.is_error for diagnostic in diagnostics):
            workflow.enter(stages.Failed("Init", diagnostics))
        else:
            await self._plan(workflow.stage, reuse_refresh=False)

    async def _plan(self, earlier: stages.Stage, *, reuse_refresh: bool) -> None:
        """A review stays on the screen while the next plan is made, and is compared with it."""
        workflow, stage = self._workflow, self._workflow.stage
        workflow.progress.begin(Phase.LOAD)
        workflow.round = self.choices.options.round
        self.read_files_at = time.time()
        self._variables.drop_unanswered()
        workflow.enter(stage if isinstance(stage, stages.Reviewing) else stages.Planning())
        try:
            stage = await self._review(earlier, reuse_refresh=reuse_refresh)
        except DiagnosticError as error:
            workflow.note_lock(error)
            stage = self._stage_after(error)
        workflow.enter(stage)

    async def _review(self, earlier: stages.Stage, *, reuse_refresh: bool) -> stages.Reviewing:
        root, choices, listener = self._root, self.choices, self._workflow.take
        if file := self._launch.plan_file:
            return stages.Reviewing(await review_file(root, root.settings.folder / file, listener))
        review = await review_plan(root, choices, listener, reuse_refresh=reuse_refresh)
        if walk := self._workflow.progress.walk:
            walk.defer([*review.plan.deferred, *review.held_later])
        if not isinstance(earlier, stages.Reviewing) or earlier.mode is not choices.options.mode:
            return stages.Reviewing(review)
        found = await asyncio.to_thread(differences, earlier.review, review)
        return stages.Reviewing(review, found)

    def _stage_after(self, error: DiagnosticError) -> stages.Stage:
        if isinstance(error, api.NoConfiguration):
            return stages.Empty()
        if isinstance(error, api.NotInitialised):
            return stages.Uninitialised(error.diagnostics)
        if isinstance(error, api.MissingVariables):
            self._variables.ask(error.variables)
            return stages.Asking(tuple(variable.name for variable in error.variables))
        if isinstance(stage := self._workflow.stage, stages.Reviewing):
            return stages.Reviewing(stage.review, problems=error.diagnostics)
        if isinstance(error, api.StateLocked):
            return stages.Locked(error.diagnostics, error.holder.created)
        return stages.Failed("Plan", error.diagnostics)
