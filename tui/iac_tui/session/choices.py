"""Choices are what the user has decided about the next plan."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from iac_core.addresses.resources import InstanceAddress, ObjectAddress, Target
from iac_core.api import PlanRequest
from iac_core.plans.model import Change, Plan, PlanMode, PlanOptions
from iac_core.plans.results import ApplyResult, Ending
from iac_core.plans.rounds import next_round
from iac_tui.session.names import free_name


class Choices(Struct, frozen=True):
    options: PlanOptions
    holds: Mapping[ObjectAddress, Change] = {}
    overlay: Mapping[str, str] = {}
    """These files exist only in memory: they are import blocks whose ids are secrets."""

    def holding(self, changes: Iterable[Change]) -> "Choices":
        return replace(self, holds={**self.holds, **{c.address: c for c in changes}})

    def releasing(self, changes: Iterable[Change]) -> "Choices":
        released = {change.address for change in changes}
        return replace(self, holds={a: c for a, c in self.holds.items() if a not in released})

    def toggling_replacement(self, addresses: Iterable[InstanceAddress]) -> "Choices":
        marked, given = dict.fromkeys(self.options.replace), dict.fromkeys(addresses)
        if given.keys() <= marked.keys():
            return self._replacing(address for address in marked if address not in given)
        return self._replacing(marked | given)

    def with_overlay(self, files: Mapping[str, str]) -> "Choices":
        return replace(self, overlay={**self.overlay, **files})

    def in_mode(self, mode: PlanMode) -> "Choices":
        if mode is self.options.mode:
            return self
        return Choices(replace(self.options, mode=mode, earlier_rounds=()), {}, self.overlay)

    def revised(self) -> "Choices":
        """Keeps the round's number, but forgets what earlier rounds deferred.

        After an edit or a new choice, deferring the same blocks again is no sign of a loop.
        """
        forgotten = (frozenset[str](),) * len(self.options.earlier_rounds)
        return replace(self, options=replace(self.options, earlier_rounds=forgotten))

    def after(self, plan: Plan, result: ApplyResult) -> "Choices":
        """Gives what still stands after an apply. Holds last until a final round succeeds."""
        if plan.deferred and not result.failed:
            # The plan's own exclusions include the holds, which the user may yet release.
            return replace(self, options=replace(next_round(plan), excludes=self.options.excludes))
        created = {outcome.address.instance for outcome in result.outcomes if outcome.created}
        left = self._replacing(a for a in self.options.replace if a not in created).options
        if not result.failed:
            options = replace(left, earlier_rounds=(), triggered=())
            return Choices(options, {}, self.overlay if self.holds else {})
        # A trigger whose cause has been applied does not fire in another plan.
        done = {o.address.instance for o in result.outcomes if o.ending is Ending.DONE}
        fired = [pair for each in plan.deferred for pair in each.triggered if pair[1] in done]
        triggered = [pair for pair in (*left.triggered, *fired) if pair[0] not in created]
        return replace(self, options=replace(left, triggered=tuple(triggered)))

    def whole(self, folder: Path) -> PlanRequest:
        """Asks for the plan with nothing held back."""
        options = self.options
        if options.mode is PlanMode.NORMAL:
            return PlanRequest(options, free_name(folder, "generated", ".tf"), overlay=self.overlay)
        refresh = options.refresh or options.mode is PlanMode.REFRESH_ONLY
        return PlanRequest(replace(options, refresh=refresh, replace=()), overlay=self.overlay)

    def held_back(self, folder: Path) -> PlanRequest:
        """Asks for the plan less what is held back. Both ends of a move are excluded together."""
        request = self.whole(folder)
        ends = (end for c in self.holds.values() for end in (c.address.instance, c.moved_from))
        held = (Target(end.module, end.resource, end.key) for end in ends if end)
        excludes = (*request.options.excludes, *held)
        return replace(request, options=replace(request.options, excludes=excludes))

    def _replacing(self, addresses: Iterable[InstanceAddress]) -> "Choices":
        return replace(self, options=replace(self.options, replace=tuple(addresses)))
