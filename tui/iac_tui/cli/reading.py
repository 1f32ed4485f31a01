"""Runs a command that only reads the state, and so starts no engine."""

from collections.abc import Callable
from functools import wraps

from iac_core.engine.reading import stored_state
from iac_core.masking.secrets import Secrets
from iac_core.state.model import State
from iac_tui.cli.invocation import Invocation
from iac_tui.cli.options import settings_of
from iac_tui.cli.output.printer import Printer
from iac_tui.cli.reporting import reporting


class Reading:
    def __init__(self, invocation: Invocation) -> None:
        self.arguments = invocation.arguments
        self.terminal = invocation.terminal
        self.secrets = Secrets()
        self.printer = Printer(invocation, self.secrets)
        self._settings = settings_of(invocation)

    def state(self, *, to_show: bool = False) -> State:
        state, warnings = stored_state(self._settings, self.secrets, to_show=to_show)
        self.printer.diagnostics(warnings, aside=True)
        return state


def with_reading(command: Callable[[Reading], int]) -> Callable[[Invocation], int]:
    @wraps(command)
    def run(invocation: Invocation) -> int:
        reading = Reading(invocation)
        return reporting(
            lambda: command(reading),
            lambda failure: reading.printer.diagnostics(failure.diagnostics),
            reading.secrets,
        )

    return run
