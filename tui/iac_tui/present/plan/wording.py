"""This module says in words what a change does, and why."""

from collections.abc import Iterator, Sequence

from iac_core.addresses.resources import ObjectAddress
from iac_core.plans.model import Action, Change, Reason
from iac_core.values.marks import marked_paths
from iac_core.values.model import Value
from iac_core.values.paths import Path
from iac_tui.present.diff.labels import written
from iac_tui.present.diff.redaction import Redaction
from iac_tui.present.diff.rows import Edit
from iac_tui.present.plan.kinds import Kind, kind_of
from iac_tui.present.plan.policy import finding_spans
from iac_tui.present.plan.review import Review
from iac_tui.present.text.addresses import path_name, some_of
from iac_tui.present.text.lines import Role, Span, plain

_MOST_FINDINGS = 10
_FATES = {
    Action.NO_OP: "left as it is",
    Action.CREATE: "created",
    Action.READ: "read during apply",
    Action.UPDATE: "updated in place",
    Action.DELETE_THEN_CREATE: "destroyed, then created again",
    Action.CREATE_THEN_DELETE: "replaced: the new one is created, then the old one destroyed",
    Action.DELETE: "destroyed",
    Action.INVOKE: "invoked",
    Action.FORGET: "removed from the state, but not destroyed",
    Action.FORGET_THEN_CREATE: "replaced: the old one is removed from the state, but not destroyed",
}
_REASONS = {
    Reason.TAINTED: "it is tainted",
    Reason.REQUESTED: "-replace or a mark in the app requests it",
    Reason.TRIGGERED: "replace_triggered_by names something that changes",
    Reason.NO_RESOURCE: "it is not in the configuration",
    Reason.WRONG_REPETITION: "its key does not fit the block's count or for_each",
    Reason.COUNT_INDEX: "its index is out of range for count",
    Reason.EACH_KEY: "its key is not in for_each",
    Reason.DISABLED: "enabled is false",
    Reason.NO_MODULE: "its module instance is not in the configuration",
    Reason.NO_MOVE_TARGET: "the address that it moves to is not in the configuration",
    Reason.KEPT_BY_CONFIG: "its lifecycle has destroy = false",
    Reason.KEPT_BY_STATE: "its lifecycle had destroy = false when it was last applied",
    Reason.CONFIG_UNKNOWN: "its arguments are not known yet",
    Reason.DEPENDENCY_PENDING: "it depends on a pending change",
    Reason.IN_CHECK: "it is in a check block",
}


def fate(change: Change) -> str:
    """Gives the words that follow "will be"."""
    kind = kind_of(change)
    if kind is Kind.STATE_ONLY:
        return "changed in sensitivity only"
    if change.action is Action.NO_OP:
        return {Kind.IMPORT: "imported", Kind.MOVE: "moved"}.get(kind, _FATES[change.action])
    return ("imported, then " if change.importing else "") + _FATES[change.action]


def drift_fate(change: Change) -> str:
    if change.action is Action.NO_OP:
        return "has moved"
    return f"was {'deleted' if change.action is Action.DELETE else 'changed'} outside iac-tui"


def remarks(review: Review, change: Change) -> Iterator[Span]:
    """Each remark is a line of its own."""
    findings = review.findings_at(change)
    for finding in findings[:_MOST_FINDINGS]:
        yield from finding_spans(finding, review.secrets, "policy ")
    if findings[_MOST_FINDINGS:]:
        yield Span(f"… {len(findings) - _MOST_FINDINGS:,} more under Policy", Role.MUTED)
    if change.action.destroys or change.reason is not Reason.NONE:
        yield from (Span(f"because {reason}", Role.MUTED) for reason in _reasons(review, change))
    if change.moved_from:
        yield Span(f"moved from {review.name(change.moved_from)}", Role.STATE)
    if change.importing:
        yield Span(f"imported {import_source(review, change)}", Role.STATE)
    if invoked := review.triggered.get(change.address):
        yield from _actions(review, invoked)
    if change.marks_only:
        yield from _sensitivity(review, change)
    if review.drift:
        for drift in review.drift_links.causes.get(change.address, ()):
            who = "it" if drift.address == change.address else review.name(drift.address)
            yield Span(f"because {who} {drift_fate(drift)}", Role.WARNING)
    if change.was_protected or change.importing:
        yield from (Span(f"Warning: it {text}", Role.WARNING) for text in dangers(change))


def _actions(review: Review, invoked: Sequence[ObjectAddress]) -> Iterator[Span]:
    for when, before in ("first", True), ("then", False):
        timed = (
            each for each in invoked if each.trigger and each.trigger.event.is_before is before
        )
        if names := [review.name(each.instance) for each in timed]:
            yield Span(f"{when} invokes {', '.join(names)}", Kind.INVOKE.role)


def _reasons(review: Review, change: Change) -> Iterator[str]:
    if change.address.deposed:
        yield "it is deposed: an earlier replacement left it behind"
    if change.reason in _REASONS:
        causes = some_of([review.name(cause) for cause in change.causes])
        yield _REASONS[change.reason] + (f": {causes}" if causes else "")
    if change.action.replaces and change.replace_paths:
        redaction = review.redaction(change)
        names = list(dict.fromkeys(path_name(path, redaction) for path in change.replace_paths))
        yield f"{some_of(names)} {'forces' if len(names) == 1 else 'force'} replacement"
        for read in review.awaited_reads(change):
            pending = some_of([review.name(cause) for cause in read.causes])
            yield f"it uses {review.name(read.address)}, which is not read until after {pending}"
    elif change.reason is Reason.CANNOT_UPDATE:
        yield "its provider cannot update it in place"


def import_source(review: Review, change: Change) -> str:
    importing = change.importing
    if importing is None:
        return ""
    how, value = (
        ("id", importing.id) if importing.identity is None else ("identity", importing.identity)
    )
    return f"by {how} {plain(tuple(written(review.redaction(change), Edit.SAME, value)))}"


def _sensitivity(review: Review, change: Change) -> Iterator[Span]:
    redaction = review.redaction(change)
    old, new = _outermost(change.before), _outermost(change.after)
    for what, paths in ("becomes", new - old), ("stops being", old - new):
        if paths:
            yield Span(f"{what} sensitive: {_names(paths, redaction)}", Role.STATE)
    consequences = review.consequences.get(change.address.instance, ())
    replaced = [review.name(other.address) for other in consequences if other.action.replaces]
    if replaced:
        yield Span("the provider will not be called for it", Role.MUTED)
        yield Span(f"Warning: this triggers the replacement of {some_of(replaced)}", Role.WARNING)
    else:
        yield Span("only the state changes; the provider will not be called", Role.MUTED)


def _outermost(value: Value) -> set[Path]:
    """The paths inside a sensitive value are part of its secret."""
    paths = set(marked_paths(value))
    return {path for path in paths if not any(path[:n] in paths for n in range(len(path)))}


def _names(paths: set[Path], redaction: Redaction) -> str:
    return ", ".join(sorted(path_name(path, redaction) for path in paths))


def dangers(change: Change) -> Iterator[str]:
    """Lists what the user may well not intend. Each phrase follows the object's name."""
    if change.was_protected:
        yield "is destroyed, though it was protected by prevent_destroy when last applied."
    if change.importing and change.action.destroys:
        names = ", ".join(sorted({str(path[0]) for path in change.replace_paths if path}))
        remedy = f", or add lifecycle {{ ignore_changes = [{names}] }}" if names else ""
        yield (
            "is imported and then replaced, which destroys the real object. "
            f"To keep it, make the code match{remedy}."
        )
