"""This module says in a few words where one of several roots stands, in a plan or an apply."""

from collections import Counter
from collections.abc import Iterable

from msgspec import Struct

from iac_core import api
from iac_core.events import Status
from iac_core.plans.results import ApplyResult
from iac_core.plans.roots import RootEnding, RootResult
from iac_tui.present.graph.statuses import DEFERRED, MARKS
from iac_tui.present.text.lines import Line, Role, Span

_URGENCY = (
    *(MARKS[each] for each in (Status.FAILED, Status.SKIPPED, Status.RUNNING, Status.DONE)),
    *(MARKS[each] for each in (Status.QUEUED, Status.WAITING)),
    DEFERRED,
)


class RootStatus(Struct, frozen=True):
    mark: Span
    word: str
    reason: str = ""

    @property
    def line(self) -> Line:
        return (Span(f"{self.word}{': ' * bool(self.reason)}{self.reason}", self.mark.role),)


def ended_status(result: RootResult[object], done: str) -> RootStatus:
    """`done` is the word for a root that has ended well."""
    cause = result.blocked_by
    match result.ending:
        case RootEnding.DONE:
            return RootStatus(MARKS[Status.DONE], done)
        case RootEnding.HELD:
            return RootStatus(MARKS[Status.SKIPPED], "held back", cause and f"follows {cause}")
        case RootEnding.LATER:
            return RootStatus(DEFERRED, "later", f"waits for {cause}")
        case RootEnding.SKIPPED:
            why = f"{cause} did not finish" if cause else "the run was stopped"
            return RootStatus(MARKS[Status.SKIPPED], "skipped", why)
    return RootStatus(MARKS[Status.FAILED], *_failure(result))


def _failure(result: RootResult[object]) -> tuple[str, str]:
    match result.failure:
        case api.NotInitialised():
            return "FAILED", "not initialised"
        case api.MissingVariables():
            return "FAILED", "needs values"
        case api.StateLocked():
            return "FAILED", "locked"
    return "STOPPED" if was_stopped(result) else "FAILED", ""


def was_stopped(result: RootResult[object]) -> bool:
    if result.ending is RootEnding.SKIPPED:
        return not result.blocked_by
    return isinstance(result.value, ApplyResult) and result.value.stopped


def tally_line(statuses: Iterable[RootStatus]) -> Line:
    """Counts the roots of each status, and so also explains each mark."""
    counts = Counter((status.mark, status.word) for status in statuses)
    parts = (
        (Span("  "), mark, Span(f" {count:,} {word}", Role.PLAIN))
        for (mark, word), count in sorted(
            counts.items(), key=lambda each: _URGENCY.index(each[0][0])
        )
    )
    return tuple(span for part in parts for span in part)[1:]
