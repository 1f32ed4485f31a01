"""A `CommandRun` runs the engine for a command, on the main thread, which owns the signals."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from functools import wraps
from typing import TYPE_CHECKING, TypeVar

from iac_core.api import Run, Runtime, Settings, Stop
from iac_core.diagnostics import DiagnosticError, error
from iac_core.events import RunEvent
from iac_tui.cli.failures import exit_code_of
from iac_tui.cli.invocation import Invocation
from iac_tui.cli.output.choosing import chosen_printer, json_printer
from iac_tui.cli.output.run_printer import RunPrinter
from iac_tui.cli.roots_below import roots_below
from iac_tui.cli.settings import StateFlag, settings_of
from iac_tui.present.text.lines import Role
from iac_tui.relay import Relay, relaying
from iac_tui.signals import Interrupts

if TYPE_CHECKING:
    from iac_core.api import Variable

_T = TypeVar("_T")
_R = TypeVar("_R", bound="CommandRun")


class CommandRun:
    """One run of a command has an open root, and prints what the root's operations report."""

    def __init__(
        self,
        invocation: Invocation,
        settings: Settings,
        relay: Relay,
        runtime: Runtime | None = None,
    ) -> None:
        self.invocation = invocation
        self.arguments = invocation.arguments
        self.streams = invocation.streams
        self._runtime = runtime or Runtime(cache_reads=False)
        self.root = self._runtime.open(settings)
        self.mask = self._runtime.mask
        self.printer = RunPrinter(invocation, self.mask)
        self._questions: deque[tuple[str, Future[bool]]] = deque()
        self._busy = False
        self._relay = relay
        self.interrupts = Interrupts(self._stop)

    def wait(self, operation: Run[_T]) -> _T:
        """Prints the operation's progress until it ends, and returns its result."""
        self._busy, announced = True, self.interrupts.steps
        if announced:
            operation.stop(self.interrupts.level)
        try:
            while True:
                done = operation.wait(self._relay.pause)
                if done or not self._relay.is_mid_prompt:
                    self._print_events(operation.take_events())
                if announced < min(self.interrupts.steps, 2):
                    announced = self.interrupts.steps
                    self.printer.stopping(hard=announced > 1, is_timed=self.interrupts.is_timed)
                self._relay.exchange()
                if self._questions:
                    self._relay.release_keyboard()
                    self._ask(*self._questions.popleft())
                if done:
                    return operation.result()
        finally:
            self._relay.release_keyboard()
            self._busy = False

    def _print_events(self, events: Sequence[RunEvent]) -> None:
        self.printer.events([each.event for each in events])

    def answers(
        self, variables: Iterable["Variable"], earlier: Mapping[str, str]
    ) -> dict[str, str]:
        """Asks for each variable. Returns all answers so far, or none if one cannot be had."""
        answers = dict(earlier)
        for variable in variables:
            if not self.invocation.may_ask or variable.name in answers:
                return {}
            if variable.description:
                self.printer.say(variable.description, Role.MUTED)
            secret = variable.sensitive or variable.ephemeral
            answer = self.streams.ask(f"var.{variable.name}: ", secret=secret)
            if answer is None:
                return {}
            answers[variable.name] = answer
        return answers

    def choose(self, question: str) -> bool:
        """Asks a yes-or-no question on behalf of the engine's thread, and waits for the answer."""
        answer = Future[bool]()
        self._questions.append((question, answer))
        return answer.result()

    def _ask(self, question: str, answer: Future[bool]) -> None:
        said = ""
        try:
            self._busy = False
            with suppress(KeyboardInterrupt):
                said = (self.streams.ask(f"\n{question}\nAnswer 'yes' or 'no': ") or "").strip()
        finally:
            self._busy = True
            if said in ("yes", "no"):
                answer.set_result(said == "yes")
            else:
                detail = "Answer 'yes' or 'no'. To agree without being asked, add -force-copy."
                answer.set_exception(error("The question was not answered", detail))

    def fetch(self, operation: Run[_T]) -> _T:
        """Waits as `wait` does, and prints the operation's warnings on standard error."""
        result = self.wait(operation)
        self.printer.diagnostics(operation.diagnostics, to_stderr=True)
        return result

    def use_json_stream_if_asked(self) -> None:
        """Switches to the stream of JSON events if `-json` or `-json-into` was given."""
        invocation, mask = self.invocation, self.mask
        self.printer = chosen_printer(invocation, self.printer, lambda to: json_printer(to, mask))

    @property
    def interrupted(self) -> bool:
        return bool(self.interrupts.steps)

    def _stop(self, level: Stop) -> None:
        if not self._busy:
            raise KeyboardInterrupt
        self._runtime.stop(level)

    def close(self) -> None:
        try:
            self._runtime.stop()
            self.wait(self.root.close())
        except DiagnosticError as failure:
            self.printer.diagnostics(failure.diagnostics)
        finally:
            self._runtime.close()


@contextmanager
def opened(invocation: Invocation, settings: Settings, kind: type[_R]) -> Iterator[_R]:
    with relaying() as relay:
        run = kind(invocation, settings, relay)
        with run.interrupts.handling():
            try:
                yield run
            finally:
                run.close()


@contextmanager
def in_one_root(run: CommandRun) -> Iterator[None]:
    """If a command for one root fails above the roots, that is the likely reason."""
    try:
        yield
    except DiagnosticError:
        run.printer.diagnostics(roots_below(run.invocation.folder, takes_all=False), to_stderr=True)
        raise


def with_engine(
    command: Callable[[CommandRun], int], *, state_flag: StateFlag = StateFlag.LOCAL_BACKEND
) -> Callable[[Invocation], int]:
    """Makes a command of a function that needs the engine, and prints what stops it."""

    @wraps(command)
    def start(invocation: Invocation) -> int:
        def work() -> int:
            code = command(run)
            run.wait(run.root.close())
            if invocation.arguments.takes("all") and not invocation.arguments.operands:
                run.printer.diagnostics(roots_below(invocation.folder), to_stderr=True)
            return code

        def report(failure: DiagnosticError) -> None:
            run.printer.diagnostics(failure.diagnostics)

        with opened(invocation, settings_of(invocation, state_flag), CommandRun) as run:
            return exit_code_of(work, report, run.mask.mask)

    return start
