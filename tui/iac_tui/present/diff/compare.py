"""A value that changes becomes rows. Values that differ in any way never give only `SAME` rows."""

from msgspec.structs import replace

from iac_core.values.describe import type_name
from iac_core.values.literal import literal_text
from iac_core.values.model import (
    ListValue,
    MappingValue,
    MapValue,
    Marked,
    Null,
    ObjectValue,
    SequenceValue,
    SetValue,
    TupleValue,
    Unknown,
    Value,
    same,
    type_of,
)
from iac_core.values.numbers import Real
from iac_core.values.rebuild import without_marks
from iac_tui.present.diff import labels
from iac_tui.present.diff.elements import NAMING_KEYS, Match, fingerprint, match
from iac_tui.present.diff.listing import (
    DEEPEST,
    decoded_from,
    document_in,
    is_null,
    show,
    show_entries,
    show_parts,
)
from iac_tui.present.diff.rows import DiffRow, Edit, Sheet, Spot
from iac_tui.present.diff.text import compare_text
from iac_tui.present.diff.words import only_whitespace_differs
from iac_tui.present.text.lines import Line, Role, Span

Entries = MapValue | ObjectValue
Elements = ListValue | SetValue | TupleValue


def compare(sheet: Sheet, spot: Spot, before: Value, after: Value) -> None:
    if spot.place == sheet.view.revealed and spot.revealed is None:
        spot, before, after = spot.unredacted(), without_marks(before), without_marks(after)
    if same(before, after):
        _unchanged(sheet, spot, after)
        return
    old, new = decoded_from(sheet, spot, before), decoded_from(sheet, spot, after)
    if old and new and old.text != new.text:
        encodings = " → ".join(dict.fromkeys((old.encoding, new.encoding)))
        spot, before, after = spot.noting(f"decoded from {encodings}"), old.text, new.text
    elif old and new:
        spot = spot.noting("encoding only", Role.WARNING)
    hidden = spot.redaction.hides(before), spot.redaction.hides(after)
    if isinstance(before, Marked) or isinstance(after, Marked) or all(hidden):
        _secrets(sheet, spot, before, after)
    elif any(hidden) or spot.depth >= DEEPEST:
        _replaced(sheet, spot, before, after)
    elif isinstance(before, str) and isinstance(after, str):
        _strings(sheet, spot, before, after)
    elif isinstance(before, MappingValue) and isinstance(after, MappingValue):
        _mappings(sheet, spot, before, after)
    elif isinstance(before, SequenceValue) and isinstance(after, SequenceValue):
        _sequences(sheet, spot, before, after)
    else:
        _replaced(sheet, spot, before, after)


def _unchanged(sheet: Sheet, spot: Spot, value: Value) -> None:
    show(sheet, spot.noting("unchanged") if spot.forcing else spot, Edit.SAME, value)


def _secrets(sheet: Sheet, spot: Spot, before: Value, after: Value) -> None:
    """A value that is sensitive on one side is masked on both."""
    if isinstance(before, Marked) != isinstance(after, Marked):
        becomes = "becomes sensitive" if isinstance(after, Marked) else "no longer sensitive"
        spot = spot.noting(becomes, Role.STATE)
    old, new = without_marks(before), without_marks(after)
    if same(old, new):
        spot = spot if spot.notes else spot.noting("sensitivity changes inside", Role.STATE)
        sheet.value(spot, Edit.MARKED, _secret(after, Edit.SAME))
    elif isinstance(old, (Null, Unknown)) or isinstance(new, (Null, Unknown)):
        sides = _secret(before, Edit.REMOVED), _secret(after, Edit.ADDED)
        sheet.rows.append(DiffRow(spot, Edit.CHANGED, *sides))
    else:
        sheet.rows.append(
            DiffRow(spot, Edit.CHANGED, text=(Span("(sensitive, changed)", Role.SECRET),))
        )


def _secret(value: Value, edit: Edit) -> Line:
    if is_null(value):
        return (Span("null", edit.role),)
    return (labels.UNKNOWN if isinstance(value, Unknown) else labels.masked(value),)


def _replaced(sheet: Sheet, spot: Spot, before: Value, after: Value) -> None:
    """One value takes the place of another, with which it has no parts to compare."""
    if _content(before) == _content(after):
        spot = _noting_types(spot, before, after, "type only")
    old = labels.short(spot.redaction, Edit.REMOVED, before)
    new = labels.short(spot.redaction, Edit.ADDED, after)
    if old and new:
        sheet.rows.append(DiffRow(spot, Edit.CHANGED, old, new))
    elif isinstance(before, Null):
        show(sheet, spot.noting("was null"), Edit.ADDED, after)
    elif isinstance(after, Null):
        show(sheet, spot.noting("becomes null"), Edit.REMOVED, before)
    elif (
        isinstance(after, Unknown)
        and isinstance(before, (MappingValue, SequenceValue))
        and spot.depth < DEEPEST
    ):
        if sheet.heading(spot, Edit.CHANGED, (Span("→ ", Role.MUTED), labels.UNKNOWN)):
            show_parts(sheet, replace(spot, forcing=None), Edit.REMOVED, before)
    elif sheet.heading(spot, Edit.CHANGED):
        show(sheet, spot.inside(("old",)), Edit.REMOVED, before)
        show(sheet, spot.inside(("new",)), Edit.ADDED, after)


def _content(value: Value) -> object:
    return literal_text(value) if isinstance(value, (int, Real)) else fingerprint(value)


def _noting_types(spot: Spot, before: Value, after: Value, note: str) -> Spot:
    old, new = type_of(before), type_of(after)
    if old is new:
        return spot
    name = repr if type_name(old) == type_name(new) else type_name
    return spot.noting(spot.redaction.mask(f"{note}: {name(old)} → {name(new)}"), Role.WARNING)


def _strings(sheet: Sheet, spot: Spot, before: str, after: str) -> None:
    old = document_in(spot, before)
    new = old and document_in(spot, after)
    if old and new and (old.language, old.comments) == (new.language, new.comments):
        if not same(old.value, new.value):
            inside = replace(spot.noting(new.language), in_document=True)
            compare(sheet, inside, old.value, new.value)
            return
        if not only_whitespace_differs(before, after):
            reordered = sorted("".join(before.split())) == sorted("".join(after.split()))
            what = "order of keys" if reordered else "formatting"
            spot = spot.noting(f"the same {new.language}: {what} only", Role.WARNING)
    compare_text(
        sheet, spot, spot.redaction.with_stand_ins(before), spot.redaction.with_stand_ins(after)
    )


def _heading(sheet: Sheet, spot: Spot, after: MappingValue | SequenceValue, forces: bool) -> bool:
    """What forces a replacement further in is said there."""
    spot = spot if forces else replace(spot, forcing=None)
    return sheet.heading(spot, Edit.CHANGED, labels.summary(spot, after))


def _mappings(sheet: Sheet, spot: Spot, before: Entries, after: Entries) -> None:
    if not before.items and not after.items:
        _replaced(sheet, spot, before, after)
        return
    if type(before) is not type(after):
        only = fingerprint(before) == fingerprint(after)
        spot = _noting_types(spot, before, after, "type only" if only else "type")
    elsewhere = (spot.forcing or {}).keys() - before.items.keys() - after.items.keys()
    if _heading(sheet, spot, after, bool(elsewhere or (spot.forcing and spot.in_document))):
        compare_entries(sheet, spot, before, after)


def compare_entries(sheet: Sheet, spot: Spot, before: MappingValue, after: MappingValue) -> None:
    old, new = before.items, after.items
    shown, folded = [], []
    for key in sorted(old.keys() | new.keys()):
        unchanged = key in old and key in new and same(old[key], new[key])
        if not unchanged or (spot.forcing and key in spot.forcing) or _names(key, new[key]):
            shown.append(key)
        else:
            folded.append(key)
    width = labels.name_width(shown)

    def add(key: str) -> None:
        inside = labels.entry_spot(spot, after, key, width)
        if key in old and key in new:
            compare(sheet, inside, old[key], new[key])
        elif key in old:
            show(sheet, inside, Edit.REMOVED, old[key])
        else:
            show(sheet, inside, Edit.ADDED, new[key])

    sheet.each(spot, shown, "change", add)
    if folded and sheet.fold(spot, "unchanged", f"{len(folded):,} unchanged"):
        show_entries(sheet, spot, Edit.SAME, after, folded, "attribute")


def _names(key: str, value: Value) -> bool:
    return key in NAMING_KEYS and isinstance(value, str) and 0 < len(value) < 200


def _sequences(sheet: Sheet, spot: Spot, before: Elements, after: Elements) -> None:
    old, new = before.items, after.items
    if not old and not new:
        _replaced(sheet, spot, before, after)
        return
    ordered = not (isinstance(before, SetValue) and isinstance(after, SetValue))
    forcing = spot.forcing if spot.forcing and ordered and not spot.in_document else {}
    shown, folded, edited = [], [], False
    for pair in match(old, new, ordered=ordered):
        unchanged = (
            pair.old is not None and pair.new is not None and same(old[pair.old], new[pair.new])
        )
        edited = edited or not unchanged
        if not unchanged or pair.moved or (pair.old == pair.new and pair.new in forcing):
            shown.append(pair)
        elif pair.new is not None:
            folded.append(pair.new)
    if type(before) is not type(after):
        only = not edited or fingerprint(before) == fingerprint(after)
        spot = _noting_types(spot, before, after, "type only" if only else "type")
    elif not edited:
        spot = spot.noting("order only", Role.WARNING)
    reached = {pair.old if pair.new is None else pair.new for pair in shown} if forcing else set()
    if not _heading(sheet, spot, after, bool((spot.forcing or {}).keys() - reached)):
        return
    sheet.each(spot, shown, "change", lambda pair: _element(sheet, spot, before, after, pair))
    if folded and sheet.fold(spot, "unchanged", f"{len(folded):,} unchanged"):
        sheet.each(
            spot,
            folded,
            "element",
            lambda n: show(sheet, labels.element_spot(spot, after, n), Edit.SAME, new[n]),
        )


def _element(
    sheet: Sheet, spot: Spot, before: SequenceValue, after: SequenceValue, pair: Match
) -> None:
    if pair.new is not None:
        inside, new = labels.element_spot(spot, after, pair.new), after.items[pair.new]
        if pair.old is None:
            show(sheet, inside, Edit.ADDED, new)
            return
        if pair.old != pair.new and not isinstance(before, SetValue):
            inside = inside.noting(f"was [{pair.old}]")
        if pair.moved and same(before.items[pair.old], new):
            show(sheet, inside, Edit.MOVED, new)
        else:
            compare(sheet, inside, before.items[pair.old], new)
    elif pair.old is not None:
        inside = labels.element_spot(spot, before, pair.old, old=True)
        show(sheet, inside, Edit.REMOVED, before.items[pair.old])
