"""The details say all that there is to say about one item of a review."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from iac_core.diagnostics import Diagnostic
from iac_core.plans.model import Action, Change, Deferred, OutputChange
from iac_core.state.model import CheckResult
from iac_core.values.marks import mark
from iac_core.values.model import SENSITIVE
from iac_tui.present.diagnostics import diagnostic_lines
from iac_tui.present.diff.view import DEFAULT_VIEW, WHOLE, DiffLine, View
from iac_tui.present.diff.whole import named_diff, object_diff
from iac_tui.present.plan.drift import may_only_mirror
from iac_tui.present.plan.drift_text import drift_words
from iac_tui.present.plan.kinds import LATER, Kind, kind_of
from iac_tui.present.plan.review import Drift, Item, Review
from iac_tui.present.plan.rounds import at_stake, waits_for
from iac_tui.present.plan.wording import fate, remarks
from iac_tui.present.text.addresses import some_of
from iac_tui.present.text.hcl_highlighting import code_lines
from iac_tui.present.text.lines import Line, Role, Span, counted, indented, text_lines
from iac_tui.present.text.wrapping import wrap_all

T = TypeVar("T")
_LISTED = 200
_PREVIEWED = 20
_KEPT = {
    "output": "The state keeps its current value until a later round.",
    "check": "The state keeps its last result until a later round.",
}


def listing(members: Sequence[T], line_of: Callable[[T], Line], view: View) -> list[DiffLine]:
    """Lists the first members of a group. The tree has them all."""
    lines = [line_of(member) for member in members[:_LISTED]]
    if len(members) > _LISTED:
        lines.append((Span(f"… {len(members) - _LISTED:,} more", Role.MUTED),))
    return prose(lines, view)


def item_lines(review: Review, item: Item, view: View = DEFAULT_VIEW) -> list[DiffLine]:
    match item:
        case Change():
            kind, tense = kind_of(item), "would be" if review.is_held(item) else "will be"
            said = [Span(f"{kind.symbol} {tense} {fate(item)}", kind.role)]
            if review.is_held(item):
                used = item.address in review.in_use
                why = ", since an object that is held back still uses it" if used else ""
                said.insert(0, Span(f"Held back{why}.", Role.WARNING))
            head = _remarked(said, remarks(review, item))
            generated = prose(generated_lines(review, item), view)
            return [*prose(head, view), *change_diff(review, item, view), *generated]
        case Deferred():
            return _deferred_lines(review, item, view)
        case Drift():
            words = drift_words(review, item.change)
            said = [Span(f"It{words.text}", words.role)]
            head = _remarked(said, drift_remarks(review, item.change))
            return [*prose(head, view), *change_diff(review, item.change, view)]
        case OutputChange():
            return output_diff(review, item, view)
        case CheckResult():
            return prose(check_lines(review, item), view)
        case Diagnostic():
            return prose(diagnostic_lines(review.secrets.mask_diagnostic(item)), view)


def _deferred_lines(review: Review, deferred: Deferred, view: View) -> list[DiffLine]:
    head: list[Line] = [(LATER, Span(waits_for(deferred, review.secrets), LATER.role))]
    if review.is_held(deferred):
        head.insert(
            0, (Span("Held back, since it depends on a change that is held back.", Role.WARNING),)
        )
    return prose(head, view) + preview_lines(review, deferred, view)


def preview_lines(review: Review, deferred: Deferred, view: View) -> list[DiffLine]:
    """Gives what is known of a deferred block's changes. A pane has only the first of them."""
    said = [Span(at_stake(deferred.stored), Role.WARNING)] if deferred.stored else []
    if deferred.kind in _KEPT:
        said.append(Span(_KEPT[deferred.kind], Role.MUTED))
    changes = [change for change in deferred.changes if kind_of(change) is not Kind.NO_OP]
    if same := len(deferred.changes) - len(changes):
        said.append(Span(f"No change is known yet for {counted(same, 'object')}.", Role.MUTED))
    lines = prose([(span,) for span in said], view)
    shown = changes if view.whole else changes[:_PREVIEWED]
    for change in shown:
        kind, name = kind_of(change), Span(review.name(change.address))
        title = Span(f"{kind.symbol} ", kind.role), name, Span(f" may be {fate(change)}", kind.role)
        lines += prose([title] if view.whole else [(), title], view)
        diff = change_diff(review, change, view)
        lines += [DiffLine((Span("    "), *each.line)) for each in diff] if view.whole else diff
    if more := len(changes) - len(shown):
        lines += prose([(), (Span(f"… {more:,} more", Role.MUTED),)], view)
    return lines


def later_lines(review: Review, deferred: Deferred) -> list[Line]:
    """Gives a deferred block whole, for output that has no pane to name it."""
    said = Span(f" {waits_for(deferred, review.secrets)}", LATER.role)
    preview = [each.line for each in preview_lines(review, deferred, WHOLE)]
    return [(LATER, Span(deferred.address, Role.HEADING), said), *indented(preview, "    ")]


def _remarked(said: list[Span], remarks: Iterable[Span]) -> list[Line]:
    return [*((span,) for span in said), *((Span("  "), span) for span in remarks), ()]


def prose(lines: Iterable[Line], view: View) -> list[DiffLine]:
    return [DiffLine(row) for row in wrap_all(lines, view.width)]


def change_diff(review: Review, change: Change, view: View) -> list[DiffLine]:
    before = change.after if change.action is Action.NO_OP and change.importing else change.before
    if change.action is Action.FORGET:
        return object_diff(before, before, review.redaction(change), view)
    if change.action is Action.NO_OP and not change.importing and view.whole:
        return []
    paths = change.replace_paths if change.action.replaces else ()
    return object_diff(before, change.after, review.redaction(change), view, paths)


def generated_lines(review: Review, change: Change) -> list[Line]:
    if not change.generated:
        return []
    code = code_lines(review.secrets.mask(change.generated), indent="  ")
    return [(), (Span("Generated configuration", Role.HEADING),), *code]


def drift_remarks(review: Review, drift: Change) -> list[Span]:
    said = [Span(f"from {review.name(drift.moved_from)}", Role.STATE)] if drift.moved_from else []
    if may_only_mirror(drift, review.mirrors):
        said.append(
            Span(
                "may have been caused by the last apply, since it lists other resources", Role.MUTED
            )
        )
    effects = [
        f"{'this object' if change.address == drift.address else review.name(change.address)} "
        f"({kind_of(change).word})"
        for change in review.drift_links.effects.get(drift.address, ())
    ]
    return (
        [*said, Span(f"leads to a change of {some_of(effects)}", Role.MUTED)] if effects else said
    )


def output_diff(review: Review, output: OutputChange, view: View) -> list[DiffLine]:
    either = output.was_sensitive or output.sensitive
    created, deleted = output.action is Action.CREATE, output.action is Action.DELETE
    before = mark(output.before, SENSITIVE * (either if deleted else output.was_sensitive))
    after = mark(output.after, SENSITIVE * (either if created else output.sensitive))
    sides = None if created else before, None if deleted else after
    return named_diff(output.name, *sides, review.redaction(), view)


def check_lines(review: Review, check: CheckResult) -> list[Line]:
    lines: list[Line] = []
    failed = [item for item in check.objects if item.status in ("fail", "error")]
    for address, status, messages in [(o.address, o.status, o.messages) for o in failed] or [
        (check.address, check.status, ())
    ]:
        verdict = "failed" if status == "fail" else "could not be checked"
        lines.append((Span("✗ ", Role.ERROR), Span(f"{review.secrets.mask(address)} {verdict}")))
        for message in messages:
            lines += text_lines(review.secrets.mask(message), indent="  ")
    return lines
