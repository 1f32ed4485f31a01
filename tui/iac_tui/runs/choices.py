"""What the user has decided about the next plan."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from iac_core.addresses.resources import InstanceAddress, ObjectAddress, Target
from iac_core.plans.model import Change, PlanMode, PlanOptions
from iac_core.plans.results import ApplyResult
from iac_tui.runs.names import free_name


class Choices(Struct, frozen=True):
    options: PlanOptions
    holds: Mapping[ObjectAddress, tuple[InstanceAddress, ...]] = {}
    """Each change that is held back, with what to exclude for it: both ends of a move."""

    def holding(self, changes: Iterable[Change]) -> "Choices":
        added = {
            c.address: (c.address.instance, *([c.moved_from] if c.moved_from else []))
            for c in changes
        }
        return replace(self, holds={**self.holds, **added})

    def releasing(self, changes: Iterable[Change]) -> "Choices":
        released = {change.address for change in changes}
        return replace(self, holds={a: e for a, e in self.holds.items() if a not in released})

    def toggling_replacement(self, addresses: Iterable[InstanceAddress]) -> "Choices":
        marked, given = dict.fromkeys(self.options.replace), dict.fromkeys(addresses)
        if given.keys() <= marked.keys():
            return self._replacing(address for address in marked if address not in given)
        return self._replacing(marked | given)

    def in_mode(self, mode: PlanMode) -> "Choices":
        return replace(self, options=replace(self.options, mode=mode))

    def after(self, result: ApplyResult) -> "Choices":
        """What still stands after an apply: holds and marks outlast only a failure."""
        created = {outcome.address.instance for outcome in result.outcomes if outcome.created}
        left = self._replacing(a for a in self.options.replace if a not in created)
        return Choices(replace(left.options, generate_into=""), self.holds if result.failed else {})

    def whole(self, folder: Path) -> PlanOptions:
        """The options of the plan with nothing held back."""
        options = self.options
        if options.mode is not PlanMode.NORMAL:
            refresh = options.refresh or options.mode is PlanMode.REFRESH_ONLY
            return replace(options, refresh=refresh, replace=(), generate_into="")
        name = options.generate_into or free_name(folder, "generated", ".tf")
        return replace(options, generate_into=name)

    def held_back(self, folder: Path) -> PlanOptions:
        options = self.whole(folder)
        held = (Target(a.module, a.resource, a.key) for ends in self.holds.values() for a in ends)
        return replace(options, excludes=(*options.excludes, *held))

    def _replacing(self, addresses: Iterable[InstanceAddress]) -> "Choices":
        return replace(self, options=replace(self.options, replace=tuple(addresses)))
