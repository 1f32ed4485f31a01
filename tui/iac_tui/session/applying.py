"""The applier carries out the user's verdict on a review: it applies, stops or rejects.

After a round that deferred something it has the next one planned, which needs its own approval.
"""

from functools import cached_property

from msgspec.structs import replace

from iac_core.api import Run, Runtime, Stop
from iac_core.diagnostics import DiagnosticError
from iac_core.events import Phase
from iac_core.plans.results import ApplyResult
from iac_tui.present.plan.review import Review
from iac_tui.session import stages
from iac_tui.session.open_root import OpenRoot
from iac_tui.session.planning import PlanLoop
from iac_tui.session.workflow import Workflow


class _Apply:
    def __init__(self, review: Review, run: Run[ApplyResult]) -> None:
        self.review = review
        self.run = run

    @cached_property
    def ending(self) -> stages.Applied | stages.Failed:
        try:
            return stages.Applied(self.review, self.run.result())
        except DiagnosticError as error:
            return stages.Failed("Apply", error.diagnostics)


class Applier:
    def __init__(
        self, workflow: Workflow, runtime: Runtime, root: OpenRoot, planner: PlanLoop
    ) -> None:
        self._runtime = runtime
        self._workflow = workflow
        self._root = root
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
            return last if last.review.plan.deferred else None
        return None

    @property
    def previous_round(self) -> stages.Applied | None:
        """Gives the finished round that the plan loop carries on from, unless it started over."""
        return self.finished_round if self._planner.choices.options.round > 1 else None

    def apply(self, review: Review) -> None:
        """Does nothing if another plan has taken the place of the one that was approved."""
        workflow = self._workflow
        if review is workflow.approvable:
            if review.plan.options.round == 1:
                self.earlier_rounds = []
            elif finished := self.finished_round:
                self.earlier_rounds.append(finished)
            workflow.progress.begin(Phase.APPLY)
            workflow.stage = stages.Applying(review)
            self._latest = _Apply(review, self._root.api.apply(review.plan))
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
            result = await self._root.follow(apply.run, self._workflow.take)
        except DiagnosticError as error:
            self._workflow.note_lock(error)
        else:
            self._planner.choices = self._planner.choices.after(apply.review.plan, result)
        stage = self._workflow.stage
        asked_to_stop = isinstance(stage, stages.Applying) and stage.stops > 0
        self._workflow.enter(apply.ending)
        if self.finished_round and self._workflow.may_plan and not asked_to_stop:
            self._planner.plan_next_round()
