"""This module finds what one plan would do differently from another."""

from collections.abc import Mapping

from msgspec import Struct

from iac_core.addresses.resources import ObjectAddress
from iac_core.plans.model import Change, OutputChange, Plan, PlanMode, PlanOptions
from iac_core.values.model import same
from iac_tui.present.plan.review import Review


class Differences(Struct, frozen=True):
    altered: frozenset[ObjectAddress]
    """These changes are new, or not what they were."""
    gone: tuple[ObjectAddress, ...]
    outputs: frozenset[str]

    def __len__(self) -> int:
        return len(self.altered) + len(self.gone) + len(self.outputs)


def differences(
    earlier: Mapping[str, Review], later: Mapping[str, Review]
) -> dict[str, Differences]:
    """Gives only the roots that differ. A root that either side lacks has no changes there."""
    nothing = Review(Plan(PlanOptions()))
    pairs = {n: (earlier.get(n, nothing), later.get(n, nothing)) for n in (*later, *earlier)}
    found = {name: _between(a, b) for name, (a, b) in pairs.items() if a.plan is not b.plan}
    return {name: each for name, each in found.items() if each}


def _between(earlier: Review, later: Review) -> Differences:
    before, after = _changes(earlier), _changes(later)
    old, new = ({output.name: output for output in r.outputs} for r in (earlier, later))
    return Differences(
        frozenset(a for a, change in after.items() if not _same_change(before.get(a), change)),
        tuple(address for address in before if address not in after),
        frozenset(n for n in old.keys() | new.keys() if not _same_output(old.get(n), new.get(n))),
    )


def _changes(review: Review) -> dict[ObjectAddress, Change]:
    refresh_only = review.plan.options.mode is PlanMode.REFRESH_ONLY
    drift = review.plan.drift if refresh_only else ()
    return {c.address: c for c in (*drift, *review.changes)}


def _same_change(a: Change | None, b: Change) -> bool:
    return (
        a is not None
        and (a.action, a.reason, a.provider) == (b.action, b.reason, b.provider)
        and (a.moved_from, a.importing, a.generated) == (b.moved_from, b.importing, b.generated)
        and same(a.before, b.before)
        and same(a.after, b.after)
    )


def _same_output(a: OutputChange | None, b: OutputChange | None) -> bool:
    return (
        a is not None
        and b is not None
        and (a.action, a.sensitive) == (b.action, b.sensitive)
        and same(a.before, b.before)
        and same(a.after, b.after)
    )
