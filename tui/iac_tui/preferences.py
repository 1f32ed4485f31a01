"""The user's settings file chooses a theme, and keys for commands."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct
from platformdirs import user_config_path

from iac_core.diagnostics import Diagnostics, Range, Source, did_you_mean, error, raising
from iac_tui.widgets.commands import COMMANDS
from iac_tui.widgets.keys import Keys, key_problem
from iac_tui.widgets.themes import DARK, THEMES

_INVALID = "Invalid settings file"


class Preferences(Struct, frozen=True):
    theme: str = DARK.name
    keys: Mapping[str, str] = {}
    """This gives each command's keys, with commas between them."""


def settings_file() -> Path:
    return user_config_path("iac-tui") / "settings.toml"


def read_preferences(path: Path) -> Preferences:
    try:
        source = Source(str(path), path.read_text("utf-8-sig"))
        settings = tomllib.loads(source.text)
    except FileNotFoundError:
        return Preferences()
    except OSError as problem:
        raise error(_INVALID, f"{path}: {problem.strerror}.") from None
    except UnicodeDecodeError:
        raise error(_INVALID, f"{path}: Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as problem:
        raise error(_INVALID, f"{path}: {problem}.") from None
    with raising() as diagnostics:
        return _Reader(source, diagnostics).preferences(settings)


class _Reader:
    def __init__(self, source: Source, diagnostics: Diagnostics) -> None:
        self._source = source
        self._diagnostics = diagnostics

    def preferences(self, settings: Mapping[str, object]) -> Preferences:
        for name in settings:
            if name in COMMANDS and name not in Preferences.__struct_fields__:
                self._refuse(name, f'"{name}" is a command. Put this line under [keys].')
            elif name not in Preferences.__struct_fields__:
                self._refuse(name, f'There is no setting "{name}", only "theme" and [keys].')
        theme = str(settings.get("theme", DARK.name))
        if theme not in THEMES:
            remedy = did_you_mean(theme, THEMES) or f" Try {', '.join(THEMES)}."
            self._refuse("theme", f'There is no theme "{theme}".{remedy}')
        return Preferences(theme, self._keys(settings.get("keys", {})))

    def _keys(self, table: object) -> dict[str, str]:
        if not isinstance(table, dict):
            self._refuse("keys", 'Write [keys], and under it lines such as hold = "H".')
            return {}
        rebound = {name: keys for name in table if (keys := self._keys_of(name, table[name]))}
        for name, other, key in Keys(rebound).clashes():
            detail = f'"{name}" and "{other}" both have the key "{key}". Give one of them another.'
            self._refuse(name, detail)
        return rebound

    def _keys_of(self, command: str, text: object) -> str:
        """Gives no keys after a mistake."""
        if command not in COMMANDS:
            problems = [f'There is no command "{command}".{did_you_mean(command, COMMANDS)}']
        elif not isinstance(text, str):
            problems = ['Write the keys as one string, such as "H" or "ctrl+a, f5".']
        else:
            keys = [key.strip() for key in text.split(",")]
            if not (problems := list(filter(None, map(key_problem, keys)))):
                return ",".join(keys)
        self._refuse(command, problems[0])
        return ""

    def _refuse(self, name: str, detail: str) -> None:
        """tomllib keeps no positions, so the name is looked for where a key can stand."""
        key = rf"""^(?:[^#\n]*[\s.{{,\[])??["']?({re.escape(name)})["']?\s*[=.\]]"""
        if found := re.search(key, self._source.text, re.MULTILINE):
            self._diagnostics.error(_INVALID, detail, Range(self._source, *found.span(1)))
        else:
            self._diagnostics.error(_INVALID, f"{self._source.name}: {detail}")
