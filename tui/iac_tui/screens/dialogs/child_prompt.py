"""This dialog shows what a provisioner, provider or helper asks, and passes the answer back."""

import re
from collections.abc import Callable
from typing import Any

from textual.app import App, ComposeResult
from textual.widgets import Input

from iac_core.api import ChildTerminal, Prompts
from iac_tui.present.text.lines import Line, Role, text_lines
from iac_tui.screens.dialogs.form import Form
from iac_tui.widgets.page import Page

_COLOUR_OR_MOVEMENT = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\r")
_MOST_LINES = 10


class ChildPrompt(Form[str]):
    def __init__(self, terminal: ChildTerminal, mask: Callable[[str], str]) -> None:
        super().__init__("A program asks for input", ("⏎", "send"), ("esc", "give no answer"))
        self.terminal = terminal
        self._mask = mask
        self._page = Page(self._lines())
        self._input = Input(password=not terminal.echoes, compact=True)

    def body(self) -> ComposeResult:
        yield from (self._page, self._input)

    def sync(self) -> None:
        """A prompt may come in pieces, and before the echo is turned off."""
        self._page.write(self._lines())
        self._input.password = not self.terminal.echoes

    def leave_field(self, submitted: bool) -> None:
        if submitted and self.is_active:
            self.terminal.type(f"{self._input.value}\n".encode())
            self.finish(None)

    def action_cancel(self) -> None:
        self.terminal.decline()
        self.finish(None)

    def _lines(self) -> list[Line]:
        prompt = _COLOUR_OR_MOVEMENT.sub("", self.terminal.prompt.decode(errors="replace")).strip()
        heading = f"{self.terminal.owner} {'says:' if prompt else 'is waiting for a line.'}"
        said = text_lines(self._mask(prompt))[-_MOST_LINES:]
        return [*text_lines(self._mask(heading), Role.MUTED), *said]


def show_prompts(app: App[Any], prompts: Prompts, mask: Callable[[str], str]) -> None:
    """Keeps a dialog open for as long as a child asks."""
    prompts.poll()
    dialog = app.screen
    if not isinstance(dialog, ChildPrompt):
        if prompts.asking:
            app.push_screen(ChildPrompt(prompts.asking, mask))
    elif dialog.terminal is not prompts.asking:
        dialog.finish(None)
    elif dialog.is_mounted:
        dialog.sync()
