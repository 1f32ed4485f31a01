"""The applier carries out the user's verdict on a review: it applies, stops or rejects.

After a round that deferred something it has the next one planned, which needs its own approval.
"""

import time
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from msgspec.structs import replace

from iac_core.api import Run, Runtime, Stop
from iac_core.diagnostics import Diagnostic, DiagnosticError
from iac_core.events import Phase
from iac_core.plans.model import PlanMode
from iac_core.plans.results import ApplyResult
from iac_core.plans.roots import RootResult
from iac_tui.present.plan.repository_review import LONE, RepositoryReview
from iac_tui.present.results import apply_name
from iac_tui.present.root_status import was_stopped
from iac_tui.session import stages
from iac_tui.session.open_roots import OpenRoots, apply_results
from iac_tui.session.planning import PlanLoop
from iac_tui.session.workflow import Workflow


class _Apply:
    def __init__(self, review: RepositoryReview, run: Run[Any]) -> None:
        self.review = review
        self.run = run
        self._began = time.monotonic()

    @cached_property
    def ending(self) -> stages.Applied | stages.Failed:
        mode = self.review.plan.mode
        try:
            results = apply_results(self.run)
        except DiagnosticError as error:
            return stages.Failed(apply_name(mode), error.diagnostics)
        whole = _sum(results, time.monotonic() - self._began, mode)
        return stages.Applied(self.review, whole, results)


def _sum(
    results: Mapping[str, RootResult[ApplyResult]], seconds: float, mode: PlanMode
) -> ApplyResult:
    if LONE in results and (own := results[LONE].value):
        return own
    applied = [each.value for each in results.values() if each.value]
    said: list[Diagnostic] = [d for each in applied for d in each.diagnostics]
    said += [d for each in results.values() if each.failure for d in each.failure.diagnostics]
    outcomes = tuple(outcome for each in applied for outcome in each.outcomes)
    stopped = any(map(was_stopped, results.values()))
    return ApplyResult(outcomes, {}, tuple(said), stopped=stopped, seconds=seconds, mode=mode)


class ApplyLoop:
    def __init__(
        self, workflow: Workflow, runtime: Runtime, roots: OpenRoots, planner: PlanLoop
    ) -> None:
        self._runtime = runtime
        self._workflow = workflow
        self._roots = roots
        self._planner = planner
        self._latest: _Apply | None = None
        self.earlier_rounds: list[stages.Applied] = []
        """These rounds led up to the latest apply."""

    @property
    def ending(self) -> stages.Applied | stages.Failed | None:
        """Says how the latest apply ended. It asks the run, so it needs no screen."""
        return self._latest.ending if self._latest and self._latest.run.done else None

    @property
    def finished_round(self) -> stages.Applied | None:
        """Gives the latest apply, if it succeeded and left something for another round."""
        last = self.ending
        if isinstance(last, stages.Applied) and not last.result.failed:
            return None if last.review.plan.is_complete else last
        return None

    @property
    def previous_round(self) -> stages.Applied | None:
        """Gives the finished round that the plan loop carries on from, unless it started over."""
        return self.finished_round if self._planner.choices.round > 1 else None

    def apply(self, review: RepositoryReview) -> None:
        """Does nothing if another plan has taken the place of the one that was approved."""
        workflow = self._workflow
        if review is workflow.approvable:
            if review.plan.round == 1:
                self.earlier_rounds = []
            elif finished := self.finished_round:
                self.earlier_rounds.append(finished)
            workflow.begin(Phase.APPLY, review.plan.plans)
            workflow.stage = stages.Applying(review)
            self._latest = _Apply(review, self._roots.apply(review.plan))
            workflow.start(self._follow(self._latest))

    def reject(self) -> None:
        self._workflow.enter(stages.Rejected())

    def stop(self) -> None:
        """Lets running operations finish the first time, and interrupts them the second."""
        if isinstance(stage := self._workflow.stage, stages.Applying):
            self._runtime.stop(Stop(min(stage.stops + 1, Stop.KILL)))
            self._workflow.enter(replace(stage, stops=stage.stops + 1))

    async def _follow(self, apply: _Apply) -> None:
        try:
            await self._roots.follow(apply.run, self._workflow.take)
        except DiagnosticError as error:
            self._workflow.note_lock(LONE, error)
        failed = True
        if isinstance(ending := apply.ending, stages.Applied):
            self._planner.choices.note_apply(apply.review.plan, ending.roots)
            failed = ending.result.failed
        self._workflow.finish(Phase.APPLY, failed=failed)
        stage = self._workflow.stage
        asked_to_stop = isinstance(stage, stages.Applying) and stage.stops > 0
        self._workflow.enter(apply.ending)
        if self.finished_round and self._workflow.may_plan and not asked_to_stop:
            self._planner.plan_next_round()
