"""Runs the engine for a command. This, the main thread, owns signals and does all the printing."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from functools import wraps
from typing import TypeVar

from iac_core.api import Run, Runtime, Settings, Stop
from iac_core.diagnostics import DiagnosticError, error
from iac_tui.cli.invocation import Invocation
from iac_tui.cli.options import settings_of
from iac_tui.cli.output.printer import Printer
from iac_tui.cli.reporting import reporting
from iac_tui.relay import Relay, relaying
from iac_tui.signals import Interrupts

_T = TypeVar("_T")


class CommandRun:
    def __init__(self, invocation: Invocation, settings: Settings, relay: Relay) -> None:
        self.invocation = invocation
        self.arguments = invocation.arguments
        self.terminal = invocation.terminal
        self._runtime = Runtime(cache_reads=False)
        self.root = self._runtime.open(settings)
        self.mask = self._runtime.mask
        self.printer = Printer(invocation, self.mask)
        self._questions: deque[tuple[str, Future[bool]]] = deque()
        self._busy = False
        self._relay = relay
        self.interrupts = Interrupts(self._stop)

    def wait(self, run: Run[_T]) -> _T:
        """Prints the run's progress until it ends, and gives its result."""
        self._busy, announced = True, self.interrupts.steps
        if announced:
            run.stop(self.interrupts.level)
        try:
            while True:
                done = run.wait(self._relay.pause)
                if done or not self._relay.is_mid_prompt:
                    self.printer.events([each.event for each in run.take_events()])
                if announced < min(self.interrupts.steps, 2):
                    announced = self.interrupts.steps
                    self.printer.stopping(hard=announced > 1)
                self._relay.exchange()
                if self._questions:
                    self._relay.release_keyboard()
                    self._put(*self._questions.popleft())
                if done:
                    return run.result()
        finally:
            self._relay.release_keyboard()
            self._busy = False

    def choose(self, question: str) -> bool:
        """For the engine's thread, where going on after a "no" also has consequences."""
        answer = Future[bool]()
        self._questions.append((question, answer))
        return answer.result()

    def _put(self, question: str, answer: Future[bool]) -> None:
        said = ""
        try:
            self._busy = False
            with suppress(KeyboardInterrupt):
                said = (self.terminal.ask(f"\n{question}\nAnswer 'yes' or 'no': ") or "").strip()
        finally:
            self._busy = True
            if said in ("yes", "no"):
                answer.set_result(said == "yes")
            else:
                detail = "It takes 'yes' or 'no'. To agree without being asked, add -force-copy."
                answer.set_exception(error("The question was not answered", detail))

    def fetch(self, run: Run[_T]) -> _T:
        """As `wait`, for a result that carries no warnings: they go to standard error."""
        result = self.wait(run)
        self.printer.diagnostics(run.diagnostics, aside=True)
        return result

    def stream_if_asked(self) -> None:
        """For a command whose `-json` is a stream of events, not one document."""
        if self.arguments.on("json"):
            from iac_tui.cli.output.json_printer import JsonPrinter

            self.printer = JsonPrinter(self.invocation, self.mask)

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
def opened(invocation: Invocation, settings: Settings) -> Iterator[CommandRun]:
    with relaying() as relay:
        session = CommandRun(invocation, settings, relay)
        with session.interrupts.handling():
            try:
                yield session
            finally:
                session.close()


def with_engine(
    command: Callable[[CommandRun], int], *, state_is_path: bool = True
) -> Callable[[Invocation], int]:
    """Makes a command of a function that needs the engine, and prints what stops it."""

    @wraps(command)
    def run(invocation: Invocation) -> int:
        def work() -> int:
            code = command(session)
            session.wait(session.root.close())
            return code

        def report(failure: DiagnosticError) -> None:
            session.printer.diagnostics(failure.diagnostics)

        with opened(invocation, settings_of(invocation, state_is_path=state_is_path)) as session:
            return reporting(work, report, session.mask.mask)

    return run
