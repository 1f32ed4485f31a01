"""This module lays rows out as wrapped lines, inline or side by side."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby, zip_longest

from iac_tui.present.diff.rows import FORCES, DiffRow, Edit
from iac_tui.present.diff.view import DiffLine, Place, View
from iac_tui.present.text.lines import Line, Role, Span, separated
from iac_tui.present.text.wrapping import line_width, wrap

_ARROW = Span(" → ", Role.MUTED)
_BEFORE_NOTES = Span("  # ", Role.MUTED)
_DIVIDER = Span(" ┊ ", Role.MUTED)
_NARROWEST_FOR_TWO = 40


@cache
def _sign(edit: Edit, depth: int) -> Span:
    return Span(f"{'  ' * depth}{edit.symbol} ", edit.role)


@cache
def _equals(padding: int) -> Span:
    return Span(" " * padding + " = ", Role.MUTED)


def lay_out(rows: Sequence[DiffRow], view: View) -> list[DiffLine]:
    if view.side_by_side and view.width >= _NARROWEST_FOR_TWO:
        laid = [(row, _side_by_side(row, view.width)) for row in rows]
    else:
        laid = [(row, _wrapped(row, line, view.width)) for row, line in _inline(rows)]
    return [
        DiffLine(line, row.spot.path, row.fold, row.is_open, secret)
        for row, lines in laid
        for secret in (_secret(row),)
        for line in lines
    ]


def _wrapped(row: DiffRow, line: Line, width: int) -> list[Line]:
    """What does not fit goes on under the equals sign, unless that wastes too much room."""
    if not width or line_width(line) <= width:
        return [line]
    spot = row.spot
    margin = 2 * spot.depth + 4
    column = margin - 1 + line_width(spot.label) + spot.padding
    return wrap(line, width, column if spot.label and column <= width // 3 else margin)


def _secret(row: DiffRow) -> Place | None:
    spans = (*(row.old or ()), *(row.new or ()), *row.text)
    if Role.SECRET in [span.role for span in spans]:
        return row.spot.place
    return row.spot.revealed


def _line(row: DiffRow, edit: Edit, value: Line, *, notes: bool = True) -> Line:
    spot = row.spot
    line = (_sign(edit, spot.depth), *spot.label)
    if spot.label and value:
        line += (Span(" ") if row.text and row.fold else _equals(spot.padding),)
    said = (FORCES, *spot.notes) if spot.forcing else spot.notes
    return (
        (*line, *value, _BEFORE_NOTES, *separated(said, ", ")) if notes and said else line + value
    )


def _inline(rows: Sequence[DiffRow]) -> Iterator[tuple[DiffRow, Line]]:
    for (stacked, _), group in groupby(rows, lambda row: (row.stacked, row.spot.place)):
        run = list(group)
        if stacked:
            for row in run:
                if row.old is not None:
                    yield row, _line(row, Edit.REMOVED, row.old, notes=row.new is None)
            yield from ((r, _line(r, Edit.ADDED, r.new)) for r in run if r.new is not None)
            continue
        for row in run:
            if row.edit is Edit.CHANGED and row.old and row.new:
                yield row, _line(row, row.edit, (*row.old, _ARROW, *row.new))
            else:
                yield row, _line(row, row.edit, row.new or row.old or row.text)


def _side_by_side(row: DiffRow, width: int) -> list[Line]:
    if row.old is None and row.new is None:
        return _wrapped(row, _line(row, row.edit, row.text), width)
    half = (width - len(_DIVIDER.text)) // 2
    was, now = (Edit.REMOVED, Edit.ADDED) if row.edit is Edit.CHANGED else (row.edit, row.edit)
    left = () if row.old is None else _line(row, was, row.old, notes=row.new is None)
    right = () if row.new is None else _line(row, now, row.new)
    halves = zip_longest(*(_wrapped(row, side, half) for side in (left, right)), fillvalue=())
    return [(*old, Span(" " * (half - line_width(old))), _DIVIDER, *new) for old, new in halves]
