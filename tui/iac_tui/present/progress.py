"""Plain output prints these lines while the engine works."""

from collections.abc import Iterable
from time import monotonic

from msgspec.structs import replace

from iac_core.addresses.resources import ObjectAddress
from iac_core.api import Mask
from iac_core.events import Event, Logged, ObjectChanged, Operation, Progressed, Status
from iac_tui.present.text.lines import Line, Role, Span

REMINDER_SECONDS = 10

WORDS = {
    # Atlantis drops the lines up to the last that says "Refreshing state...".
    Operation.REFRESH: ("Refreshing state", ""),
    Operation.IMPORT: ("Preparing import", "Found"),
    Operation.READ: ("Reading", "Read"),
    Operation.OPEN: ("Opening", "Opened"),
    Operation.CREATE: ("Creating", "Created"),
    Operation.UPDATE: ("Updating", "Updated"),
    Operation.DELETE: ("Destroying", "Destroyed"),
    Operation.FORGET: ("Forgetting", "Forgotten"),
    Operation.PROVISION: ("Provisioning", ""),
    Operation.INVOKE: ("Invoking", "Invoked"),
}


class Stopwatches:
    """The stopwatches remember when each running operation began."""

    def __init__(self) -> None:
        self._running: dict[ObjectAddress, ObjectChanged] = {}
        self._reminders: dict[ObjectAddress, int] = {}

    def note(self, event: ObjectChanged) -> float:
        """Gives the seconds that the operation has taken."""
        if event.operation is Operation.PROVISION:
            return 0.0
        if event.status is Status.RUNNING:
            if event.operation is not Operation.PLAN:
                self._running[event.address] = event
            return 0.0
        self._reminders.pop(event.address, None)
        return event.at - self._running.pop(event.address, event).at

    def overdue(self) -> Iterable[tuple[ObjectChanged, int]]:
        """Gives each operation that is due a reminder, with its whole seconds so far."""
        now = monotonic()
        for address, event in self._running.items():
            seconds = int(now - event.at) // REMINDER_SECONDS * REMINDER_SECONDS
            if seconds > self._reminders.get(address, 0):
                self._reminders[address] = seconds
                yield event, seconds


def event_text(event: ObjectChanged, seconds: float) -> str:
    """The text is empty for an event that is not worth a line."""
    doing, done = WORDS.get(event.operation, ("", ""))
    id = f" [id={event.id}]" if event.id else ""
    if event.status is Status.RUNNING:
        return doing and f"{doing}...{id}"
    if event.status is Status.FAILED and event.operation is not Operation.PROVISION:
        return doing and f"FAILED after {seconds:.0f}s of {doing.lower()}"
    return done and f"{done} after {seconds:.0f}s{id}"


def by_line(event: Logged) -> list[Logged]:
    """Splits an action's message into lines, less the empty ones around it."""
    if "\n" not in event.line:
        return [event]
    return [replace(event, line=line) for line in event.line.strip("\r\n").splitlines()]


def reminder_text(event: ObjectChanged, seconds: int) -> str:
    return f"Still {WORDS[event.operation][0].lower()}... [{seconds}s]"


class ProgressLog:
    """The log gives a line for each event that is worth one, and reminders of slow operations."""

    def __init__(self, secrets: Mask, *, concise: bool) -> None:
        self._secrets = secrets
        self._concise = concise
        self._stopwatches = Stopwatches()
        self._task = ""

    def lines(self, events: Iterable[Event]) -> list[Line]:
        lines: list[Line] = []
        for event in events:
            if isinstance(event, ObjectChanged):
                text = event_text(event, self._stopwatches.note(event))
                if text and not self._concise:
                    role = Role.ERROR if event.status is Status.FAILED else Role.PLAIN
                    lines.append(self._line(event.address, text, role))
            elif isinstance(event, Logged) and not event.provisioner:
                lines += [self._line(event.address, each.line) for each in by_line(event)]
            elif isinstance(event, Logged):
                lines.append(self._line(f"{event.address} ({event.provisioner})", event.line))
            elif isinstance(event, Progressed) and not event.done and event.task != self._task:
                self._task = event.task
                lines.append((Span(f"- {event.task}"),))
        if not self._concise:
            for event, seconds in self._stopwatches.overdue():
                lines.append(self._line(event.address, reminder_text(event, seconds)))
        return lines

    def _line(self, subject: object, text: str, role: Role = Role.PLAIN) -> Line:
        mask = self._secrets.mask
        return Span(mask(f"{subject}: "), Role.HEADING), Span(mask(text).expandtabs(4), role)
