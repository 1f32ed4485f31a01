"""Edges are drawn in lanes. One leaves a node downward, and enters each dependent from the side."""

from collections.abc import Sequence

from msgspec import Struct

from iac_tui.present.text.lines import Line, Role, Span

_FREE = -1
# By whether the lane goes on below, and whether the edge runs on to the left and to the right.
_JUNCTIONS = {
    (True, False, True): "├",
    (True, True, False): "┤",
    (True, True, True): "┼",
    (False, False, True): "╰",
    (False, True, False): "╯",
    (False, True, True): "┴",
}


class _Crossing(Struct, frozen=True, gc=False):
    column: int
    above: tuple[int, ...]
    """This gives the row that each lane comes from."""


class Lanes:
    """With no lane free, a node sits at the edge and its dependents are marked with dots."""

    def __init__(self, waits_for: Sequence[Sequence[int]], most: int) -> None:
        self._waits_for = waits_for
        self._last_reader = {row: reader for reader, rows in enumerate(waits_for) for row in rows}
        self._crossings: list[_Crossing] = []
        lanes = [_FREE] * most
        for row, sources in enumerate(waits_for):
            column = lanes.index(_FREE) if _FREE in lanes else most
            self._crossings.append(_Crossing(column, tuple(lanes)))
            for source in sources:
                if self._last_reader[source] == row and self._crossings[source].column < most:
                    lanes[self._crossings[source].column] = _FREE
            if row in self._last_reader and column < most:
                lanes[column] = row
        self.columns = max((crossing.column + 1 for crossing in self._crossings), default=0)

    def draw(self, row: int, mark: Span, focus: int) -> Line:
        """The edges into and out of the row `focus` stand out."""
        crossing, sources = self._crossings[row], set(self._waits_for[row])
        above = (*crossing.above, _FREE)[: self.columns]
        joined = [column for column, source in enumerate(above) if source in sources]
        left, right = min([crossing.column, *joined]), max([crossing.column, *joined])
        outgoing = [crossing.column, *(c for c in joined if row == focus or above[c] == focus)]
        lit = range(min(outgoing), max(outgoing))
        spans = []
        for column, source in enumerate(above):
            role = Role.ACCENT if self._is_lit(source, row, focus) else Role.MUTED
            across = Span("─", Role.ACCENT if column in lit else Role.MUTED)
            if column == crossing.column:
                spans.append(mark)
            elif source in sources:
                shape = self._last_reader[source] > row, column > left, column < right
                spans.append(Span(_JUNCTIONS[shape], role))
            elif source != _FREE:
                spans.append(Span("│", role))
            else:
                spans.append(across if left < column < right else Span(" "))
            spans.append(across if left <= column < right else Span(" "))
        return *spans, Span("┄" if len(joined) < len(sources) else " ", Role.MUTED)

    def _is_lit(self, source: int, row: int, focus: int) -> bool:
        if source == _FREE or focus < 0:
            return False
        return source == focus or (row <= focus and source in self._waits_for[focus])
