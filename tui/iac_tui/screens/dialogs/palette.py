"""Finds a command, or a theme, by name."""

from collections.abc import Awaitable, Callable

from textual.screen import Screen

from iac_tui.present.lines import Line, Role, Span
from iac_tui.screens.dialogs.picker import Picker
from iac_tui.widgets.commands import MOVING, SECTIONS
from iac_tui.widgets.footer import offered
from iac_tui.widgets.keys import Keys


async def choose_command(screen: Screen[None], keys: Keys) -> None:
    options: list[tuple[Line, Callable[[], Awaitable[object]]]] = []
    for command, run in offered(screen).items():
        if command not in SECTIONS[MOVING] and command.name != "palette":
            key = Span(f"{keys.first(command.name):<6}", Role.ACCENT)
            line = Span(f"{command.title:<16}"), key, Span(command.help, Role.MUTED)
            options.append((line, run))
    if chosen := await screen.app.push_screen_wait(Picker("Commands", options)):
        screen.app.call_later(chosen)


async def choose_theme(screen: Screen[None]) -> None:
    app = screen.app
    names = sorted(app.available_themes, key=lambda name: (name not in ("dark", "light"), name))
    picker = Picker("Theme", [((Span(name),), name) for name in names], names.index(app.theme))
    chosen = await app.push_screen_wait(picker)
    app.theme = chosen or app.theme
