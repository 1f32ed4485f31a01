"""Each status of a node has one symbol and one colour."""

from collections.abc import Mapping

from iac_core.events import Status
from iac_tui.present.text.lines import Line, Role, Span

MARKS = {
    Status.DONE: Span("✓", Role.SUCCESS),
    Status.FAILED: Span("✗", Role.ERROR),
    Status.SKIPPED: Span("⊘", Role.WARNING),
    Status.RUNNING: Span("▶", Role.ACCENT),
    Status.QUEUED: Span("◌", Role.MUTED),
    Status.WAITING: Span("◇", Role.MUTED),
}


def counts_line(counts: Mapping[Status, int], *, words: bool = True) -> Line:
    spans: list[Span] = []
    for status, mark in MARKS.items():
        if count := counts.get(status):
            text = f" {count:,} {status.value}" if words else f" {count:,}"
            spans += [Span("  "), mark, Span(text)]
    return tuple(spans[1:])
