"""This module runs the Textual app, and winds the engine down however the app ends."""

import asyncio
import gc
import sys
import time
import traceback
from pathlib import Path

from textual import events
from textual.app import App
from textual.driver import Driver
from textual.screen import Screen

from iac_core.api import Prompts, Settings, Stop, attended_prompts, attending, own_terminal
from iac_core.diagnostics import DiagnosticError
from iac_tui.preferences import Preferences, read_preferences, settings_file
from iac_tui.present.diagnostics import diagnostics_lines
from iac_tui.present.text.lines import Line, Role, Span, joined, text_lines
from iac_tui.relay import Relay
from iac_tui.screens.dialogs.child_prompt import show_prompts
from iac_tui.screens.main import MainScreen
from iac_tui.session import stages
from iac_tui.session.ending import exit_code, parting_lines
from iac_tui.session.launch import Launch
from iac_tui.session.session import Session
from iac_tui.session.watching import plan_on_saves
from iac_tui.signals import Interrupts
from iac_tui.terminal import UnbufferedDriver, drop_if_lost, hang_up_if_lost
from iac_tui.widgets.keys import Keys
from iac_tui.widgets.themes import THEMES

_LONG_RUN_SECONDS = 10
_SECONDS_BETWEEN_PROMPTS = 0.1
GC_THRESHOLDS = 5_000, 1_200, 100
"""A collection holds up the screen, so the young objects are collected in small lots."""


class IacApp(App[None], inherit_bindings=False):
    TITLE = "iac-tui"
    CSS_PATH = sorted(Path(__file__).parent.rglob("*.tcss"))
    ENABLE_COMMAND_PALETTE = False

    def __init__(self, settings: Settings, launch: Launch, preferences: Preferences) -> None:
        # With its own colours, Textual would turn them to greys instead of leaving them out.
        colourless = "NO_COLOR" in settings.environ
        super().__init__(ansi_color=colourless or None)
        self.HORIZONTAL_BREAKPOINTS = [(0, "narrow"), (110, "wide")]
        for theme in THEMES.values():
            self.register_theme(theme)
        self.theme = "ansi-dark" if colourless else preferences.theme
        self.session = Session(settings, launch, self.run_worker, self._sync)
        self._keys = Keys(preferences.keys)
        self.main = MainScreen(self.session, self._keys)
        self.crash: BaseException | None = None
        self._busy_since: float | None = None

    def get_default_screen(self) -> Screen[None]:
        return self.main

    def get_driver_class(self) -> type[Driver]:
        return UnbufferedDriver

    def on_ready(self) -> None:
        """The first frame has been drawn."""
        session = self.session
        self.set_keymap(self._keys.keymap)
        if session.launch.command != "console":
            session.planner.plan()
        self.run_worker(plan_on_saves(session.workflow, session.roots, session.planner))
        if not self.is_headless:
            self.set_interval(1, hang_up_if_lost)
        if prompts := attended_prompts():
            self.set_interval(
                _SECONDS_BETWEEN_PROMPTS,
                lambda: show_prompts(self, prompts, self.session.root.mask.mask),
            )

    def on_app_blur(self, event: events.AppBlur) -> None:
        """Textual would drop the focus, and so the reader's place, while they edit elsewhere."""
        event.prevent_default()

    def _sync(self) -> None:
        busy, now = self.session.workflow.busy, self.session.workflow.progress.clock()
        if not busy and now - (self._busy_since or now) >= _LONG_RUN_SECONDS:
            self.bell()
        self._busy_since = (self._busy_since or now) if busy else None
        self.main.sync()

    def _fatal_error(self) -> None:
        # Textual's own report prints local variables, and so secrets. It has no public hook.
        self.crash = sys.exception()
        self.panic()


def run_app(settings: Settings, launch: Launch) -> int:
    """Returns the exit code, and only once the engine has ended, however the screen did."""
    try:
        app = IacApp(settings, launch, read_preferences(settings_file()))
    except DiagnosticError as error:
        _print(diagnostics_lines(error.diagnostics), settings)
        return 1
    gc.set_threshold(*GC_THRESHOLDS)
    session, loop = app.session, asyncio.new_event_loop()

    def stop(level: Stop) -> None:
        drop_if_lost()
        session.runtime.stop(level)
        if not loop.is_closed():
            loop.call_soon_threadsafe(app.exit)

    interrupts = Interrupts(stop)
    # The app cannot go on without its terminal.
    with interrupts.handling(despite_nohup=True), attending() as prompts:
        try:
            with asyncio.Runner(loop_factory=lambda: loop) as runner:
                runner.run(app.run_async())
        finally:
            _wind_down(session, prompts)
        _print(parting_lines(session) + _crash_lines(app), settings)
    return 1 if interrupts.steps or app.return_code else exit_code(session)


def _wind_down(session: Session, prompts: Prompts) -> None:
    applying = session.workflow.is_applying
    # A plan changes nothing, so its calls need not be waited for.
    session.runtime.stop(Stop.GRACEFUL if applying else Stop.INTERRUPT)
    try:
        if applying and session.runtime.busy:
            text = "Stopping: waiting for what is running to finish. Ctrl-C twice interrupts it."
            _print([(Span(text, Role.WARNING),)], session.root.settings)
        elif isinstance(session.workflow.stage, stages.Initialising) and session.runtime.busy:
            _print(text_lines("Waiting for init to end."), session.root.settings)
        _relay_while_busy(session, prompts)
    finally:
        session.runtime.close()


def _relay_while_busy(session: Session, prompts: Prompts) -> None:
    """What is still running may yet prompt, and the screen has gone."""
    with own_terminal() as terminal:
        relay = Relay(prompts, terminal)
        while session.runtime.busy:
            relay.exchange()
            time.sleep(relay.pause)
        relay.release_keyboard()


def _crash_lines(app: IacApp) -> list[Line]:
    if app.crash is None:
        return []
    report = app.session.root.mask.mask("".join(traceback.format_exception(app.crash)))
    title = Span("iac-tui crashed, and stopped the engine. This is a bug:", Role.ERROR)
    return [(title,), *text_lines(report)]


def _print(lines: list[Line], settings: Settings) -> None:
    colour = sys.stdout.isatty() and "NO_COLOR" not in settings.environ
    print(joined(lines, colour=colour), end="", flush=True)
