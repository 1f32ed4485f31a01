"""A view says how the reader looks at a diff, and each line says what a cursor can do on it."""

from typing import TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from iac_core.values.paths import Path
from iac_tui.present.text.lines import Line

Place: TypeAlias = tuple[object, ...]
"""A place names a value or a fold within one diff, whatever else is folded."""


class View(Struct, frozen=True):
    toggled: frozenset[Place] = frozenset()
    """These folds are not as they would be by default."""
    unfold_all: bool = False
    width: int = 0
    """Lines are wrapped to this width, unless it is zero."""
    side_by_side: bool = False
    decode: bool = False
    revealed: Place | None = None
    whole: bool = False
    """This is for text that nobody can unfold: only what is unchanged is left out."""

    def toggle(self, place: Place) -> "View":
        return replace(self, toggled=self.toggled ^ {place})

    def is_open(self, fold: Place, by_default: bool = False) -> bool:
        return (by_default or self.unfold_all) != (fold in self.toggled)


DEFAULT_VIEW = View()
WHOLE = View(whole=True)


class DiffLine(Struct, frozen=True, gc=False):
    line: Line
    path: Path = ()
    """The line is part of this attribute."""
    fold: Place | None = None
    """The line opens and closes this fold."""
    is_open: bool = False
    secret: Place | None = None
    """The secret on this line is shown while `View.revealed` has this value."""
