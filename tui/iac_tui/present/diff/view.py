"""How the reader has chosen to look at a diff, and what a cursor can do on each of its lines."""

from typing import TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from iac_core.values.paths import Path
from iac_tui.present.text.lines import Line

Place: TypeAlias = tuple[object, ...]
"""Names a value or a fold within one diff, whatever else is folded."""


class View(Struct, frozen=True):
    toggled: frozenset[Place] = frozenset()
    """The folds that are not as they would be by default."""
    unfold_all: bool = False
    width: int = 0
    """Lines are wrapped to it, unless it is zero."""
    side_by_side: bool = False
    decode: bool = False
    revealed: Place | None = None
    whole: bool = False
    """For text that nobody can unfold: only what is unchanged is left out."""

    def toggle(self, place: Place) -> "View":
        return replace(self, toggled=self.toggled ^ {place})

    def is_open(self, fold: Place, by_default: bool = False) -> bool:
        return (by_default or self.unfold_all) != (fold in self.toggled)


DEFAULT_VIEW = View()
WHOLE = View(whole=True)


class DiffLine(Struct, frozen=True, gc=False):
    line: Line
    path: Path = ()
    """The attribute that it is part of."""
    fold: Place | None = None
    """The fold that it opens and closes."""
    is_open: bool = False
    secret: Place | None = None
    """What `View.revealed` must be to show the secret on this line."""
