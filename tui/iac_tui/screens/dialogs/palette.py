"""The palette finds a command, or a theme, by name."""

from collections.abc import Awaitable, Callable

from textual.screen import Screen

from iac_tui.preferences import settings_file
from iac_tui.present.text.lines import Line, Role, Span
from iac_tui.screens.dialogs.picker import Picker
from iac_tui.screens.pane import Pane
from iac_tui.widgets.commands import MOVING, SECTIONS
from iac_tui.widgets.footer import offered
from iac_tui.widgets.keys import Keys
from iac_tui.widgets.themes import THEMES


async def choose_command(screen: Screen[None], keys: Keys) -> None:
    options: list[tuple[Line, Callable[[], Awaitable[object]]]] = []
    for command, run in offered(screen).items():
        if command not in SECTIONS[MOVING] and command.name != "palette":
            key = Span(f"{keys.first(command.name):<6}", Role.ACCENT)
            line = Span(f"{command.title:<16}"), key, Span(command.help, Role.MUTED)
            options.append((line, run))
    if chosen := await screen.app.push_screen_wait(Picker("Commands", options)):
        screen.app.call_later(chosen)


async def choose_theme(pane: Pane) -> None:
    app, before, names = pane.app, pane.app.theme, list(THEMES)

    def use(name: str) -> None:
        app.theme = name

    options = [((Span(name),), name) for name in names]
    chosen = await app.push_screen_wait(Picker("Theme", options, names.index(before), use))
    use(chosen or before)
    if app.theme != before:
        pane.say(f'To keep it, put theme = "{app.theme}" in {settings_file()}')
