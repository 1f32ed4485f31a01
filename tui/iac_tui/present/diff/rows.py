"""A diff is a list of rows until it is laid out, and each row knows its place in the values."""

from collections.abc import Callable, Iterable, Sequence
from enum import Enum
from typing import TypeAlias, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from iac_core.api import NO_SECRETS
from iac_core.values.paths import Path, Step, step_key
from iac_tui.present.diff.redaction import Redaction
from iac_tui.present.diff.view import Place, View
from iac_tui.present.text.lines import Line, Role, Span, counted

_Item = TypeVar("_Item")
_SHOWN_AT_FIRST = 60
_SHOWN_UNFOLDED = 2_000
"""The rest is folded, so that only a key that unfolds it waits for its layout."""

FORCES = Span("forces replacement", Role.REPLACE)
HERE = None
Forcing: TypeAlias = "dict[object, Forcing]"
"""This tree of keys holds the paths that force a replacement. A path ends at the key `HERE`."""


def forcing_tree(paths: Iterable[Path]) -> Forcing:
    tree: Forcing = {}
    for path in paths:
        branch = tree
        for key in (*map(step_key, path), HERE):
            branch = branch.setdefault(key, {})
    return tree


class Edit(Enum):
    SAME = (" ", Role.PLAIN)
    ADDED = ("+", Role.CREATE)
    REMOVED = ("-", Role.DELETE)
    CHANGED = ("~", Role.UPDATE)
    MOVED = ("↕", Role.UPDATE)
    MARKED = ("◐", Role.STATE)

    def __init__(self, symbol: str, role: Role) -> None:
        self.symbol = symbol
        self.role = role

    # Enum hashes in Python, and every row looks its sign up.
    __hash__ = object.__hash__


class Spot(Struct, frozen=True, gc=False):
    redaction: Redaction
    label: Line = ()
    padding: int = 0
    """The padding lines the value up with those of its siblings."""
    depth: int = 0
    place: Place = ()
    path: Path = ()
    forcing: "Forcing | None" = None
    notes: tuple[Span, ...] = ()
    in_document: bool = False
    revealed: Place | None = None

    def inside(
        self, key: object, step: Step | None = None, label: Line = (), padding: int = 0
    ) -> "Spot":
        forcing = None
        path = self.path
        if step is not None and not self.in_document:
            path = (*path, step)
            forcing = self.forcing.get(step_key(step)) if self.forcing else None
        place = (*self.place, key)
        depth = self.depth + 1
        return Spot(
            self.redaction,
            label,
            padding,
            depth,
            place,
            path,
            forcing,
            (),
            self.in_document,
            self.revealed,
        )

    def below(self) -> "Spot":
        """Gives the spot for further lines of the same value."""
        return replace(self, label=(), padding=0, depth=self.depth + 1, forcing=None, notes=())

    def noting(self, text: str, role: Role = Role.MUTED) -> "Spot":
        return replace(self, notes=(*self.notes, Span(text, role))) if text else self

    def unredacted(self) -> "Spot":
        return replace(self, redaction=Redaction(NO_SECRETS), revealed=self.place)


class DiffRow(Struct, frozen=True, gc=False):
    """A row with both `old` and `new` is a change from one to the other."""

    spot: Spot
    edit: Edit
    old: Line | None = None
    new: Line | None = None
    text: Line = ()
    """The text stands in place of both, for what belongs to neither side."""
    stacked: bool = False
    """This says whether `old` and `new` each need a line of their own."""
    fold: Place | None = None
    is_open: bool = False


class Sheet:
    """Gathers rows, and folds them as the view asks."""

    def __init__(self, view: View) -> None:
        self.view = view
        self.rows: list[DiffRow] = []

    def value(self, spot: Spot, edit: Edit, line: Line, fold: Place | None = None) -> None:
        old = None if edit is Edit.ADDED else line
        new = None if edit is Edit.REMOVED else line
        is_open = fold is not None and self.view.is_open(fold)
        self.rows.append(DiffRow(spot, edit, old, new, fold=fold, is_open=is_open))

    def heading(self, spot: Spot, edit: Edit, text: Line = ()) -> bool:
        """Starts a value that takes several rows, and says whether they are wanted."""
        is_open = self.view.is_open(spot.place, by_default=True)
        if not is_open:
            text = (*text, Span(" …" if text else "…", Role.MUTED))
        self.rows.append(DiffRow(spot, edit, text=text, fold=spot.place, is_open=is_open))
        return is_open

    def fold(self, parent: Spot, key: object, text: str, *, alone: bool = False) -> bool:
        """Stands for rows that are left out at first, and says whether they are wanted.

        A fold that opens `alone` stays closed when all are opened.
        """
        fold = (*parent.place, ("fold", key))
        is_open = fold in self.view.toggled if alone else self.view.is_open(fold)
        line = (Span(f"{'▾' if is_open else '…'} {text}", Role.MUTED),)
        self.rows.append(DiffRow(parent.below(), Edit.SAME, text=line, fold=fold, is_open=is_open))
        return is_open

    def each(
        self, parent: Spot, items: Sequence[_Item], noun: str, add: Callable[[_Item], None]
    ) -> None:
        """Adds the rows of each item. If there are very many, the later ones are behind a fold."""
        limits = () if self.view.whole else (_SHOWN_AT_FIRST, _SHOWN_UNFOLDED)
        folds = [limit for limit in limits if len(items) > limit * 3 // 2]
        for position, item in enumerate(items):
            if position in folds:
                more = counted(len(items) - position, f"more {noun}")
                if not self.fold(parent, (position, noun), more, alone=position > _SHOWN_AT_FIRST):
                    return
            add(item)
