"""Each status of a node has one symbol and one colour."""

from collections.abc import Mapping

from iac_core.events import Status
from iac_tui.present.plan.kinds import LATER
from iac_tui.present.text.lines import Line, Role, Span

MARKS = {
    Status.DONE: Span("✓", Role.SUCCESS),
    Status.FAILED: Span("✗", Role.ERROR),
    Status.SKIPPED: Span("⊘", Role.WARNING),
    Status.RUNNING: Span("▶", Role.ACCENT),
    Status.QUEUED: Span("◌", Role.MUTED),
    Status.WAITING: Span("◇", Role.MUTED),
}
DEFERRED = Span(LATER.text.strip(), LATER.role)


def counts_line(counts: Mapping[Status, int], *, words: bool = True, deferred: int = 0) -> Line:
    spans: list[Span] = []
    for status, mark in MARKS.items():
        if count := counts.get(status):
            text = f" {count:,} {status.value}" if words else f" {count:,}"
            spans += [Span("  "), mark, Span(text)]
    if deferred:
        spans += [Span("  "), DEFERRED, Span(f" {deferred:,}{' deferred' * words}")]
    return tuple(spans[1:])
