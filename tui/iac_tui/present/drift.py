"""Which planned changes answer a change that was made outside, judged by their values."""

from collections.abc import Hashable, Sequence

from iac_core.addresses.resources import ObjectAddress
from iac_core.masking.parts import leaves
from iac_core.plans.model import Action, Change, Plan
from iac_core.values.marks import unmark
from iac_core.values.model import NULL, MappingValue, Value, same
from iac_tui.present.diff.elements import fingerprint

_SAYS_NOTHING = {None, ..., ""}


class DriftLinks:
    """Drift causes a change to its own object that touches the same attributes, and a change to a
    dependent that loses a value which the object lost, or gains one which it gained.
    """

    def __init__(self, plan: Plan, changes: Sequence[Change]) -> None:
        self.effects: dict[ObjectAddress, list[Change]] = {}
        self.causes: dict[ObjectAddress, list[Change]] = {}
        drifted = {d.address: d for d in plan.drift if d.action is not Action.NO_OP}
        by_value: dict[tuple[str, Hashable], list[Change]] = {}
        for drift in drifted.values():
            for value in _values_moved(drift):
                by_value.setdefault((str(drift.address.instance.config), value), []).append(drift)
        blocks = {block for block, _ in by_value}
        objects = plan.prior_state.objects if plan.prior_state else {}
        for change in changes if drifted else ():
            own = drifted.get(change.address)
            if own and (own.action is Action.DELETE or _undoes(change, own)):
                self._link(own, change)
            stored = objects.get(change.address)
            used = blocks.intersection(stored.dependencies) if stored else ()
            values = _values_moved(change) if used else ()
            holders = [
                by_value.get((block, value), ()) for block in sorted(used) for value in values
            ]
            # A value that several instances share does not tell which one is the cause.
            for drift in {
                found[0].address: found[0] for found in holders if len(found) == 1
            }.values():
                self._link(drift, change)

    def _link(self, drift: Change, change: Change) -> None:
        self.effects.setdefault(drift.address, []).append(change)
        self.causes.setdefault(change.address, []).append(drift)


def _attributes(value: Value) -> dict[str, Value]:
    value = unmark(value)[0]
    return value.items if isinstance(value, MappingValue) else {}


def _undoes(change: Change, drift: Change) -> bool:
    """Attributes that are merely recomputed do not count."""
    new = _attributes(change.after)
    touched = _changed(change) & _changed(drift)
    return any(key in new and fingerprint(new[key]) is not ... for key in touched)


def _changed(change: Change) -> set[str]:
    old, new = _attributes(change.before), _attributes(change.after)
    return {key for key in {**old, **new} if not same(old.get(key, NULL), new.get(key, NULL))}


def _values_moved(change: Change) -> set[tuple[str, Hashable]]:
    old, new = ({*map(fingerprint, leaves(side))} for side in (change.before, change.after))
    lost, gained = old - new - _SAYS_NOTHING, new - old - _SAYS_NOTHING
    return {("lost", value) for value in lost} | {("gained", value) for value in gained}
