"""A `LiveReport` prints the plain report of `test`, and draws the runs in progress below it."""

from collections.abc import Sequence
from contextlib import suppress
from time import monotonic

from rich.console import Console
from rich.live import Live
from rich.text import Text

from iac_core.api import CleanedUp, FileResult, Mask, News
from iac_core.events import Event
from iac_tui.cli.invocation import Invocation
from iac_tui.cli.output.test_plain import PlainReport
from iac_tui.present.test_progress import SuiteProgress
from iac_tui.present.text.lines import Line, joined


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """Rich would exit, and leave the cleaning up undone."""
        self.quiet = True


class LiveReport(PlainReport):
    def __init__(self, invocation: Invocation, mask: Mask) -> None:
        super().__init__(invocation, mask)
        self._suite = SuiteProgress(mask)
        self._shown: list[Line] = []
        self._live = Live(
            console=_Console(file=self._streams.stdout),
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )

    def events(self, events: Sequence[Event]) -> None:
        for event in events:
            self._suite.note(event)
        super().events(events)
        self._draw(self._suite.lines(monotonic()))

    def hear(self, news: News) -> None:
        self._suite.hear(news, monotonic())
        if isinstance(news, FileResult | CleanedUp):
            self._draw([])
        super().hear(news)

    def stopping(self, *, hard: bool, is_timed: bool) -> None:
        self._draw([])
        super().stopping(hard=hard, is_timed=is_timed)

    def _draw(self, lines: list[Line]) -> None:
        """Draws the lines below the report. With none, the terminal is left as it was."""
        if lines == self._shown:
            return
        self._shown = lines
        text = joined(lines, colour=self._streams.is_coloured())
        # A terminal that has gone away is no reason to stop.
        with suppress(OSError):
            self._live.update(Text.from_ansi(text, no_wrap=True, overflow="ellipsis"), refresh=True)
            if lines:
                self._live.start(refresh=True)
            else:
                self._live.stop()
