"""Flags are parsed as in OpenTofu: one dash or two, `-name=value`, `-name value`, `-on=false`."""

from collections.abc import Sequence
from typing import NamedTuple

_TRUTHS = {
    **dict.fromkeys(("1", "t", "T", "true", "TRUE", "True"), True),
    **dict.fromkeys(("0", "f", "F", "false", "FALSE", "False"), False),
}


class UsageError(Exception):
    """The command line makes no sense. The message is a sentence."""


class UnknownFlag(UsageError):
    """The command has no flag of this name."""

    def __init__(self, name: str, known: Sequence[str]) -> None:
        super().__init__(f"This command has no flag -{name}.")
        self.name = name
        self.known = known


class Flag(NamedTuple):
    name: str
    help: str
    value: str = ""
    """The help calls the flag's value by this name. A flag without one is a switch."""
    default: bool = False

    @property
    def spelling(self) -> str:
        value = self.value or ("false" if self.default else "")
        return f"-{self.name}={value}" if value else f"-{self.name}"


class Arguments:
    """Arguments are the flags and operands that one command was given."""

    def __init__(self, flags: Sequence[Flag], words: Sequence[str]) -> None:
        self._flags = {flag.name: flag for flag in flags}
        self.given: list[tuple[str, str]] = []
        self.operands: list[str] = []
        rest = iter(words)
        for word in rest:
            if word == "--":
                self.operands += rest
            elif word.startswith("-") and word != "-":
                name, equals, value = word.removeprefix("-").removeprefix("-").partition("=")
                takes_value = bool(self._flag(name).value)
                found = value if equals else next(rest, None) if takes_value else "true"
                if found is None:
                    raise UsageError(f"The flag -{name} needs a value.")
                if not takes_value and found not in _TRUTHS:
                    raise UsageError(f"The flag -{name} is either true or false.")
                self.given.append((name, found))
            else:
                self.operands.append(word)

    def _flag(self, name: str) -> Flag:
        if name not in self._flags:
            raise UnknownFlag(name, tuple(self._flags))
        return self._flags[name]

    def takes(self, name: str) -> bool:
        return name in self._flags

    def is_switch(self, name: str) -> bool:
        return name in self._flags and not self._flags[name].value

    def all(self, name: str) -> list[str]:
        return [value for given, value in self.given if given == name]

    def text(self, name: str) -> str:
        """Returns the last value that the flag was given, or an empty string."""
        return next(reversed(self.all(name)), "")

    def require_json(self) -> None:
        if not self.on("json"):
            raise UsageError("This command prints only JSON, and needs -json to say so.")

    def is_off(self, name: str) -> bool:
        """Tells whether a switch was given as false. A switch that the command lacks is not."""
        return bool(self.all(name)) and not self.on(name)

    def on(self, name: str) -> bool:
        if value := self.text(name):
            return _TRUTHS[value]
        return name in self._flags and self._flags[name].default
