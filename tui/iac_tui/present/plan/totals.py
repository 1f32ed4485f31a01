"""The totals count the changes of each kind."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from msgspec import Struct

from iac_core.plans.model import Action, Change, OutputChange, Plan, PlanMode
from iac_tui.present.plan.kinds import LATER, Kind, kinds_of
from iac_tui.present.text.lines import Line, Role, Span, counted, separated
from iac_tui.present.text.wrapping import line_width


class Totals(Struct, frozen=True):
    counts: Mapping[Kind, int]
    """The counts are in the order of `Kind`, and none of them is zero."""
    outputs: int = 0
    drift: int = 0
    """The plan undoes the drift of this many objects, or passes it on to others."""
    errored: bool = False
    refresh_only: bool = False
    deferred: int = 0
    differences: int = 0
    """This many other objects differ from the state, which leads to no change."""

    @property
    def destroys(self) -> int:
        return self.counts.get(Kind.DELETE, 0) + self.counts.get(Kind.REPLACE, 0)


def output_changes(output: OutputChange) -> bool:
    return output.action is not Action.NO_OP or output.was_sensitive != output.sensitive


def count_kinds(changes: Iterable[Change]) -> dict[Kind, int]:
    counts: Counter[Kind] = Counter()
    for kinds, count in Counter(map(kinds_of, changes)).items():
        counts.update(dict.fromkeys(kinds, count))
    return {kind: counts[kind] for kind in Kind if kind in counts and kind is not Kind.NO_OP}


def totals_of(plan: Plan, drift: Sequence[Change], leading: int = 0) -> Totals:
    """`leading` counts those of the drifted objects that lead to a change."""
    moved = [change for change in drift if change.action is Action.NO_OP]
    return Totals(
        count_kinds((*(plan.changes or moved), *plan.invocations)),
        sum(map(output_changes, plan.outputs)),
        leading,
        plan.errored,
        plan.options.mode is PlanMode.REFRESH_ONLY,
        len(plan.deferred),
        len(drift) - len(moved) - leading,
    )


def badges(totals: Totals, gap: str = "  ") -> Line:
    """Badges read like `±1  -2  +3`. A count with a word stands well clear of the one before."""
    signs = separated([span for span, _ in _signed(totals)], gap)
    others = separated(_unsigned(totals), "  ")
    return (*signs, Span("  "), *others) if signs and others else signs + others


def worded_badges(totals: Totals, bare: int = 0) -> list[Span]:
    """These read like `±1 replace`, and so are the legend for the symbols elsewhere.

    The last `bare` of them, which deserve the least attention, go without their words.
    """
    signed = _signed(totals)
    kept = max(0, len(signed) - bare)
    worded = [Span(f"{span.text} {word}", span.role) for span, word in signed[:kept]]
    return worded + [span for span, _ in signed[kept:]] + _unsigned(totals)


def fitting_badges(totals: Totals, width: int, gap: str = "  ") -> Line:
    """Gives the badges with their words, if those fit."""
    worded = separated(worded_badges(totals), "  ")
    return worded if line_width(worded) <= width else badges(totals, gap)


def _signed(totals: Totals) -> list[tuple[Span, str]]:
    counts = totals.counts.items()
    signed = [(Span(f"{kind.symbol}{count:,}", kind.role), kind.word) for kind, count in counts]
    if totals.deferred:
        signed.append((Span(f"{LATER.text[0]}{totals.deferred:,}", LATER.role), "later"))
    return signed


def _unsigned(totals: Totals) -> list[Span]:
    spans = []
    if totals.outputs:
        spans.append(Span(counted(totals.outputs, "output"), Role.MUTED))
    if totals.drift:
        spans.append(Span(f"{totals.drift:,} drifted", Role.WARNING))
    if count := totals.differences:
        spans.append(Span(f"{count:,} differ{'s' * (count == 1)}", Role.MUTED))
    return spans


def sentence(totals: Totals) -> Line:
    spans = [Span(_phrase(kind, count), kind.role) for kind, count in totals.counts.items()]
    if totals.outputs and not totals.errored:
        spans.append(Span(f"{counted(totals.outputs, 'output')} to change", Role.MUTED))
    if totals.differences and totals.refresh_only:
        spans.append(Span(f"{counted(totals.differences, 'difference')} to record", Role.STATE))
    if totals.deferred:
        spans.append(Span(f"{counted(totals.deferred, 'block')} deferred", LATER.role))
    listed = (*separated(spans, ", "), Span("."))
    if totals.errored:
        failed = Span("Plan FAILED", Role.ERROR)
        return (failed, Span(". Before the error: "), *listed) if spans else (failed, Span("."))
    return (
        (Span("Plan: ", Role.HEADING), *listed) if spans else (Span("No changes.", Role.SUCCESS),)
    )


def _phrase(kind: Kind, count: int) -> str:
    if kind is Kind.STATE_ONLY:
        return f"{count:,} to change in sensitivity only"
    if kind is Kind.INVOKE:
        return f"{counted(count, 'action')} to invoke"
    return f"{count:,} to {kind.word}"
