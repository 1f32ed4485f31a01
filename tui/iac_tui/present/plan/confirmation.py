"""The confirmation says what the user is asked to agree to."""

from collections.abc import Iterator

from iac_core.diagnostics import Code
from iac_core.plans.model import Action, Change
from iac_tui.present.plan.kinds import Kind, kinds_of
from iac_tui.present.plan.review import Review
from iac_tui.present.plan.rounds import named_lines
from iac_tui.present.plan.totals import sentence
from iac_tui.present.plan.wording import dangers, import_source
from iac_tui.present.text.lines import Line, Role, Span, text_lines

_NAMED = {
    Kind.DELETE: "Destroyed",
    Kind.REPLACE: "Destroyed and replaced",
    Kind.INVOKE: "Actions invoked",
    Kind.IMPORT: "Imported",
    Kind.MOVE: "Moved",
    Kind.FORGET: "Removed from the state, but not destroyed",
}


def confirmation_lines(review: Review, *, destroyed: bool = True) -> list[Line]:
    """Without `destroyed`, the caller lists what is destroyed and replaced."""
    lines = [sentence(review.totals)]
    if warnings := [*_unsettled(review), *warning_lines(review)]:
        lines += [(), *warnings]
    moved = (
        []
        if review.plan.changes
        else [d.change for d in review.drift if d.change.action is Action.NO_OP]
    )
    for kind, title in _NAMED.items():
        if kind in review.totals.counts and (destroyed or kind not in (Kind.DELETE, Kind.REPLACE)):
            named = [
                _named(review, kind, c) for c in (*review.changes, *moved) if kind in kinds_of(c)
            ]
            lines += [(), (Span(f"{title} ({len(named):,})", Role.HEADING),), *named]
    if any(change.generated for change in review.changes):
        note = f"Generated configuration is written to {review.plan.generate_config_out} first."
        lines += [(), (Span(note),)]
    if deferred := review.plan.deferred:
        heading = Span(f"Later ({len(deferred):,})", Role.HEADING)
        aside = Span("  not part of this approval", Role.MUTED)
        lines += [(), (heading, aside), *named_lines(review.plan)]
    held = [*(review.name(c.address) for c in review.held), *(d.address for d in review.held_later)]
    if held:
        lines += [(), (Span(f"Held back ({len(held):,})", Role.HEADING),)]
        lines += [(Span(f"    {name}", Role.MUTED),) for name in held]
    return lines


def warning_lines(review: Review) -> Iterator[Line]:
    for change in review.changes:
        if change.action.destroys:
            for text in dangers(change):
                yield Span("Warning: ", Role.WARNING), Span(f"{review.name(change.address)} {text}")


def _unsettled(review: Review) -> Iterator[Line]:
    """Lists what a killed apply may have made already, and this one would make a second time."""
    imported = {review.name(change.address) for change in review.changes if change.importing}
    for each in review.plan.diagnostics:
        if (
            each.code in (Code.INTERRUPTED, Code.JOURNAL_NOT_FOLDED)
            and each.address not in imported
        ):
            first, *others = text_lines(each.detail)
            yield from ((Span("Warning: ", Role.WARNING), *first), *others)


def _named(review: Review, kind: Kind, change: Change) -> Line:
    note = ""
    if kind is Kind.IMPORT:
        note = import_source(review, change)
    elif kind is Kind.MOVE and change.moved_from:
        note = f"from {review.name(change.moved_from)}"
    elif change.action is Action.CREATE_THEN_DELETE:
        note = "the new one first"
    line = Span(f"  {kind.symbol} ", kind.role), Span(review.name(change.address))
    return (*line, Span(f"  {note}", Role.MUTED)) if note else line
