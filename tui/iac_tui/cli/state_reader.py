"""A command that only reads the state runs on a `StateReader`, which starts no engine."""

from collections.abc import Callable
from functools import wraps

from iac_core.api import NO_SECRETS, read_state
from iac_core.state.model import State
from iac_tui.cli.failures import exit_code_of
from iac_tui.cli.invocation import Invocation
from iac_tui.cli.output.printer import Printer
from iac_tui.cli.roots_below import roots_below
from iac_tui.cli.settings import StateFlag, settings_of


class StateReader:
    """A reader gives the stored state, and a printer that masks the secrets in it."""

    def __init__(self, invocation: Invocation) -> None:
        self.arguments = invocation.arguments
        self.streams = invocation.streams
        self.mask = NO_SECRETS
        self._is_json_stream = False
        self.invocation = invocation
        self._settings = settings_of(invocation, StateFlag.ANY_BACKEND)

    @property
    def printer(self) -> Printer:
        plain = Printer(self.invocation, self.mask)
        if not (self._is_json_stream and self.invocation.for_json):
            return plain

        from iac_tui.cli.output.choosing import chosen_printer, json_printer

        return chosen_printer(self.invocation, plain, lambda to: json_printer(to, self.mask))

    def use_json_stream_if_asked(self) -> None:
        self._is_json_stream = True

    def state(self, *, to_show: bool = False) -> State:
        stored = read_state(self._settings, to_show=to_show)
        self.mask = stored.mask
        self.printer.diagnostics(stored.warnings, to_stderr=True)
        if not stored.state.lineage:
            above = roots_below(self.invocation.folder, takes_all=False)
            self.printer.diagnostics(above, to_stderr=True)
        return stored.state


def with_state_reader(command: Callable[[StateReader], int]) -> Callable[[Invocation], int]:
    @wraps(command)
    def run(invocation: Invocation) -> int:
        reader = StateReader(invocation)
        return exit_code_of(
            lambda: command(reader),
            lambda failure: reader.printer.diagnostics(failure.diagnostics),
            lambda text: reader.mask.mask(text),
        )

    return run
