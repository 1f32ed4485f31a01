"""This module says what configuration that is not written yet would do."""

from collections.abc import Sequence

from msgspec.structs import replace

from iac_core.diagnostics import Code, Diagnostic
from iac_core.plans.model import Action, Change
from iac_tui.present.diagnostics import diagnostics_lines
from iac_tui.present.diff.view import DiffLine, View
from iac_tui.present.plan.details import item_lines, prose
from iac_tui.present.plan.items import item_title
from iac_tui.present.plan.review import Review
from iac_tui.present.plan.totals import sentence
from iac_tui.present.text.lines import Line, Role, Span


def verdict(imports: Sequence[Change], errors: Sequence[Diagnostic]) -> Span:
    if errors:
        return Span("Plan FAILED", Role.ERROR)
    if not imports:
        return Span("Nothing will be imported", Role.WARNING)
    if any(change.action.destroys for change in imports):
        return Span("Will be imported, then DESTROYED and replaced", Role.ERROR)
    if any(change.action is not Action.NO_OP for change in imports):
        return Span("Will be imported, then changed", Role.WARNING)
    return Span("Will be imported with no changes", Role.SUCCESS)


def outcome_lines(
    review: Review | None, imports: Sequence[Change], errors: Sequence[Diagnostic], view: View
) -> list[DiffLine]:
    if errors or review is None:
        return prose(diagnostics_lines(errors), view)
    related = [each for each in review.plan.diagnostics if each.code is Code.RELATED_OBJECTS]
    lines = prose([sentence(review.totals), ()], view) if len(imports) > 1 else []
    lines += prose([*diagnostics_lines(related), ()], view) if related else []
    for change in sorted(imports, key=lambda change: change.action is Action.NO_OP):
        lines += prose([item_title(review, change)], view)
        lines += [*item_lines(review, replace(change, generated=""), view), DiffLine(())]
    return lines + prose([sentence(review.totals)], view)


def rename_offer(review: Review, key: str) -> Line:
    moves = review.renames
    old, new = map(review.name, next(iter(moves.items())))
    more = f" and {len(moves) - 1:,} more" if len(moves) > 1 else ""
    start = Span("Renamed? ", Role.WARNING), Span(key, Role.ACCENT)
    return *start, Span(f" moves {old} to {new}{more}, instead of destroying")
