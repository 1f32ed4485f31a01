"""Holds what the parts of one run share: its diagnostics, its parallelism and its stop request."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from time import monotonic

from msgspec.structs import replace

from iac_core.addresses.resources import ObjectAddress
from iac_core.diagnostics import Code, Diagnostic, DiagnosticError, Diagnostics, Range, Severity
from iac_core.events import Diagnosed, ObjectChanged, Operation, Sink, Status
from iac_core.masking.secrets import Secrets
from iac_core.parallelism import Slots
from iac_core.providers.protocol import ProviderDiagnostics
from iac_core.values.model import ObjectValue, Value
from iac_core.values.paths import Path

_withheld: ContextVar[list[Diagnostic] | None] = ContextVar("withheld", default=None)


@contextmanager
def withholding_errors() -> Iterator[list[Diagnostic]]:
    """Collects the errors that this task, and those it starts, report. They fail no run."""
    errors: list[Diagnostic] = []
    token = _withheld.set(errors)
    try:
        yield errors
    finally:
        _withheld.reset(token)


def _place(diagnostic: Diagnostic) -> tuple[str, int]:
    range = diagnostic.range
    return (range.source.name, range.start) if range else ("", 0)


class RunContext:
    def __init__(
        self, sink: Sink, secrets: Secrets, slots: Slots, stop_wanted: Callable[[], bool]
    ) -> None:
        self.sink = sink
        self.secrets = secrets
        self.slots = slots
        self._stop_wanted = stop_wanted
        self._halted = False
        self._diagnostics = Diagnostics()
        self._places: set[tuple[str, Range]] = set()

    def separate(
        self, sink: Sink | None = None, stop_wanted: Callable[[], bool] | None = None
    ) -> "RunContext":
        """Returns a context for a tentative step, whose diagnostics do not fail this run."""
        wanted = stop_wanted or (lambda: self.stopping)
        return RunContext(sink or self.sink, self.secrets, self.slots, wanted)

    def with_sink(self, sink: Sink) -> "RunContext":
        """Gives a context for part of this run, whose events go elsewhere."""
        part = self.separate(sink)
        part._diagnostics, part._places = self._diagnostics, self._places
        return part

    def with_slots(self, slots: Slots) -> "RunContext":
        """Gives a context for part of this run, which has a limit of its own."""
        part = self.with_sink(self.sink)
        part.slots = slots
        return part

    @property
    def stopping(self) -> bool:
        """Tells whether the run should start nothing new."""
        return self._halted or self._stop_wanted()

    def halt(self) -> None:
        self._halted = True

    @property
    def failed(self) -> bool:
        return self._diagnostics.has_errors

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        """Returns diagnostics in source order, masked now since a secret may come to light late."""
        return tuple(map(self.secrets.mask_diagnostic, sorted(self._diagnostics, key=_place)))

    def report(self, diagnostics: Iterable[Diagnostic], address: object = "") -> None:
        for diagnostic in diagnostics:
            if address and not diagnostic.address:
                diagnostic = replace(diagnostic, address=str(address))
            if diagnostic.is_error and (withheld := _withheld.get()) is not None:
                withheld.append(diagnostic)
                continue
            if diagnostic.range:
                self._places.add((diagnostic.summary, diagnostic.range))
            if diagnostic not in self._diagnostics:
                self._diagnostics.add(diagnostic)
                self.sink(Diagnosed(self.secrets.mask_diagnostic(diagnostic)))

    def report_new(self, diagnostics: Iterable[Diagnostic]) -> None:
        """Leaves out whatever has been said of the same place already."""
        self.report([d for d in diagnostics if (d.summary, d.range) not in self._places])

    def warn(
        self, summary: str, detail: str, range: Range | None = None, code: Code = Code.GENERAL
    ) -> None:
        self.report([Diagnostic(Severity.WARNING, summary, detail, range, code=code)])

    def raise_errors(self) -> None:
        if self.failed:
            raise DiagnosticError(*self.diagnostics)

    def report_from_provider(
        self,
        address: object,
        place: Callable[[Path], Range | None],
        diagnostics: ProviderDiagnostics,
    ) -> None:
        """Reports a provider's diagnostics, each at the argument that it is about."""
        if diagnostics:
            found = [
                Diagnostic(c.severity, c.summary, c.detail, place(c.path), code=c.code)
                for c in diagnostics
            ]
            self.settle(found, address)

    def settle(self, diagnostics: Iterable[Diagnostic], address: object) -> None:
        """Reports the warnings, and raises the errors."""
        found = [replace(diagnostic, address=str(address)) for diagnostic in diagnostics]
        self.report(d for d in found if not d.is_error)
        if errors := [d for d in found if d.is_error]:
            raise DiagnosticError(*errors)

    def announce(
        self,
        node: int,
        address: ObjectAddress,
        operation: Operation,
        status: Status,
        value: Value | None = None,
        provisioner: str = "",
    ) -> None:
        """Sends an object's progress. `value` is the object with its marks, which gives its id."""
        if status is Status.FAILED and _withheld.get() is not None:
            status = Status.DONE
        id = value.items.get("id") if isinstance(value, ObjectValue) else None
        shown = id if isinstance(id, str) and not self.secrets.holds(id) else ""
        self.sink(ObjectChanged(node, address, operation, status, monotonic(), shown, provisioner))
