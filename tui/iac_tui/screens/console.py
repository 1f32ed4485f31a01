"""The Console tab evaluates expressions in a module instance, against the state or a plan."""

from __future__ import annotations

import asyncio
from os.path import commonprefix
from typing import TYPE_CHECKING

from msgspec.structs import replace
from textual import on
from textual.app import ComposeResult
from textual.widgets import Input

from iac_core.diagnostics import DiagnosticError
from iac_tui.present.diagnostics import diagnostics_lines
from iac_tui.present.text.lines import Line, Role, Span, text_lines
from iac_tui.screens.pane import Pane
from iac_tui.session.console import Recall, answer_lines, earlier_lines, is_unfinished, open_console
from iac_tui.session.following import Follower
from iac_tui.session.session import Session
from iac_tui.session.stages import Applied, Applying, Reviewing
from iac_tui.widgets.commands import bindings
from iac_tui.widgets.keys import Keys
from iac_tui.widgets.page import Page
from iac_tui.widgets.prompt import Prompt

if TYPE_CHECKING:
    from iac_core.api import Console

_WELCOME = (
    "Type an expression, such as a local, a resource or an output of a module.\n"
    "Nothing that you type changes anything."
)
_PLACEHOLDER = "Expression"
_MOST_OFFERED = 60


class ConsoleTab(Pane):
    BINDINGS = bindings("complete", "earlier", "later", "leave_prompt")

    def __init__(self, session: Session, keys: Keys) -> None:
        super().__init__(session, keys)
        self._page = Page(text_lines(_WELCOME, Role.MUTED), id="transcript", classes="pane")
        self._offers = Page(id="offers")
        self._offers.can_focus = self._offers.display = False
        self._input = Prompt(classes="pane first")
        self._input.placeholder = _PLACEHOLDER
        self._follower: Follower[Console] = Follower(self.run_worker, self._opened)
        self._recall = Recall()
        self._pending = ""
        self.view = session.launch.console
        self._title = ""
        self._typed: asyncio.Queue[str] = asyncio.Queue()
        self._ready = asyncio.Event()
        self._problems: list[Line] = []

    def compose(self) -> ComposeResult:
        yield from (self._page, self._offers, self._input)

    def on_mount(self) -> None:
        self._input.focus()
        self.run_worker(self._serve())

    def sync(self) -> None:
        """Any run may have followed an edit, or changed the state."""
        root, view, stage = self.session.root, self.view, self.workflow.stage
        if isinstance(stage, Applying | Applied):
            view = self.view = replace(view, is_planned=False)
        review = stage.review if isinstance(stage, Reviewing) and view.is_planned else None
        own = review.roots.get(root.name) if review else None
        values = "planned values" if view.is_planned else "values from the state"
        title = " · ".join(filter(None, (root.name, root.mask.mask(view.module), values)))
        if title != self._title:
            self._page.label((Span("Console", Role.HEADING), Span(f" · {title}")))
            if self._title:
                self._write([(Span(f"Now: {title}", Role.ACCENT),)])
            self._title = title
        question = root, self.workflow.runs, view, own.plan if own else None
        self._follower.want(question, lambda: open_console(root, view, review))

    def status(self) -> Line:
        answer = self._follower.answer
        if self.workflow.is_applying:
            return (Span("waits for the apply", Role.WARNING),)
        if isinstance(answer, DiagnosticError):
            return (Span("not loaded", Role.ERROR),)
        return (Span("loading…", Role.ACCENT),) if answer is None else ()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self._input.has_focus

    def action_earlier(self) -> None:
        self._input.put(self._recall.step(1, self._input.value))

    def action_later(self) -> None:
        self._input.put(self._recall.step(-1, self._input.value))

    def action_leave_prompt(self) -> None:
        self._pending, self._input.placeholder = "", _PLACEHOLDER
        self.screen.set_focus(self._page)

    def action_complete(self) -> None:
        self.run_worker(self._complete(self._input.value, self._input.cursor_position))

    @on(Input.Changed)
    def _changed(self) -> None:
        self._offers.display = False

    @on(Prompt.Entered)
    def _submitted(self, event: Prompt.Entered) -> None:
        self._recall.add(event.line.strip())
        text = f"{self._pending}{event.line}".strip()
        self._pending = f"{text}\n" if is_unfinished(text) else ""
        open_line = f"… {' '.join(self.session.root.mask.mask(text).split())}"
        self._input.placeholder = open_line if self._pending else _PLACEHOLDER
        if text == "exit" and not self.workflow.is_applying:
            self.app.exit()
        elif text and not self._pending:
            self._typed.put_nowait(text)

    @on(Page.Toggled)
    def _to_prompt(self) -> None:
        self.screen.set_focus(self._input)

    async def _serve(self) -> None:
        """Answers in the order asked, each once the console is loaded."""
        root = self.session.root.api
        self._recall.start_with(await asyncio.to_thread(earlier_lines, root))
        while True:
            text = await self._typed.get()
            console = await self._loaded()
            if isinstance(console, DiagnosticError):
                lines = self._problems
            else:
                lines = await answer_lines(console, text, root.mask)
            echo = text_lines(self.session.root.mask.mask(text), Role.HEADING)
            self._write([*((Span("> ", Role.ACCENT), *line) for line in echo), *lines])

    async def _loaded(self) -> Console | DiagnosticError:
        while (console := self._follower.answer) is None:
            await self._ready.wait()
        return console

    async def _complete(self, text: str, at: int) -> None:
        console = await self._loaded()
        if isinstance(console, DiagnosticError):
            return
        found = await console.complete(text[:at])
        if self._input.value != text:
            return
        common = commonprefix(found) or text[:at]  # noqa: RUF071 - these are names, not paths
        self._input.put(common, text[at:])
        start = max(map(common.rfind, " .(,")) + 1
        names = [each[start:] for each in found]
        more = [f"and {len(names) - _MOST_OFFERED:,} more"] * (len(names) > _MOST_OFFERED)
        offered = "  ".join([*names[:_MOST_OFFERED], *more]) or "No name starts with that."
        self._offers.write([(Span(offered, Role.MUTED),)])
        self._offers.display = len(found) != 1

    def _opened(self) -> None:
        answer = self._follower.answer
        if answer is None:
            self._ready.clear()
            return
        self._ready.set()
        problems = diagnostics_lines(answer.diagnostics)
        if problems and problems != self._problems:
            self._write(problems)
        self._problems = problems
        self.workflow.redraw()

    def _write(self, lines: list[Line]) -> None:
        self._page.extend([(), *lines])
        self._page.move_by(self._page.count)
