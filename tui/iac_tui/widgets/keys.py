"""The keys that commands have, once the user's own are counted."""

from collections.abc import Mapping

from textual.keys import format_key

from iac_tui.widgets.commands import COMMANDS


class Keys:
    def __init__(self, rebound: Mapping[str, str]) -> None:
        self._rebound = rebound

    def of(self, command: str) -> list[str]:
        """The command's keys, as they are shown."""
        keys = self._rebound.get(command) or COMMANDS[command].keys
        return [format_key(key.strip()).replace("ctrl+", "^") for key in keys.split(",")]

    def first(self, command: str) -> str:
        return self.of(command)[0]
