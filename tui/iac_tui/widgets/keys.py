"""The keys that commands have, once the user's own are counted."""

from collections.abc import Mapping

from textual.keys import format_key

from iac_tui.widgets.commands import COMMANDS


def _shown(key: str) -> str:
    return format_key(key).replace("ctrl+", "^")


class Keys:
    def __init__(self, rebound: Mapping[str, str]) -> None:
        self._rebound = rebound

    def of(self, command: str) -> list[str]:
        """The command's keys, as they are shown."""
        keys = self._rebound.get(command) or COMMANDS[command].keys
        return [_shown(key.strip()) for key in keys.split(",")]

    def means(self, key: str, command: str) -> bool:
        return _shown(key) in self.of(command)

    def first(self, command: str) -> str:
        return self.of(command)[0]
