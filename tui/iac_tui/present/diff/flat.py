"""A quicker way to the lines of many objects that are created or destroyed."""

from iac_core.plans.model import Action, Change
from iac_core.values.model import Null, ObjectValue
from iac_tui.present.diff import labels
from iac_tui.present.diff.documents import may_be_json
from iac_tui.present.diff.layout import equals, lay_out, sign
from iac_tui.present.diff.listing import show
from iac_tui.present.diff.rows import Edit, Sheet, Spot
from iac_tui.present.diff.veil import Veil
from iac_tui.present.lines import Line, Span
from iac_tui.present.view import WHOLE


class FlatListing:
    """Gives the text that `object_diff` gives in the whole view, for objects with no marks.

    Instances mostly repeat each other's attributes, so each is worked out once.
    """

    def __init__(self, veil: Veil, margin: Span) -> None:
        self._root = Spot(veil, depth=-1)
        self._margin = margin
        self._widths: dict[tuple[str, ...], int] = {}
        self._known: dict[tuple[object, ...], list[Line]] = {}

    def lines(self, change: Change) -> list[Line] | None:
        """None for any other change."""
        if change.action is Action.CREATE and isinstance(change.before, Null):
            edit, value = Edit.ADDED, change.after
        elif change.action is Action.DELETE:
            edit, value = Edit.REMOVED, change.before
        else:
            return None
        if not isinstance(value, ObjectValue):
            return None
        items = value.items
        keys = tuple(sorted([key for key, item in items.items() if type(item) is not Null]))
        if keys not in self._widths:
            self._widths[keys] = labels.name_width(keys)
        width = self._widths[keys]
        lines: list[Line] = []
        for key in keys:
            item = items[key]
            if type(item) is str and self._is_simple(key, item):
                name, text = Span(key), Span(f'"{item}"', edit.role)
                padding = equals(max(0, width - len(key)))
                lines.append((self._margin, sign(edit, 0), name, padding, text))
                continue
            signature = edit, key, width, type(item), item
            found = self._known.get(signature)
            if found is None:
                found = self._known[signature] = self._attribute(edit, value, key, width)
            lines += found
        return lines

    def _is_simple(self, key: str, text: str) -> bool:
        return (
            key.isascii()
            and key.isidentifier()
            and text.isprintable()
            and '"' not in text
            and "\\" not in text
            and not may_be_json(text)
            and not self._root.veil.secrets_in(text)
        )

    def _attribute(self, edit: Edit, holder: ObjectValue, key: str, width: int) -> list[Line]:
        sheet = Sheet(WHOLE)
        show(sheet, labels.entry_spot(self._root, holder, key, width), edit, holder.items[key])
        return [(self._margin, *line.line) for line in lay_out(sheet.rows, WHOLE)]
