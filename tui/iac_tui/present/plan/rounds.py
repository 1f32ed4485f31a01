"""This module names a round, and says what it leaves for later and what that waits for."""

from iac_core.api import Mask
from iac_core.plans.model import DeferralReason, Deferred, Plan
from iac_tui.present.plan.review import Review
from iac_tui.present.text.addresses import some_of
from iac_tui.present.text.lines import Line, Role, Span, counted

LATER = Span("» ", Role.READ)
_BY_PROVIDERS = {
    DeferralReason.CONFIG_UNKNOWN: "its provider needs arguments that are not known yet",
    DeferralReason.PROVIDER_UNKNOWN: "its provider's configuration is not known yet",
    DeferralReason.ABSENT_PREREQUISITE: "its provider needs something that does not exist yet",
}


def round_name(plan: Plan) -> str:
    """A plan that needs only one round has no name for it."""
    return f"Round {plan.options.round}" if plan.deferred or plan.options.round > 1 else ""


def waits_for(deferred: Deferred, secrets: Mask) -> str:
    """Says in a few words what must come first. The words follow the block's address."""
    if deferred.reason is DeferralReason.STILL_IN_USE:
        return "is not destroyed until the deferred objects that use it have changed"
    if deferred.origin != deferred.address:
        return f"waits for {deferred.origin}"
    if deferred.waits_for:
        return f"waits for {awaited_values(deferred, secrets)}"
    return f"waits, since {provider_reason(deferred)}"


def awaited_values(deferred: Deferred, secrets: Mask) -> str:
    return some_of([secrets.mask(value) for value in deferred.waits_for], 3)


def provider_reason(deferred: Deferred) -> str:
    return _BY_PROVIDERS.get(deferred.reason, "its provider has asked for a later round")


def later_summary(plan: Plan) -> str:
    """Counts the deferred blocks, and the stored objects that are at stake."""
    text = f"{counted(len(plan.deferred), 'block')} deferred"
    if stored := sum(each.stored for each in plan.deferred):
        return f"{text}; a later round may change or destroy {counted(stored, 'stored object')}."
    return f"{text} to a later round."


def deferred_lines(review: Review) -> list[Line]:
    return [
        (
            Span("  "),
            LATER,
            Span(each.address),
            Span(f" {waits_for(each, review.secrets)}", Role.MUTED),
        )
        for each in review.plan.deferred
    ]


def left_lines(review: Review) -> list[Line]:
    """Says what is still to do once the review's plan has been applied."""
    names = [(Span("  "), LATER, Span(each.address)) for each in review.plan.deferred]
    heading = (Span(f"Left for a later round ({len(names):,})", Role.WARNING),)
    return [(), heading, *names, (Span("Plan again to carry on."),)] if names else []
