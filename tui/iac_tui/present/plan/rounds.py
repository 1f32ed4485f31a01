"""This module names a round, and says what it leaves for later and what that waits for."""

from collections.abc import Iterable

from iac_core.api import Mask
from iac_core.plans.model import DeferralReason, Deferred, Plan
from iac_tui.present.plan.kinds import LATER
from iac_tui.present.text.addresses import some_of
from iac_tui.present.text.lines import Line, Role, Span, counted

_OF_IMPORTS = ("id", "identity", "to")
_REASONS = {
    DeferralReason.INSTANCES_UNKNOWN: "its instances are not known yet",
    DeferralReason.DEFERRED_PREREQUISITE: "it depends on a deferred block",
    DeferralReason.CONFIG_UNKNOWN: "some of its arguments are not known yet",
    DeferralReason.PROVIDER_UNKNOWN: "its provider's configuration is not known yet",
    DeferralReason.ABSENT_PREREQUISITE: "its provider needs something that does not exist yet",
}


def round_name(plan: Plan) -> str:
    """A plan that needs only one round has no name for it."""
    return f"Round {plan.options.round}" if plan.deferred or plan.options.round > 1 else ""


def waits_for(deferred: Deferred, secrets: Mask) -> str:
    """Says what must come first, in words that follow the block's address."""
    if deferred.reason is DeferralReason.STILL_IN_USE:
        return "is not destroyed yet, since deferred objects still need it"
    values = some_of([secrets.mask(value) for value in deferred.waits_for], 3)
    argument = "import block" if deferred.argument in _OF_IMPORTS else deferred.argument
    if deferred.origin != deferred.address:
        whose = f", whose {argument} needs {values}" if values else ""
        return f"waits for {deferred.origin}{whose}"
    if values:
        return f"waits for {values}, which its {argument} needs"
    reason = _REASONS.get(deferred.reason, "its provider has asked for a later round")
    return f"waits, since {reason}"


def at_stake(stored: int) -> str:
    return f"A later round may change or destroy {counted(stored, 'stored object')}."


def later_summary(plan: Plan) -> str:
    """Counts the deferred blocks, and the stored objects that are at stake."""
    text = f"{counted(len(plan.deferred), 'block')} deferred"
    if stored := sum(each.stored for each in plan.deferred):
        return f"{text}. {at_stake(stored)}"
    return f"{text} to a later round."


def in_reading_order(blocks: Iterable[Deferred]) -> list[Deferred]:
    """A block comes before those that wait for it, and outputs and checks come last."""
    return sorted(
        blocks, key=lambda b: (b.kind in ("output", "check"), b.origin, b.address != b.origin)
    )


def named_lines(plan: Plan) -> list[Line]:
    return [
        (Span("  "), LATER, Span(each.address))
        + (Span(f"  {each.stored:,} stored", Role.WARNING),) * bool(each.stored)
        for each in in_reading_order(plan.deferred)
    ]


def left_lines(plan: Plan) -> list[Line]:
    """Says what is still to do once the plan has been applied."""
    heading = (Span(f"Left for a later round ({len(plan.deferred):,})", Role.WARNING),)
    return [(), heading, *named_lines(plan)] if plan.deferred else []
