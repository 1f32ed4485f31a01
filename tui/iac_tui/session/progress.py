"""Progress collects all that the engine has said about the latest run."""

from collections.abc import Callable, Iterable

from msgspec import Struct

from iac_core.diagnostics import Diagnostic
from iac_core.events import (
    Diagnosed,
    Event,
    GraphBuilt,
    Logged,
    NodeChanged,
    ObjectChanged,
    ObjectsFound,
    Phase,
    PhaseFinished,
    PhaseStarted,
    Progressed,
    RootEnded,
    RootQueued,
    RunStarted,
    Status,
)
from iac_core.plans.roots import RootResult
from iac_tui.present.plan.totals import Totals
from iac_tui.session.walk import Walk


class PhaseTime(Struct, frozen=True):
    started: float
    ended: float | None = None
    failed: bool = False


class Progress:
    def __init__(self, clock: Callable[[], float]) -> None:
        self.clock = clock
        self.phases: dict[Phase, PhaseTime] = {}
        self.walk: Walk | None = None
        self.tasks: dict[str, Progressed] = {}
        self.diagnostics: list[Diagnostic] = []
        self.status = Status.WAITING
        """In a run on several roots, this holds until there is a `result`."""
        self.result: RootResult[object] | None = None
        self.totals: Totals | None = None
        """These are the totals of the result, once a screen has asked for them."""
        self._awaited: Phase | None = None

    def expect(self, phase: Phase) -> None:
        """The root may keep its earlier plan, so nothing is forgotten until it starts."""
        self.status, self.result, self.totals, self._awaited = Status.WAITING, None, None, phase

    def begin(self, phase: Phase) -> None:
        """Forgets this phase and those that come after it."""
        phases = list(Phase)
        for later in phases[phases.index(phase) :]:
            self.phases.pop(later, None)
        self.tasks = {}
        self.diagnostics = []
        self.walk = None

    def take(self, events: Iterable[Event]) -> None:
        for event in events:
            match event:
                case RootQueued():
                    self.status = Status.QUEUED
                case RunStarted():
                    self.status, self.result, self.totals = Status.RUNNING, None, None
                    if self._awaited:
                        self.begin(self._awaited)
                case RootEnded():
                    self.status, self.result = Status.DONE, event.result
                case PhaseStarted():
                    self.phases[event.phase] = PhaseTime(event.at)
                case PhaseFinished():
                    started = self.phases[event.phase].started
                    self.phases[event.phase] = PhaseTime(started, event.at, event.failed)
                case GraphBuilt():
                    self.walk = Walk(event)
                case Progressed():
                    self.tasks[event.task] = event
                case Diagnosed():
                    self.diagnostics.append(event.diagnostic)
                case NodeChanged() | ObjectsFound() | ObjectChanged() | Logged() if (
                    self.walk is not None
                ):
                    self.walk.take(event)

    def seconds(self, phase: Phase) -> float:
        time = self.phases.get(phase)
        if time is None:
            return 0.0
        return max(0.0, (self.clock() if time.ended is None else time.ended) - time.started)
