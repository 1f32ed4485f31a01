"""A `PlainReport` prints the results of `test` as text, each file's when its runs are over."""

from collections import deque
from collections.abc import Sequence

from iac_core.api import CleanedUp, Evidence, FileResult, Mask, News, SuiteResult
from iac_core.events import Event
from iac_core.plans.model import Plan
from iac_tui.cli.invocation import Invocation
from iac_tui.cli.output.run_printer import RunPrinter
from iac_tui.present.plan.plain import plan_lines
from iac_tui.present.plan.review import Review
from iac_tui.present.test_verdicts import conclusion_line, file_line, leftovers_text, run_line
from iac_tui.present.text.lines import Role, text_lines
from iac_tui.signals import next_step


def stopping_text(*, hard: bool, is_timed: bool) -> str:
    if hard:
        return "Stopping at once, without cleaning up. Whatever is left will be saved and named."
    said = "Stopping: no new run block starts, and what the tests created is destroyed."
    return f"{said} {next_step('quit', is_timed=is_timed)}"


class SuiteReport(RunPrinter):
    """Queues a suite's news, and hands each piece to `hear` on the main thread."""

    def __init__(self, invocation: Invocation, mask: Mask) -> None:
        super().__init__(invocation, mask)
        self._inbox: deque[News] = deque()

    def receive(self, news: News) -> None:
        """Takes news on the engine's thread. The main thread prints it with the next events."""
        self._inbox.append(news)

    def events(self, events: Sequence[Event]) -> None:
        while self._inbox:
            self.hear(self._inbox.popleft())

    def hear(self, news: News) -> None:
        raise NotImplementedError


class PlainReport(SuiteReport):
    def hear(self, news: News) -> None:
        if isinstance(news, FileResult):
            self._file(news)
        elif isinstance(news, CleanedUp):
            self._cleaned_up(news)

    def stopping(self, *, hard: bool, is_timed: bool) -> None:
        self.say(stopping_text(hard=hard, is_timed=is_timed), Role.WARNING)

    def conclude(self, result: SuiteResult) -> None:
        self.lines([(), conclusion_line(result)])

    def _file(self, file: FileResult) -> None:
        self.lines([file_line(file)])
        for run in file.runs:
            self.lines([run_line(run)])
            if run.evidence:
                self._evidence(run.evidence)
            self.diagnostics(run.diagnostics)
            self.lines([()] * bool(run.diagnostics or run.evidence))

    def _evidence(self, evidence: Evidence) -> None:
        subject = evidence.subject
        if isinstance(subject, Plan):
            self.lines([(), *plan_lines(Review(subject, self._mask))])
            return
        self.lines([()])
        self.state(subject, evidence.values_of(subject))

    def _cleaned_up(self, cleaned: CleanedUp) -> None:
        self.diagnostics(cleaned.diagnostics)
        if cleaned.left:
            text = leftovers_text(cleaned) + "".join(f"\n  - {at}" for at in cleaned.left)
            self.error_lines([(), *text_lines(self._mask.mask(text), Role.ERROR)])
