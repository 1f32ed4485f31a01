"""While reads keep a plan waiting, the diff from the stored state stands in for it."""

import asyncio
from collections.abc import AsyncIterator, Callable, Collection, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from typing import cast

from iac_core.events import Event, PlannedUnrefreshed, RootEnded
from iac_core.plans.model import Plan, PlanMode
from iac_core.plans.roots import RootEnding, RootResult
from iac_tui.present.plan.review import Review
from iac_tui.session import stages
from iac_tui.session.choices import Choices
from iac_tui.session.open_roots import OpenRoots, UnrefreshedPlan
from iac_tui.session.reviews import review_unrefreshed
from iac_tui.session.workflow import Workflow


class UnrefreshedDiff:
    """Follows one plan's events, and keeps a `Refreshing` stage up to date with them."""

    def __init__(
        self,
        workflow: Workflow,
        roots: OpenRoots,
        choices: Mapping[str, Choices],
        held: Callable[[], Collection[str]],
    ) -> None:
        self._workflow = workflow
        self._roots = roots
        self._choices = choices
        self._covered = covered = workflow.stage
        self._held = held
        self._mode = next((own.options.mode for own in choices.values()), PlanMode.NORMAL)
        self._results: dict[str, RootResult[Plan]] = {}
        """A root keeps its earlier plan until this run has something to say of it."""
        if isinstance(covered, stages.Reviewing) and covered.mode is self._mode:
            self._results.update(covered.review.planned.roots)
        self._is_waiting = False
        """Reads have kept some root waiting. Otherwise the plan itself will be there as soon."""
        self._news = asyncio.Event()
        self.first_shown: dict[str, Review] = {}

    def take(self, events: Mapping[str, Sequence[Event]]) -> None:
        for name, own in events.items():
            for event in own:
                if type(event) is PlannedUnrefreshed:
                    self._is_waiting = True
                    self._note(RootResult(name, RootEnding.DONE, event.plan))
                elif type(event) is RootEnded:
                    self._note(cast("RootResult[Plan]", event.result))
        self._workflow.take(events)

    @asynccontextmanager
    async def showing(self) -> AsyncIterator[None]:
        """A failure takes the diff off the screen, since no plan will ever bear it out."""
        task = asyncio.create_task(self._follow())
        try:
            yield
        except BaseException:
            if self.first_shown:
                self._workflow.stage = self._covered
            raise
        finally:
            task.cancel()
            with suppress(asyncio.CancelledError):
                await task

    def _note(self, result: RootResult[Plan]) -> None:
        self._results[result.name] = result
        if self._is_waiting:
            self._news.set()

    async def _follow(self) -> None:
        while await self._news.wait():
            self._news.clear()
            await self._show()

    async def _show(self) -> None:
        workflow, wanted = self._workflow, self._choices
        results = {name: self._results[name] for name in wanted if name in self._results}
        needs = {n: tuple(filter(results.__contains__, self._roots.needs[n])) for n in results}
        before = workflow.stage.review if isinstance(workflow.stage, stages.Reviewing) else None
        plan = UnrefreshedPlan(self._mode, results, needs)
        review = await asyncio.to_thread(review_unrefreshed, self._roots, plan, wanted, before)
        stage = stages.Refreshing(
            review.holding(self._held()),
            covered=self._covered,
            unplanned=len(wanted) - len(results),
        )
        if any(own.is_worth_reading for own in review.roots.values()):
            self.first_shown = review.roots | self.first_shown
            workflow.enter(stage)
        elif isinstance(workflow.stage, stages.Refreshing):
            # That nothing changes is known only once everything has been read.
            workflow.enter(stages.Planning())
