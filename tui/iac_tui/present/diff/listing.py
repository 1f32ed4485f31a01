"""A value that is added, removed or unchanged as a whole is listed row by row."""

import re

from msgspec.structs import replace

from iac_core.values.encoded import Decoded, decoded
from iac_core.values.model import MappingValue, Marked, Null, ObjectValue, SequenceValue, Value
from iac_core.values.rebuild import without_marks
from iac_tui.present.diff import labels
from iac_tui.present.diff.documents import Document, document, may_be_json
from iac_tui.present.diff.redaction import Redaction
from iac_tui.present.diff.rows import Edit, Sheet, Spot
from iac_tui.present.diff.text import show_text
from iac_tui.present.diff.words import LONG, escaped
from iac_tui.present.text.lines import Line, Span

DEEPEST = 32
"""Below this many levels a value is written on one line, since indenting has stopped helping."""

_SYNTAX = re.compile(r"""[\s"'{}\[\]:,#\\]""")


def document_in(spot: Spot, text: str) -> Document | None:
    """Gives no document if parsing might take a secret apart, and so unmask its pieces."""
    found = document(text)
    return None if found and any(map(_SYNTAX.search, spot.redaction.secrets_in(text))) else found


def decoded_from(sheet: Sheet, spot: Spot, value: Value) -> Decoded | None:
    """Decodes only if the reader asks. A secret in the encoded text must stay masked."""
    if not sheet.view.decode or not isinstance(value, str) or not (inside := decoded(value)):
        return None
    return (
        None
        if spot.redaction.secrets_in(value) and not spot.redaction.secrets_in(inside.text)
        else inside
    )


def plain_string(redaction: Redaction, edit: Edit, value: str) -> Line | None:
    """Handles the commonest value: a short string with nothing to mask, parse or break."""
    if len(value) > LONG or "\n" in value or may_be_json(value):
        return None
    return None if redaction.secrets_in(value) else (Span(f'"{escaped(value)}"', edit.role),)


def show(sheet: Sheet, spot: Spot, edit: Edit, value: Value) -> None:
    if spot.place == sheet.view.revealed and spot.revealed is None:
        spot, value = spot.unredacted(), without_marks(value)
    if inside := decoded_from(sheet, spot, value):
        spot, value = spot.noting(f"decoded from {inside.encoding}"), inside.text
    if type(value) is str and (line := plain_string(spot.redaction, edit, value)):
        sheet.value(spot, edit, line)
        return
    if isinstance(value, str) and not spot.redaction.hides(value):
        found = document_in(spot, value) if may_be_json(value) else None
        if found is None:
            show_text(sheet, spot, edit, spot.redaction.with_stand_ins(value))
            return
        spot, value = replace(spot.noting(found.language), in_document=True), found.value
    line = labels.short(spot.redaction, edit, value)
    if line is None and spot.depth < DEEPEST and isinstance(value, (SequenceValue, MappingValue)):
        if sheet.heading(spot, edit, labels.summary(spot, value)):
            show_parts(sheet, replace(spot, forcing=None), edit, value)
    else:
        sheet.value(spot, edit, line or tuple(labels.written(spot.redaction, edit, value)))


def show_parts(sheet: Sheet, spot: Spot, edit: Edit, value: SequenceValue | MappingValue) -> None:
    if isinstance(value, SequenceValue):
        sheet.each(
            spot,
            range(len(value.items)),
            "element",
            lambda n: show(sheet, labels.element_spot(spot, value, n), edit, value.items[n]),
        )
        return
    keys = listed_keys(spot, value)
    unset = sorted(value.items.keys() - keys) if len(keys) < len(value.items) else []
    show_entries(sheet, spot, edit, value, keys, "attribute")
    # Where nothing can be unfolded, nulls are listed only in a nested object that has no more.
    wanted = unset and not (sheet.view.whole and (keys or spot.depth < 0))
    if wanted and (sheet.view.whole or sheet.fold(spot, "null", f"{len(unset):,} null")):
        show_entries(sheet, spot, edit, value, unset, "null")


def listed_keys(spot: Spot, value: MappingValue) -> list[str]:
    """An object's null attributes are left out at first."""
    if isinstance(value, ObjectValue) and not spot.in_document:
        return sorted([key for key, item in value.items.items() if not is_null(item)])
    return sorted(value.items)


def show_entries(
    sheet: Sheet, spot: Spot, edit: Edit, value: MappingValue, keys: list[str], noun: str
) -> None:
    width = labels.name_width(keys)

    def add(key: str) -> None:
        show(sheet, labels.entry_spot(spot, value, key, width), edit, value.items[key])

    sheet.each(spot, keys, noun, add)


def is_null(value: Value) -> bool:
    return type(value.value if type(value) is Marked else value) is Null
