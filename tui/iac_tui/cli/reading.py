"""Runs a command that only reads the state, and so starts no engine."""

from collections.abc import Callable
from functools import wraps

from iac_core.api import NO_SECRETS, read_state
from iac_core.state.model import State
from iac_tui.cli.invocation import Invocation
from iac_tui.cli.options import settings_of
from iac_tui.cli.output.printer import Printer
from iac_tui.cli.reporting import reporting


class Reading:
    def __init__(self, invocation: Invocation) -> None:
        self.arguments = invocation.arguments
        self.terminal = invocation.terminal
        self.mask = NO_SECRETS
        self._invocation = invocation
        self._settings = settings_of(invocation)

    @property
    def printer(self) -> Printer:
        return Printer(self._invocation, self.mask)

    def state(self, *, to_show: bool = False) -> State:
        stored = read_state(self._settings, to_show=to_show)
        self.mask = stored.mask
        self.printer.diagnostics(stored.warnings, aside=True)
        return stored.state


def with_reading(command: Callable[[Reading], int]) -> Callable[[Invocation], int]:
    @wraps(command)
    def run(invocation: Invocation) -> int:
        reading = Reading(invocation)
        return reporting(
            lambda: command(reading),
            lambda failure: reading.printer.diagnostics(failure.diagnostics),
            lambda text: reading.mask.mask(text),
        )

    return run
