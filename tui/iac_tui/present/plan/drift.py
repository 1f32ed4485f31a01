"""This module judges by their values which planned changes answer drift."""

from collections.abc import Hashable, Iterable, Sequence

from iac_core.addresses.resources import ObjectAddress
from iac_core.plans.model import Action, Change, Plan, PlanMode, Reason
from iac_core.values.marks import unmark
from iac_core.values.model import NULL, MappingValue, SequenceValue, Value, same
from iac_core.values.parts import is_blank, leaves
from iac_tui.present.diff.elements import fingerprint
from iac_tui.present.plan.mirrors import Mirrors, attributes_of

_SAYS_NOTHING = {None, ..., ""}


def notable_drift(plan: Plan) -> Sequence[Change]:
    """Leaves out drift that nobody caused, such as a null that was read back as `{}`, or the
    rest of a tainted object that a failed create stored only in part.

    A refresh-only plan lists those too, since recording them is all that the plan does.
    """
    if plan.options.mode is PlanMode.REFRESH_ONLY:
        return plan.drift
    tainted = {c.address for c in plan.changes if c.reason is Reason.TAINTED} if plan.drift else ()
    return [
        drift
        for drift in plan.drift
        if drift.action is not Action.UPDATE
        or (drift.address not in tainted and _changed_outside(drift))
    ]


def differing_attributes(drift: Change) -> list[str]:
    """Those that differ only in how emptiness is spelt are named if there are no others."""
    return sorted(_changed_outside(drift) or _changed(drift))


def may_only_mirror(drift: Change, mirrors: Mirrors) -> bool:
    changed = _changed_outside(drift)
    return bool(changed) and changed <= mirrors.mirrored(drift)


class DriftLinks:
    """Drift causes a change to its own object that touches the same attributes, and a change to a
    dependent that loses a value which the object lost, or gains one which it gained. An object
    that gains what its dependent had first only mirrors it, as a security group does its rules.
    """

    def __init__(self, plan: Plan, changes: Sequence[Change], notable: Iterable[Change]) -> None:
        self.effects: dict[ObjectAddress, list[Change]] = {}
        self.causes: dict[ObjectAddress, list[Change]] = {}
        drifted = {d.address: d for d in notable if d.action is not Action.NO_OP}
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
            mirrors = {
                drift.address
                for block in used
                for way, value in values
                if way == "lost"
                for drift in by_value.get((block, ("gained", value)), ())
            }
            # A value that several instances share does not tell which one is the cause.
            for drift in {
                found[0].address: found[0] for found in holders if len(found) == 1
            }.values():
                if drift.address not in mirrors:
                    self._link(drift, change)

    def _link(self, drift: Change, change: Change) -> None:
        self.effects.setdefault(drift.address, []).append(change)
        self.causes.setdefault(change.address, []).append(drift)


def _undoes(change: Change, drift: Change) -> bool:
    """Attributes that are merely recomputed do not count."""
    new = attributes_of(change.after)
    touched = _changed(change) & _changed_outside(drift)
    return any(key in new and fingerprint(new[key]) is not ... for key in touched)


def _changed(change: Change) -> set[str]:
    old, new = attributes_of(change.before), attributes_of(change.after)
    return {key for key in {**old, **new} if not same(old.get(key, NULL), new.get(key, NULL))}


def _changed_outside(drift: Change) -> set[str]:
    old, new = attributes_of(drift.before), attributes_of(drift.after)
    return {key for key in _changed(drift) if not _alike(old.get(key, NULL), new.get(key, NULL))}


def _alike(a: Value, b: Value) -> bool:
    """Says whether the values are the same, but for how emptiness is spelt."""
    a, b = unmark(a)[0], unmark(b)[0]
    if isinstance(a, MappingValue) and isinstance(b, MappingValue):
        keys = a.items.keys()
        return keys == b.items.keys() and all(_alike(a.items[key], b.items[key]) for key in keys)
    if isinstance(a, SequenceValue) and isinstance(b, SequenceValue):
        return len(a.items) == len(b.items) and all(map(_alike, a.items, b.items))
    return same(a, b) or (is_blank(a) and is_blank(b))


def _values_moved(change: Change) -> set[tuple[str, Hashable]]:
    old, new = ({*map(fingerprint, leaves(side))} for side in (change.before, change.after))
    lost, gained = old - new - _SAYS_NOTHING, new - old - _SAYS_NOTHING
    return {("lost", value) for value in lost} | {("gained", value) for value in gained}
