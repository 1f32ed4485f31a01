"""This module makes the diff of a whole object or output."""

from collections.abc import Iterable
from functools import cache

from iac_core.values.model import MappingValue, Null, ObjectValue, Value
from iac_core.values.paths import Path
from iac_tui.present.diff import labels
from iac_tui.present.diff.compare import compare, compare_entries
from iac_tui.present.diff.layout import lay_out
from iac_tui.present.diff.listing import listed_keys, plain_string, show, show_parts
from iac_tui.present.diff.redaction import Redaction
from iac_tui.present.diff.rows import Edit, Sheet, Spot, forcing_tree
from iac_tui.present.diff.view import WHOLE, DiffLine, View
from iac_tui.present.text.lines import Line, Span


def object_diff(
    before: Value,
    after: Value,
    redaction: Redaction,
    view: View,
    replace_paths: Iterable[Path] = (),
) -> list[DiffLine]:
    """A null stands for no object. Pass one value as both sides to list it."""
    sheet, forcing = Sheet(view), forcing_tree(replace_paths)
    spot = Spot(redaction, depth=-1, forcing=forcing)
    if before is after and isinstance(after, MappingValue) and not forcing:
        show_parts(sheet, spot, Edit.SAME, after)
    elif isinstance(before, MappingValue) and isinstance(after, MappingValue):
        compare_entries(sheet, spot, before, after)
    elif isinstance(before, Null) and isinstance(after, MappingValue):
        show_parts(sheet, spot, Edit.ADDED, after)
    elif isinstance(before, MappingValue) and isinstance(after, Null):
        show_parts(sheet, spot, Edit.REMOVED, before)
    elif not (isinstance(before, Null) and isinstance(after, Null)):
        compare(sheet, Spot(redaction, forcing=forcing), before, after)
    return lay_out(sheet.rows, view)


def named_diff(
    name: str, before: Value | None, after: Value | None, redaction: Redaction, view: View
) -> list[DiffLine]:
    """None stands for a value that is not there."""
    sheet, spot = Sheet(view), Spot(redaction, (Span(name),))
    if before is not None and after is not None:
        compare(sheet, spot, before, after)
    elif before is not None:
        show(sheet, spot, Edit.REMOVED, before)
    elif after is not None:
        show(sheet, spot, Edit.ADDED, after)
    return lay_out(sheet.rows, view)


class ListingCache:
    """Remembers the lines of attributes, since the objects of a plan mostly repeat each other."""

    def __init__(self, redaction: Redaction, margin: Span) -> None:
        self._root = Spot(redaction, depth=-1)
        self._margin = margin
        self._width = cache(labels.name_width)
        self._known: dict[tuple[object, ...], list[Line]] = {}

    def lines(self, edit: Edit, value: ObjectValue) -> list[Line]:
        """Gives the whole view of an object with no marks that is added or removed."""
        keys, redaction = tuple(listed_keys(self._root, value)), self._root.redaction
        width = self._width(keys)
        lines: list[Line] = []
        for key in keys:
            item = value.items[key]
            # Plain strings are often all different, but what stands before them is the same.
            text = plain_string(redaction, edit, item) if type(item) is str else None
            signature = (edit, key, width) if text else (edit, key, width, type(item), item)
            known = self._known.get(signature)
            if known is None:
                sheet = Sheet(WHOLE)
                show(sheet, labels.entry_spot(self._root, value, key, width), edit, item)
                laid = [(self._margin, *line.line) for line in lay_out(sheet.rows, WHOLE)]
                known = self._known[signature] = [laid[0][: -len(text)]] if text else laid
            lines += [known[0] + text] if text else known
        return lines
