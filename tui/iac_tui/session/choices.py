"""Choices are what the user has decided about the next plan."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from iac_core.addresses.resources import InstanceAddress, ObjectAddress, Target
from iac_core.api import PlanRequest
from iac_core.plans.model import Change, Plan, PlanMode, PlanOptions
from iac_core.plans.results import ApplyResult
from iac_core.plans.rounds import next_round, replacements_left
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
        return Choices(
            replace(self.options, mode=mode, earlier_rounds=(), invoke=None), {}, self.overlay
        )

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
        marked = [address for address in self.options.replace if address not in created]
        if result.failed:
            # A trigger whose cause has been applied does not fire in another plan.
            due = dict.fromkeys([*marked, *replacements_left(plan, result.outcomes)])
            return replace(self, options=replace(self.options, replace=tuple(due), triggered=()))
        options = replace(self.options, replace=tuple(marked), earlier_rounds=(), triggered=())
        return Choices(options, {}, self.overlay if self.holds else {})

    def whole(self, folder: Path) -> PlanRequest:
        """Asks for the plan with nothing held back."""
        options = self.options
        if options.mode is PlanMode.NORMAL:
            return PlanRequest(options, free_name(folder, "generated", ".tf"), overlay=self.overlay)
        refresh = options.refresh or (options.mode is PlanMode.REFRESH_ONLY and not options.invoke)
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
