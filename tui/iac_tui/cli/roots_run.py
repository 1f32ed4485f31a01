"""A `RootsRun` runs the engine for a command with `-all`, and prints each root's part by name."""

from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from itertools import groupby

from iac_core.api import Runtime, Settings
from iac_core.diagnostics import Diagnostic, DiagnosticError, error
from iac_core.events import RootEnded, RootQueued, RunEvent
from iac_tui.cli.command_run import CommandRun, opened
from iac_tui.cli.failures import exit_code_of
from iac_tui.cli.invocation import Invocation
from iac_tui.cli.output.choosing import chosen_printer
from iac_tui.cli.output.root_printers import (
    Gathered,
    RootJson,
    RootPrinter,
    TotalJson,
    TotalPrinter,
)
from iac_tui.cli.roots_choice import RootsChoice, choose_roots, runtime_limits
from iac_tui.cli.settings import StateFlag, settings_of
from iac_tui.relay import Relay


class RootsRun(CommandRun):
    printer: TotalPrinter

    def __init__(self, invocation: Invocation, settings: Settings, relay: Relay) -> None:
        runtime = Runtime(cache_reads=False, **runtime_limits(invocation))
        super().__init__(invocation, settings, relay, runtime)
        self.printer = TotalPrinter(invocation, self.mask)
        self.printers: dict[str, RootPrinter] = {}
        self._is_open = self._is_streaming = False
        self._working: dict[str, None] = {}

    def open(self, choice: RootsChoice) -> None:
        self.choice, self._is_open = choice, True
        self.roots = self._runtime.open_roots(choice.repository, choice.settings)

    def select(self) -> tuple[str, ...]:
        """Opens the repository, and returns the roots that the flags choose."""
        self.open(choose_roots(self.invocation))
        is_narrowed = self.arguments.all("root") or self.arguments.all("changed")
        if not self.choice.repository.roots or not (self.choice.names or is_narrowed):
            detail = (
                f"No directory in {self.invocation.folder} has a backend, a provider block, a lock "
                "file or a state. To name a root that has none, give it a table in iac-tui.toml."
            )
            raise error("There are no roots here", detail)
        return self.choice.names

    def use_json_stream_if_asked(self) -> None:
        self._is_streaming = True
        self.printer = chosen_printer(
            self.invocation, self.printer, lambda to: TotalJson(to, self.mask)
        )

    def printer_of(self, name: str) -> RootPrinter:
        if name not in self.printers:
            self.use_printers(name, RootPrinter, RootJson)
        return self.printers[name]

    def use_printers(self, name: str, plain: type[RootPrinter], json: type[RootPrinter]) -> None:
        spec = self.choice.repository.roots.get(name)

        def made(kind: type[RootPrinter], invocation: Invocation) -> RootPrinter:
            return kind(invocation, self.mask).for_root(name, spec)

        printer = made(plain, self.invocation)
        if self._is_streaming:
            printer = chosen_printer(self.invocation, printer, lambda to: made(json, to))
        self.printers[name] = printer

    def print_diagnostics(self, by_root: Mapping[str, Sequence[Diagnostic]]) -> None:
        gathered = Gathered()
        for name, own in by_root.items():
            self.printer_of(name).gather(own, gathered)
        self.printer.gathered(gathered)

    def _print_events(self, events: Sequence[RunEvent]) -> None:
        if not self._is_open or self.printer.is_progress_hidden():
            return
        for name, batch in groupby(events, lambda each: each.root):
            own = [each.event for each in batch if not isinstance(each.event, RootQueued)]
            if own:
                self.printer_of(name).events(own)
                self._working[name] = None
            if own and isinstance(own[-1], RootEnded):
                del self._working[name]
        # A root that is silent may be due a reminder of a slow operation.
        for name in self._working:
            self.printer_of(name).events([])


def with_roots(command: Callable[[RootsRun], int]) -> Callable[[Invocation], int]:
    """Makes a command of a function that works on several roots, and prints what stops it."""

    @wraps(command)
    def start(invocation: Invocation) -> int:
        def report(failure: DiagnosticError) -> None:
            run.printer.diagnostics(failure.diagnostics)

        with opened(invocation, settings_of(invocation, StateFlag.OWN), RootsRun) as run:
            return exit_code_of(lambda: command(run), report, run.mask.mask)

    return start
