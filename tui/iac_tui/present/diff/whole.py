"""The diff of a whole object or output."""

from collections.abc import Iterable

from iac_core.values.model import MappingValue, Null, Value
from iac_core.values.paths import Path
from iac_tui.present.diff.compare import compare, compare_entries
from iac_tui.present.diff.layout import lay_out
from iac_tui.present.diff.listing import show, show_parts
from iac_tui.present.diff.rows import Edit, Sheet, Spot, forcing_tree
from iac_tui.present.diff.veil import Veil
from iac_tui.present.lines import Span
from iac_tui.present.view import DiffLine, View


def object_diff(
    before: Value, after: Value, veil: Veil, view: View, replace_paths: Iterable[Path] = ()
) -> list[DiffLine]:
    """A null stands for no object. Pass one value as both sides to list it."""
    sheet, forcing = Sheet(view), forcing_tree(replace_paths)
    spot = Spot(veil, depth=-1, forcing=forcing)
    if before is after and isinstance(after, MappingValue) and not forcing:
        show_parts(sheet, spot, Edit.SAME, after)
    elif isinstance(before, MappingValue) and isinstance(after, MappingValue):
        compare_entries(sheet, spot, before, after)
    elif isinstance(before, Null) and isinstance(after, MappingValue):
        show_parts(sheet, spot, Edit.ADDED, after)
    elif isinstance(before, MappingValue) and isinstance(after, Null):
        show_parts(sheet, spot, Edit.REMOVED, before)
    elif not (isinstance(before, Null) and isinstance(after, Null)):
        compare(sheet, Spot(veil, forcing=forcing), before, after)
    return lay_out(sheet.rows, view)


def named_diff(
    name: str, before: Value | None, after: Value | None, veil: Veil, view: View
) -> list[DiffLine]:
    """None stands for a value that is not there."""
    sheet, spot = Sheet(view), Spot(veil, (Span(name),))
    if before is not None and after is not None:
        compare(sheet, spot, before, after)
    elif before is not None:
        show(sheet, spot, Edit.REMOVED, before)
    elif after is not None:
        show(sheet, spot, Edit.ADDED, after)
    return lay_out(sheet.rows, view)
