"""This module gives each command its keys, with the user's own in place of the defaults."""

from collections.abc import Iterator, Mapping

from textual.keys import Keys as NamedKeys, format_key

from iac_core.diagnostics import did_you_mean
from iac_tui.widgets.commands import COMMANDS

_MODIFIERS = {"alt", "ctrl", "hyper", "meta", "shift", "super"}
_NAMES = {key.value for key in NamedKeys if "+" not in key.value}


def key_problem(key: str) -> str:
    """Says why no terminal would ever send this key, or nothing if one may."""
    *modifiers, last = [key] if key == "+" else key.split("+")
    if not key:
        return 'A key is missing. For the comma key, write "comma".'
    if not _MODIFIERS.issuperset(modifiers):
        return f'"{key}" is not a key. Before a + write ctrl, alt or shift.'
    if len(format_key(last)) != 1 and last not in _NAMES:
        return f'"{key}" is not a key.{did_you_mean(last.lower(), _NAMES)}'
    return ""


def _shown(key: str) -> str:
    return format_key(key).replace("ctrl+", "^")


def _take_turns(command: str, other: str) -> bool:
    """Commands that share a key by default are never offered together."""
    return not set(COMMANDS[command].keys.split(",")).isdisjoint(COMMANDS[other].keys.split(","))


class Keys:
    def __init__(self, rebound: Mapping[str, str]) -> None:
        self._rebound = rebound

    @property
    def keymap(self) -> dict[str, str]:
        """Textual takes a rebound command's old key from all that share it and are not named."""
        return {
            name: self._keys(name)
            for name in COMMANDS
            if any(_take_turns(name, other) for other in self._rebound)
        }

    def of(self, command: str) -> list[str]:
        """Gives the command's keys, as they are shown."""
        return [_shown(key) for key in self._keys(command).split(",")]

    def means(self, key: str, command: str) -> bool:
        return _shown(key) in self.of(command)

    def first(self, command: str) -> str:
        return self.of(command)[0]

    def clashes(self) -> Iterator[tuple[str, str, str]]:
        """Gives each pair of commands that one key would stand for, with that key."""
        others = dict(COMMANDS)
        for name, keys in self._rebound.items():
            del others[name]
            for other in others:
                shared = [key for key in keys.split(",") if self.means(key, other)]
                if shared and not _take_turns(name, other):
                    yield name, other, shared[0]

    def _keys(self, command: str) -> str:
        return self._rebound.get(command, COMMANDS[command].keys)
