"""Runs the engine for a command. This, the main thread, owns signals and does all the printing."""

from collections import deque
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from functools import wraps
from typing import Any, TypeVar

from iac_core.diagnostics import DiagnosticError, error
from iac_core.engine.job import Job
from iac_core.engine.project import Project
from iac_core.engine.settings import Settings
from iac_core.engine.thread import EngineThread
from iac_core.events import Event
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
        self._events: deque[Event] = deque()
        self.project = Project(settings, self._events.append, remember=False)
        self.printer = Printer(invocation, self.project.secrets)
        self._engine = EngineThread()
        self._questions: deque[tuple[str, Future[bool]]] = deque()
        self._busy = False
        self._relay = relay
        self.interrupts = Interrupts(self._stop)

    def run(self, coroutine: Coroutine[Any, Any, _T]) -> _T:
        self._busy = True
        try:
            future, announced = self._engine.submit(coroutine), self.interrupts.steps
            while True:
                done = wait([future], self._relay.pause).done
                if done or not self._relay.is_mid_prompt:
                    self.printer.events([self._events.popleft() for _ in range(len(self._events))])
                if announced < min(self.interrupts.steps, 2):
                    announced = self.interrupts.steps
                    self.printer.stopping(hard=announced > 1)
                self._relay.exchange()
                if self._questions:
                    self._relay.release_keyboard()
                    self._put(*self._questions.popleft())
                if done:
                    return future.result()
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

    def do(self, work: Callable[[Job], _T]) -> _T:
        """For work that only blocks."""

        async def blocking(job: Job) -> _T:
            return work(job)

        return self.perform(blocking)

    def perform(self, work: Callable[[Job], Awaitable[_T]]) -> _T:
        async def with_job(job: Job) -> tuple[_T, Job]:
            return await work(job), job

        result, job = self.run(self.project.perform(with_job))
        job.run.report(job.site.diagnostics)
        self.printer.diagnostics(job.run.diagnostics, aside=True)
        return result

    def stream_if_asked(self) -> None:
        """For a command whose `-json` is a stream of events, not one document."""
        if self.arguments.on("json"):
            from iac_tui.cli.output.json_printer import JsonPrinter

            self.printer = JsonPrinter(self.invocation, self.project.secrets)

    @property
    def interrupted(self) -> bool:
        return bool(self.interrupts.steps)

    def _stop(self, hard: bool) -> None:
        if not self._busy:
            raise KeyboardInterrupt
        self.project.stop(hard=hard)

    def close(self) -> None:
        try:
            self.project.stop()
            self.run(self.project.close())
        except DiagnosticError as failure:
            self.printer.diagnostics(failure.diagnostics)
        finally:
            self._engine.close()


@contextmanager
def opened(invocation: Invocation, settings: Settings) -> Iterator[CommandRun]:
    with relaying() as relay:
        session = CommandRun(invocation, settings, relay)
        with session.interrupts.heeded():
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
            session.run(session.project.close())
            return code

        def report(failure: DiagnosticError) -> None:
            session.printer.diagnostics(failure.diagnostics)

        with opened(invocation, settings_of(invocation, state_is_path=state_is_path)) as session:
            return reporting(work, report, session.project.secrets)

    return run
