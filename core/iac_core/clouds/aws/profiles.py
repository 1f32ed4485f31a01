"""AWS's shared config and credentials files are read by the rules of OpenTofu's SDK."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import TypeAlias

from msgspec import Struct

Section: TypeAlias = dict[str, str | dict[str, str]]

KEY_ID, SECRET_KEY, TOKEN = "aws_access_key_id", "aws_secret_access_key", "aws_session_token"
_HEADING = re.compile(r"\s*\[([^#;]*)\]\s*(?:[#;].*)?")
_SETTING = re.compile(r"([^=:]*)[=:](.*)")
_COMMENT = re.compile(r"[ \t][#;].*")


class SharedFiles(Struct, frozen=True):
    profiles: dict[str, Section]
    sso_sessions: dict[str, Section]
    services: dict[str, Section]


def read_shared_files(config: Iterable[Path], credentials: Iterable[Path]) -> SharedFiles:
    """A later file wins, and a credentials file wins over a config file."""
    sections = _merged(config)

    def named(prefix: str) -> dict[str, Section]:
        return {n.removeprefix(prefix): s for n, s in sections.items() if n.startswith(prefix)}

    profiles = {"default": sections["default"]} if "default" in sections else {}
    profiles |= named("profile ")
    for name, section in _merged(credentials).items():
        if not name.startswith("profile "):
            _lay_over(profiles.setdefault(name, {}), section)
    return SharedFiles(profiles, named("sso-session "), named("services "))


def _merged(paths: Iterable[Path]) -> dict[str, Section]:
    sections: dict[str, Section] = {}
    for path in paths:
        try:
            text = path.read_text("utf-8-sig", "replace")
        except OSError:
            continue
        for name, section in _parse(text).items():
            _lay_over(sections.setdefault(name, {}), section)
    return sections


def _lay_over(earlier: Section, later: Section) -> None:
    """A key is never paired with another file's secret, nor a token with another file's key."""
    if KEY_ID in later or SECRET_KEY in later:
        earlier.pop(KEY_ID, None)
        earlier.pop(SECRET_KEY, None)
        earlier.update(later)
    else:
        earlier.update({name: value for name, value in later.items() if name != TOKEN})


def _parse(text: str) -> dict[str, Section]:
    """A section that is repeated goes on, and a line that means nothing is passed over."""
    sections: dict[str, Section] = {}
    section: Section = {}
    last = ""
    for line in text.split("\n"):
        if line.lstrip()[:1] in ("", "#", ";"):
            continue
        above, is_indented = section.get(last), line[0] in " \t"
        if heading := _HEADING.fullmatch(line):
            section, last = sections.setdefault(" ".join(heading[1].split(None, 1)).strip(), {}), ""
        elif setting := _SETTING.fullmatch(line):
            name, value = setting[1].strip().lower(), _unquoted(_COMMENT.sub("", setting[2]))
            if is_indented and (above == "" or isinstance(above, dict)):
                section[last] = {**(above if isinstance(above, dict) else {}), name: value}
            else:
                section[name], last = value, name
        elif is_indented and above and isinstance(above, str):
            section[last] = f"{above}\n{line.strip()}"
    return sections


def _unquoted(text: str) -> str:
    text = text.strip()
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"" else text
