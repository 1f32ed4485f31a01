"""The plans of several roots are summed up here, for plain output and for Markdown."""

from collections.abc import Iterable

from iac_core.plans.model import Plan, PlanMode, PlanOptions
from iac_core.plans.roots import RepositoryPlan, RootEnding
from iac_tui.present.plan.drift import notable_drift
from iac_tui.present.plan.summary import summary_lines
from iac_tui.present.plan.totals import sentence, totals_of
from iac_tui.present.text.lines import Line, Role, Span, counted


def summed(mode: PlanMode, plans: Iterable[Plan]) -> Plan:
    """Returns a plan that is good only for counting, since its addresses may repeat."""
    plans = list(plans)
    return Plan(
        PlanOptions(mode),
        changes=tuple(each for plan in plans for each in plan.changes),
        invocations=tuple(each for plan in plans for each in plan.invocations),
        drift=tuple(each for plan in plans for each in plan.drift),
        outputs=tuple(each for plan in plans for each in plan.outputs),
        deferred=tuple(each for plan in plans for each in plan.deferred),
    )


def root_counts(plan: RepositoryPlan) -> dict[str, Line]:
    """Says what each planned root changes, in words that no wrapper takes for the total."""
    found = {}
    for name, own in plan.plans.items():
        _, *counts = sentence(totals_of(own, notable_drift(own)))
        found[name] = tuple(counts) or (Span("Nothing to do.", Role.MUTED),)
    return found


def total_lines(plan: RepositoryPlan) -> list[Line]:
    plans = plan.plans.values()
    whole = summed(plan.mode, plans)
    totals = totals_of(whole, [change for each in plans for change in notable_drift(each)])
    if not plan.errored:
        return summary_lines(whole, totals)
    failing = (RootEnding.FAILED, RootEnding.SKIPPED)
    count = sum(root.ending in failing for root in plan.roots.values())
    said = f": {count:,} of {counted(len(plan.roots), 'root')} could not be planned."
    return [(Span("Plan FAILED", Role.ERROR), Span(said))]
