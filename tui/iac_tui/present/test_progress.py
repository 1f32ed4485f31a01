"""A test's progress shows the runs of the current file, and the operations in flight."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from iac_core.addresses.resources import ObjectAddress
from iac_core.api import (
    CleanedUp,
    FileResult,
    Mask,
    News,
    RunBlockStarted,
    RunResult,
    SuiteFound,
    Verdict,
)
from iac_core.events import Event, ObjectChanged, Status
from iac_tui.present.graph.statuses import MARKS, counts_line
from iac_tui.present.progress import WORDS
from iac_tui.present.text.lines import Line, Role, Span

_STATUSES = {
    Verdict.SKIP: Status.SKIPPED,
    Verdict.PASS: Status.DONE,
    Verdict.FAIL: Status.FAILED,
    Verdict.ERROR: Status.FAILED,
}
_RUNS_SHOWN = 8
_OPERATIONS_SHOWN = 6


class SuiteProgress:
    def __init__(self, secrets: Mask) -> None:
        self._secrets = secrets
        self._runs: Mapping[str, Sequence[str]] = {}
        self._counts: Counter[Status] = Counter()
        self._ended: list[Status] = []
        self._current: RunBlockStarted | None = None
        self._began = 0.0
        self._running: dict[str, float] = {}
        self._operations: dict[ObjectAddress, ObjectChanged] = {}

    def hear(self, news: News, now: float) -> None:
        match news:
            case SuiteFound():
                self._runs = news.runs
                self._counts[Status.WAITING] = sum(map(len, news.runs.values()))
            case RunBlockStarted():
                self._current, self._began = news, now
                if not news.cleaning:
                    self._running[news.run] = now
            case RunResult():
                self._running.pop(news.name, None)
                self._ended.append(_STATUSES[news.verdict])
                self._counts.update({self._ended[-1]: 1, Status.WAITING: -1})
            case FileResult() | CleanedUp():
                self._current, self._ended = None, []

    def note(self, event: Event) -> None:
        if isinstance(event, ObjectChanged):
            if event.status is Status.RUNNING and event.operation in WORDS:
                self._operations[event.address] = event
            else:
                self._operations.pop(event.address, None)

    def lines(self, now: float) -> list[Line]:
        current = self._current
        if current is None:
            return []
        running = len(self._running)
        counts = self._counts + Counter({Status.RUNNING: running})
        counts[Status.WAITING] -= running
        heading = (Span(current.file, Role.HEADING),)
        return [(), heading, *self._run_lines(current, now), (), counts_line(counts)]

    def _run_lines(self, current: RunBlockStarted, now: float) -> Iterator[Line]:
        clock = Span(f"  {now - self._began:.0f}s", Role.MUTED)
        if current.cleaning:
            yield Span("  "), MARKS[Status.RUNNING], Span(f" Cleaning up {current.run}"), clock
            yield from self._operation_lines(now)
            return
        names, at = self._runs[current.file], len(self._ended)
        first = max(0, min(at - _RUNS_SHOWN // 2, len(names) - _RUNS_SHOWN))
        for index, name in enumerate(names[first : first + _RUNS_SHOWN], first):
            if index >= at and name in self._running:
                clock = Span(f"  {now - self._running[name]:.0f}s", Role.MUTED)
                yield Span("  "), MARKS[Status.RUNNING], Span(f" {name}", Role.HEADING), clock
                yield from self._operation_lines(now) if name == current.run else ()
            else:
                status = self._ended[index] if index < at else Status.WAITING
                yield Span("  "), MARKS[status], Span(f" {name}")

    def _operation_lines(self, now: float) -> Iterator[Line]:
        for event in islice(self._operations.values(), _OPERATIONS_SHOWN):
            text = self._secrets.mask(f"      {WORDS[event.operation][0]} {event.address}")
            yield Span(text), Span(f"  {now - event.at:.0f}s", Role.MUTED)
        if (more := len(self._operations) - _OPERATIONS_SHOWN) > 0:
            yield (Span(f"      and {more:,} more", Role.MUTED),)
