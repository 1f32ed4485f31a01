"""Each span of a line has a role, which a terminal or a theme turns into a style."""

from collections.abc import Iterable
from enum import Enum
from typing import TypeAlias

from msgspec import Struct
from msgspec.structs import force_setattr


class Role(Enum):
    PLAIN = "plain"
    MUTED = "muted"
    HEADING = "heading"
    ACCENT = "accent"
    """This marks what is running or selected, and the names of keys."""
    CREATE = "create"
    """This also marks an added value or line."""
    UPDATE = "update"
    DELETE = "delete"
    """This also marks a removed value or line."""
    REPLACE = "replace"
    READ = "read"
    STATE = "state"
    """This marks an import, a move, a forget or a change of sensitivity: only the state changes."""
    ADDED_WORD = "added-word"
    REMOVED_WORD = "removed-word"
    UNKNOWN = "unknown"
    SECRET = "secret"
    SUCCESS = "success"
    WARNING = "warning"
    ERROR = "error"
    PROTECTED = "protected"
    """This marks a root that `iac-tui.toml` protects, and nothing else."""

    # Enum hashes in Python, and every span that is drawn looks its role up.
    __hash__ = object.__hash__


_NAMED = {"\n": "\\n", "\r": "\\r", "\t": "\\t"}


def safe(text: str) -> str:
    """Spells out each control or invisible character in the text, newlines included."""
    if text.isprintable():
        return text
    return text.translate({ord(c): _spelled(c) for c in set(text) if not c.isprintable()})


def _spelled(character: str) -> str:
    code = ord(character)
    return _NAMED.get(character) or (f"\\u{code:04x}" if code < 0x10000 else f"\\U{code:08x}")


class Span(Struct, frozen=True, gc=False):
    """A span's text is made `safe`, so it cannot hold anything that a terminal would act on."""

    text: str
    role: Role = Role.PLAIN

    def __post_init__(self) -> None:
        if not self.text.isprintable():
            force_setattr(self, "text", safe(self.text))


Line: TypeAlias = tuple[Span, ...]

_STYLES = {
    Role.MUTED: "2",
    Role.HEADING: "1",
    Role.ACCENT: "1;34",
    Role.CREATE: "32",
    Role.UPDATE: "33",
    Role.DELETE: "31",
    Role.REPLACE: "1;35",
    Role.READ: "36",
    Role.STATE: "34",
    Role.ADDED_WORD: "7;32",
    Role.REMOVED_WORD: "7;31",
    Role.UNKNOWN: "3;36",
    Role.SECRET: "3;35",
    Role.SUCCESS: "1;32",
    Role.WARNING: "1;33",
    Role.ERROR: "1;31",
    Role.PROTECTED: "1;7;38;5;208",
}


def plain(line: Line) -> str:
    return "".join([span.text for span in line])


def ansi(line: Line) -> str:
    return "".join(
        [f"\x1b[{_STYLES[s.role]}m{s.text}\x1b[0m" if s.role in _STYLES else s.text for s in line]
    )


def joined(lines: Iterable[Line], *, colour: bool = False) -> str:
    """Gives the lines as text to write, each with its newline."""
    return "\n".join([*map(ansi if colour else plain, lines), ""])


def text_lines(text: str, role: Role = Role.PLAIN, indent: str = "") -> list[Line]:
    """Splits prose or a log into lines."""
    rows = text.replace("\r\n", "\n").rstrip("\n").split("\n")
    return [(Span(indent + row.expandtabs(4), role),) if row else () for row in rows]


def cells(text: str) -> int:
    """Says how many columns the text takes, by the rules that the screen is drawn with."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def separated(spans: Iterable[Span], separator: str) -> Line:
    between = Span(separator)
    return tuple([part for span in spans for part in (between, span)][1:])


def bold(line: Line) -> Line:
    """Makes the line a title. Its symbols keep their colours."""
    quiet = Role.PLAIN, Role.MUTED
    return tuple([Span(s.text, Role.HEADING) if s.role in quiet else s for s in line])


def indented(lines: Iterable[Line], indent: str) -> list[Line]:
    margin = Span(indent)
    return [(margin, *line) if line else line for line in lines]
