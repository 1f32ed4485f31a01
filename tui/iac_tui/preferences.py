"""The user's settings file: a theme, and keys for commands."""

from collections.abc import Mapping
from pathlib import Path

import msgspec
from msgspec import Struct
from platformdirs import user_config_path
from textual.keys import Keys, format_key
from textual.theme import BUILTIN_THEMES

from iac_core.diagnostics import DiagnosticError, did_you_mean, error
from iac_tui.widgets.commands import COMMANDS
from iac_tui.widgets.themes import DARK, LIGHT


class Preferences(Struct, frozen=True, forbid_unknown_fields=True):
    theme: str = DARK.name
    keys: Mapping[str, str] = {}
    """By command, its keys with commas between."""


def settings_file() -> Path:
    return user_config_path("iac-tui") / "settings.toml"


def read_preferences(path: Path) -> Preferences:
    try:
        preferences = msgspec.toml.decode(path.read_text("utf-8-sig"), type=Preferences)
    except FileNotFoundError:
        return Preferences()
    except (OSError, UnicodeDecodeError, msgspec.DecodeError) as problem:
        raise _invalid(path, f"{problem}.") from None
    themes = [DARK.name, LIGHT.name, *BUILTIN_THEMES]
    if preferences.theme not in themes:
        raise _invalid(path, f'There is no theme "{preferences.theme}". Try {", ".join(themes)}.')
    keys = {name: _key_names(path, name, text) for name, text in preferences.keys.items()}
    _check_clashes(path, keys)
    return Preferences(preferences.theme, {name: ",".join(names) for name, names in keys.items()})


def _key_names(path: Path, command: str, text: str) -> list[str]:
    if command not in COMMANDS:
        raise _invalid(path, f'There is no command "{command}".{did_you_mean(command, COMMANDS)}')
    names = [name.strip() for name in text.split(",")]
    for name in names:
        last = name.rpartition("+")[2] or name
        if len(format_key(last)) != 1 and last not in {key.value for key in Keys}:
            raise _invalid(path, f'"{name}", given for "{command}", is not a key.')
    return names


def _check_clashes(path: Path, rebound: Mapping[str, list[str]]) -> None:
    """Commands that share their keys by default are never offered together."""
    for name, keys in rebound.items():
        for other in COMMANDS.values():
            theirs = {format_key(key) for key in rebound.get(other.name, other.keys.split(","))}
            shared = [key for key in keys if format_key(key) in theirs]
            if shared and other.keys != COMMANDS[name].keys:
                detail = f'"{name}" and "{other.name}" both have the key "{shared[0]}".'
                raise _invalid(path, f"{detail} Give one of them another.")


def _invalid(path: Path, detail: str) -> DiagnosticError:
    return error("Invalid settings file", f"{path}: {detail}")
