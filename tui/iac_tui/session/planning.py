"""The plan loop runs init and plan whenever they are wanted, and makes each result a stage."""

import asyncio
import time
from collections.abc import Callable, Collection, Iterable
from pathlib import Path

from msgspec.structs import replace

from iac_core import api
from iac_core.diagnostics import Diagnostic, DiagnosticError
from iac_core.events import Phase
from iac_core.plans.model import PlanMode
from iac_core.plans.roots import RootEnding
from iac_tui.present.plan.repository_review import LONE, RepositoryReview
from iac_tui.session import stages
from iac_tui.session.choices import Choices
from iac_tui.session.differences import differences
from iac_tui.session.open_roots import OpenRoots
from iac_tui.session.reviews import Wanted, review_file, review_plan
from iac_tui.session.root_choices import RootChoices
from iac_tui.session.unrefreshed import UnrefreshedDiff
from iac_tui.session.variables import GivenVariables
from iac_tui.session.workflow import Workflow


class PlanLoop:
    """Holds the user's choices for the next plan. How a review is made is left to `reviews`."""

    def __init__(self, workflow: Workflow, roots: OpenRoots) -> None:
        self._workflow = workflow
        self._roots = roots
        self._launch = workflow.launch
        self.choices = RootChoices(self._launch)
        self.read_files_at = time.time()
        self._next_reuses: bool | None = None
        """This says whether the next plan may reuse the refresh. It is None if none is wanted."""
        self._outdated: set[str] | None = None
        """The next plan keeps the plans of all other roots. With None, it keeps no plan."""
        self._saved: set[Path] = set()
        self._init_failures: dict[str, tuple[Diagnostic, ...]] = {}

    def plan(self, *, reuse_refresh: bool = False, only: Iterable[str] | None = None) -> None:
        """All the requests that are made during a run are met by one more plan.

        With `only`, another root is planned again only if the outputs that it reads change.
        """
        self.choices.revise()
        names = None if only is None else set(only)
        if names is None:
            self.choices.finished = frozenset()
        self._outdated = None if names is None or self._outdated is None else self._outdated | names
        self._want_plan(reuse_refresh=reuse_refresh)

    def plan_saved(self, paths: Iterable[Path]) -> None:
        """Plans again the roots that use these files."""
        self._saved.update(paths)
        self.plan(reuse_refresh=True, only=())

    def plan_next_round(self) -> None:
        self._outdated = None
        self._want_plan(reuse_refresh=False)

    def choose(self, choices: dict[str, Choices]) -> None:
        for name, own in choices.items():
            self.choices[name] = own
        self.plan(reuse_refresh=True, only=choices)

    def switch_mode(self, mode: PlanMode) -> None:
        self.choices.switch_mode(mode)
        self.plan(reuse_refresh=True)

    def toggle_root(self, name: str) -> None:
        """Holds a root back, or puts it back. No root's own plan depends on that."""
        self.choices.held ^= {name}
        if isinstance(stage := self._workflow.stage, stages.Reviewing):
            self._workflow.enter(replace(stage, review=stage.review.holding(self.choices.held)))

    def start_over(self) -> None:
        """Plans again without anything that the user decided about the plan on the screen."""
        self.choices = RootChoices(self._launch)
        if self._workflow.may_plan:
            self._workflow.stage = stages.Planning()
            self.plan()

    @property
    def uninitialised(self) -> list[str]:
        stage = self._workflow.stage
        if isinstance(stage, stages.Reviewing):
            return list(stage.failures(api.NotInitialised))
        return [LONE] * isinstance(stage, stages.Uninitialised)

    def initialise(self) -> None:
        self._workflow.start(self._initialise())

    def refresh_then(
        self, confirm: Callable[[RepositoryReview], object], reread: Callable[[], object]
    ) -> None:
        """Hands over a plan to confirm, unless a new refresh makes it differ from the one read."""
        workflow, read = self._workflow, self._workflow.approvable
        if read is None:
            return

        def compare() -> None:
            if not isinstance(workflow.stage, stages.Reviewing) or workflow.stage.problems:
                return
            fresh = workflow.approvable
            if fresh is None or not fresh.is_fresh or differences(read.going, fresh.going):
                reread()
            else:
                confirm(fresh)

        if not read.is_fresh and not self._launch.plan_file:
            self._outdated = None
            workflow.start(
                self._plan(workflow.stage, reuse_refresh=False, to_confirm=True), compare
            )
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
            if self._launch.command == "open" and not reuse_refresh:
                await self._initialise()

    async def _initialise(self) -> None:
        """A root may show that it needs init only once those before it have been planned."""
        workflow, tried = self._workflow, set[str]()
        while names := [name for name in self._lacking_init() if name not in tried]:
            tried.update(names)
            workflow.begin(Phase.INIT, names)
            workflow.enter(stages.Initialising())
            try:
                failures = await self._roots.init(names, workflow.take)
            except DiagnosticError as error:
                failures = {LONE: error.diagnostics}
            workflow.finish(Phase.INIT, failed=bool(failures))
            if LONE in failures:
                workflow.enter(stages.Failed("Init", failures[LONE]))
                return
            kept = {n: said for n, said in self._init_failures.items() if n not in names}
            self._init_failures = kept | failures
            await self._plan(workflow.stage, reuse_refresh=False)

    def _lacking_init(self) -> list[str]:
        """A root that was skipped has not said, but needs it if it has never had it."""
        names, stage = self.uninitialised, self._workflow.stage
        if names and isinstance(stage, stages.Reviewing):
            skipped = stage.review.ended(RootEnding.SKIPPED)
            names += [name for name in skipped if not self._roots[name].has_data_dir]
        return names

    async def _plan(
        self, earlier: stages.Stage, *, reuse_refresh: bool, to_confirm: bool = False
    ) -> None:
        """A review stays on the screen while the next plan is made, and is compared with it.

        The diff from the stored state takes its place, unless the review is the better guess: its
        refresh is reused, or the user is waiting to confirm it.
        """
        workflow, stage = self._workflow, self._workflow.stage
        workflow.begin(Phase.LOAD)
        workflow.round = self.choices.round
        self.read_files_at = time.time()
        workflow.enter(stage if isinstance(stage, stages.Reviewing) else stages.Planning())
        stays = isinstance(stage, stages.Reviewing) and (reuse_refresh or to_confirm)
        try:
            stage = await self._review(earlier, reuse_refresh=reuse_refresh, early=not stays)
        except DiagnosticError as error:
            workflow.finish(Phase.LOAD, Phase.PLAN, failed=True)
            workflow.note_lock(LONE, error)
            stage = self._stage_after(error)
        is_bare = self._launch.may_look_below and not self._roots.are_many
        if isinstance(stage, stages.Empty) and is_bare and await self._roots.look_below():
            await self._plan(earlier, reuse_refresh=False)
        else:
            workflow.enter(stage)

    async def _review(
        self, earlier: stages.Stage, *, reuse_refresh: bool, early: bool
    ) -> stages.Reviewing:
        roots, workflow = self._roots, self._workflow
        if file := self._launch.plan_file:
            await roots.reload()
            return stages.Reviewing(await review_file(roots, file, workflow.take))
        wanted = await self._wanted(reuse_refresh=reuse_refresh)
        workflow.advance(Phase.LOAD, Phase.PLAN, wanted.choices)
        diff = UnrefreshedDiff(workflow, roots, wanted.choices, lambda: self.choices.held)
        async with diff.showing():
            review = await review_plan(roots, wanted, workflow.take, diff.take if early else None)
        workflow.finish(Phase.PLAN, failed=review.plan.errored)
        found, is_first = None, False
        if isinstance(earlier, stages.Reviewing) and earlier.mode is review.plan.mode:
            found = await asyncio.to_thread(differences, earlier.review.roots, review.roots)
        elif shown := diff.first_shown:
            refreshed = {name: own for name, own in review.roots.items() if name in shown}
            found = await asyncio.to_thread(differences, shown, refreshed)
            is_first = True
        stage = stages.Reviewing(review.holding(self.choices.held), found, is_first=is_first)
        self._note_outcome(stage)
        return stage

    async def _wanted(self, *, reuse_refresh: bool) -> Wanted:
        """After any failure the stage has no current review, so no plan of it is kept."""
        roots, stage = self._roots, self._workflow.stage
        outdated, saved, self._outdated, self._saved = self._outdated, self._saved, set(), set()
        reached = await roots.reload(saved)
        self.choices.finished -= self._with_followers(reached | (outdated or set()))
        choices = self.choices.of(roots.needs)
        for name in choices:
            GivenVariables(roots[name]).drop_unanswered()
        wanted = Wanted(choices, reuse_refresh, init_failures=self._init_failures)
        if outdated is None or not isinstance(stage, stages.Reviewing) or stage.problems:
            return wanted
        return replace(wanted, earlier=stage.review, outdated=frozenset(outdated | reached))

    def _with_followers(self, names: Collection[str]) -> set[str]:
        found = set(names)
        for name, needs in self._roots.needs.items():
            if not found.isdisjoint(needs):
                found.add(name)
        return found

    def _note_outcome(self, stage: stages.Reviewing) -> None:
        for name, review in stage.review.roots.items():
            if walk := self._workflow.progress_of(name).walk:
                walk.defer([*review.plan.deferred, *review.held_later])
        for name, missing in stage.failures(api.MissingVariables).items():
            GivenVariables(self._roots[name]).ask(missing.variables)
        for name, locked in stage.failures(api.StateLocked).items():
            self._workflow.note_lock(name, locked)
        lacking = stage.failures(api.NotInitialised)
        self._init_failures = {n: said for n, said in self._init_failures.items() if n in lacking}

    def _stage_after(self, error: DiagnosticError) -> stages.Stage:
        if isinstance(error, api.NoConfiguration):
            return stages.Empty()
        if isinstance(error, api.NotInitialised):
            return stages.Uninitialised(error.diagnostics)
        if isinstance(error, api.MissingVariables):
            GivenVariables(self._roots.here).ask(error.variables)
            return stages.Asking(tuple(variable.name for variable in error.variables))
        if isinstance(stage := self._workflow.stage, stages.Reviewing):
            return stages.Reviewing(stage.review, problems=error.diagnostics)
        if isinstance(error, api.StateLocked):
            return stages.Locked(error.diagnostics, error.holder.created)
        return stages.Failed("Plan", error.diagnostics)
