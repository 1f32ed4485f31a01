"""The details of a row of the review's tree are those of its item, or a list of its children."""

from functools import partial

from iac_tui.present.diff.view import DEFAULT_VIEW, DiffLine, View
from iac_tui.present.plan.details import item_lines, listing, prose
from iac_tui.present.plan.grouping import Row
from iac_tui.present.plan.repository_review import RepositoryReview
from iac_tui.present.plan.row_text import roots_of, row_label, row_note
from iac_tui.present.root_status import ended_status
from iac_tui.present.text.addresses import some_of
from iac_tui.present.text.lines import Line, Role, Span
from iac_tui.present.text.wrapping import line_width

_ROOTS_NAMED = 20


def row_details(roots: RepositoryReview, row: Row, view: View = DEFAULT_VIEW) -> list[DiffLine]:
    if row.item is None:
        head = prose(_root_lines(roots, row.root), view) if row.root else []
        return head + listing(row.children, partial(_child_line, roots, view.width), view)
    lines = item_lines(roots.owner(row.item), row.item, view)
    if not row.children:
        return lines
    where = f" in {some_of(roots_of(roots, row), _ROOTS_NAMED)}" if row.names_root else ""
    said = f"The same change to {len(row.items):,} instances{where}. This is the first."
    return prose([(Span(said, Role.MUTED),)], view) + lines


def _root_lines(roots: RepositoryReview, name: str) -> list[Line]:
    status = ended_status(roots.plan.roots[name], "planned")
    lines: list[Line] = [(status.mark, Span(" "), *status.line)]
    if name in roots.roots and (state := roots.roots[name].plan.backend):
        lines.append((Span("State  ", Role.MUTED), Span(roots.secrets.mask(state))))
    return [*lines, ()]


def _child_line(review: RepositoryReview, width: int, row: Row) -> Line:
    label, note = row_label(review, row)[1:], row_note(review, row)
    return *label, Span(" " * max(2, width - line_width(label + note)) * bool(note)), *note
