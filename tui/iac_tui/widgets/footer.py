"""The footer shows the commands that can be used right now."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from textual.screen import Screen

from iac_tui.present.text.lines import Role, Span
from iac_tui.present.text.wrapping import line_width
from iac_tui.widgets.bar import Bar, Part
from iac_tui.widgets.commands import COMMANDS, Hotkey
from iac_tui.widgets.keys import Keys


def offered(screen: Screen[Any]) -> dict[Hotkey, Callable[[], Awaitable[object]]]:
    """Gives each command of the focused widget and those around it, with a way to run it."""
    active = {a.binding.id: a for a in screen.active_bindings.values() if a.enabled}
    return {
        command: partial(screen.app.run_action, active[name].binding.action, active[name].node)
        for name, command in COMMANDS.items()
        if name in active
    }


class Footer(Bar):
    def __init__(self, keys: Keys) -> None:
        super().__init__()
        self._keys = keys

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.sync())

    def on_resize(self) -> None:
        self.sync()

    def sync(self) -> None:
        commands = offered(self.screen)
        # While text is typed, the letters are not commands, and only the way out is left.
        worthy = [c for c in commands if c.footer] or [c for c in commands if c.name == "back"]
        parts = {
            command: Part(
                (Span(self._keys.first(command.name), Role.ACCENT), Span(f" {command.title}  ")),
                commands[command],
            )
            for command in worthy
        }
        room = self.size.width
        for command in sorted(parts, key=lambda command: -command.footer):
            room -= line_width(parts[command].line)
            if room < 0:
                del parts[command]
        self.show_parts(list(parts.values()))
