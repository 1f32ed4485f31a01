"""Plain output gives a whole plan as lines, since nobody can unfold it."""

from collections.abc import Iterator
from functools import cache

from iac_core.addresses.resources import path_prefix
from iac_core.plans.model import Action, Change, Reason
from iac_core.plans.secrets import has_marks
from iac_core.values.model import Null, ObjectValue
from iac_tui.present.diff.rows import Edit
from iac_tui.present.diff.view import WHOLE
from iac_tui.present.diff.whole import ListingCache
from iac_tui.present.plan.confirmation import warning_lines
from iac_tui.present.plan.destination import where_section
from iac_tui.present.plan.details import (
    change_diff,
    check_lines,
    drift_remarks,
    generated_lines,
    item_lines,
    later_lines,
    output_diff,
)
from iac_tui.present.plan.drift_text import DIFFERS, difference_in_brief, drift_symbol, drift_words
from iac_tui.present.plan.items import item_title
from iac_tui.present.plan.kinds import Kind, kind_of
from iac_tui.present.plan.policy import verdict_lines
from iac_tui.present.plan.review import Drift, Item, Review
from iac_tui.present.plan.rounds import later_summary, round_name
from iac_tui.present.plan.summary import DRIFT_NOTE, summary_lines
from iac_tui.present.plan.wording import fate, remarks
from iac_tui.present.text.lines import Line, Role, Span, indented, joined

_INDENT = "    "
_MARGIN = Span(_INDENT)
_ONLY_DIFFERS = "The plan does not undo these differences from the state. -refresh-only shows them."


def plan_lines(review: Review) -> Iterator[Line]:
    """The plan's diagnostics are left to the caller, since they go to another stream."""
    yield from body_lines(review)
    plan = review.plan
    if not plan.is_empty and not plan.errored and (where := where_section([plan])):
        yield from (*where, ())
    yield from summary_lines(review.plan, review.totals)


def body_lines(review: Review) -> Iterator[Line]:
    """Gives all that comes before the summary."""
    if name := round_name(review.plan):
        yield from ((Span(name, Role.HEADING),), ())
    yield from _all_drift_lines(review)
    listing = ListingCache(review.redaction(), _MARGIN)
    for change in by_importance(review):
        yield from listed_lines(review, change, listing)
        yield ()
    # A failed plan did not reach all of its outputs, and its errors must not be buried.
    if review.outputs and not review.plan.errored:
        yield (Span("Outputs", Role.HEADING),)
        for output in review.outputs:
            yield from ((_MARGIN, *line.line) for line in output_diff(review, output, WHOLE))
        yield ()
    if review.later:
        yield Span("Later: ", Role.HEADING), Span(later_summary(review.plan))
        for deferred in review.later:
            yield from ((), *later_lines(review, deferred))
        yield ()
    if review.failed_checks:
        yield (Span("Failed checks", Role.HEADING),)
        for check in review.failed_checks:
            yield from indented(check_lines(review, check), _INDENT)
        yield ()
    if warnings := list(warning_lines(review)):
        yield from (*warnings, ())
    if review.renames:
        yield from (*_rename_lines(review), ())
    if review.findings or (review.plan.verdicts and not review.plan.is_empty):
        yield (Span("Policy", Role.HEADING),)
        yield from (*indented(verdict_lines(review.plan.verdicts, review.secrets), _INDENT), ())


def _rename_lines(review: Review) -> Iterator[Line]:
    old, new = map(review.name, next(iter(review.renames.items())))
    more = f" ({len(review.renames) - 1:,} more like it)" if len(review.renames) > 1 else ""
    yield Span("Renamed? ", Role.WARNING), Span(f"{old} looks the same as {new}{more}.")
    yield (
        _MARGIN,
        Span(
            "A moved block would keep the object. `iac-tui refactor moved` writes those that work."
        ),
    )


def by_importance(review: Review) -> list[Change]:
    return sorted(review.changes, key=lambda change: kind_of(change).rank)


def item_text(review: Review, item: Item) -> str:
    if isinstance(item, Change):
        return joined(change_lines(review, item))
    if isinstance(item, Drift):
        return joined(drift_lines(review, item))
    return joined(line.line for line in item_lines(review, item, WHOLE))


def listed_lines(review: Review, change: Change, listing: ListingCache | None = None) -> list[Line]:
    """A check reads its data source in every plan, so the data is shown only if a check fails."""
    lines = change_lines(review, change, listing)
    if change.reason is not Reason.IN_CHECK:
        return lines
    checks = f"{path_prefix(change.address.instance.module.path)}check."
    if any(check.address.startswith(checks) for check in review.failed_checks):
        return lines
    return lines[: 1 + len(list(remarks(review, change)))]


def change_lines(review: Review, change: Change, listing: ListingCache | None = None) -> list[Line]:
    symbol, ending = _around_name(kind_of(change), fate(change))
    lines: list[Line] = [(symbol, Span(review.name(change.address), Role.HEADING), ending)]
    lines += [(_MARGIN, span) for span in remarks(review, change)]
    cached = listing and _cached_lines(change, listing)
    lines += cached or [(_MARGIN, *line.line) for line in change_diff(review, change, WHOLE)]
    return lines + indented(generated_lines(review, change), _INDENT) if change.generated else lines


def _cached_lines(change: Change, listing: ListingCache) -> list[Line]:
    if change.action is Action.CREATE and isinstance(change.before, Null):
        edit, value = Edit.ADDED, change.after
    elif change.action is Action.DELETE:
        edit, value = Edit.REMOVED, change.before
    else:
        return []
    return (
        listing.lines(edit, value) if type(value) is ObjectValue and not has_marks(change) else []
    )


@cache
def _around_name(kind: Kind, fate: str) -> tuple[Span, Span]:
    return Span(f"{kind.symbol} ", kind.role), Span(f" will be {fate}", kind.role)


def _all_drift_lines(review: Review) -> Iterator[Line]:
    """Only a refresh-only plan spells out the differences that lead to no change."""
    if review.totals.drift:
        yield from ((Span(DRIFT_NOTE, Role.WARNING),), ())
    brief = []
    for drift in review.drift:
        if review.totals.refresh_only or review.leads_to_change(drift.change):
            yield from (*drift_lines(review, drift), ())
        else:
            brief.append(difference_line(review, drift))
    if brief:
        yield from ((Span(_ONLY_DIFFERS, Role.MUTED),), *brief, ())


def difference_line(review: Review, drift: Drift) -> Line:
    return DIFFERS, *item_title(review, drift), difference_in_brief(review, drift.change)


def drift_lines(review: Review, drift: Drift) -> list[Line]:
    symbol, said = drift_symbol(review, drift.change), drift_words(review, drift.change)
    return [
        (symbol, *item_title(review, drift), said),
        *((_MARGIN, span) for span in drift_remarks(review, drift.change)),
        *((_MARGIN, *line.line) for line in change_diff(review, drift.change, WHOLE)),
    ]
