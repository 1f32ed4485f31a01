"""Words for an object that differs from the state. They claim only what is known.

Our own apply makes a bucket differ when it adds the bucket's versioning. So only a difference that
the plan acts on is said to come from outside.
"""

from iac_core.plans.model import Action, Change
from iac_tui.present.plan.drift import differing_attributes, may_only_mirror
from iac_tui.present.plan.review import Review
from iac_tui.present.plan.wording import drift_fate
from iac_tui.present.text.lines import Role, Span

DIFFERS = Span("≠ ", Role.MUTED)
_DRIFTED = Span("! ", Role.WARNING)
_NEUTRAL = {Action.DELETE: "no longer exists", Action.NO_OP: "has moved"}
_NOTES = {Action.DELETE: "deleted", Action.NO_OP: "moved"}


def drift_symbol(review: Review, drift: Change) -> Span:
    return _DRIFTED if review.leads_to_change(drift) else DIFFERS


def drift_words(review: Review, drift: Change) -> Span:
    """Gives the words that follow the object's name, after a space."""
    if review.leads_to_change(drift):
        return Span(f" {drift_fate(drift)}", Role.WARNING)
    return Span(f" {_NEUTRAL.get(drift.action, 'differs from the state')}")


def drift_note(review: Review, drift: Change) -> Span:
    """Gives what stands beside the object's row in the tree."""
    if review.leads_to_change(drift):
        return Span(_NOTES.get(drift.action, "changed"), Role.WARNING)
    return Span(_NOTES.get(drift.action) or ", ".join(differing_attributes(drift)), Role.MUTED)


def difference_in_brief(review: Review, drift: Change) -> Span:
    """Sums up a difference that leads to no change, for after the object's name."""
    if drift.action in _NEUTRAL:
        return Span(f" {_NEUTRAL[drift.action]}", Role.MUTED)
    remark = " (may come from the last apply)" * may_only_mirror(drift, review.mirrors)
    return Span(f" differs in {', '.join(differing_attributes(drift))}{remark}", Role.MUTED)
