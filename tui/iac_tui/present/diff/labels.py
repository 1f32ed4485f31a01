"""This module writes short values on one line, and names the parts of a collection."""

from collections.abc import Collection, Iterator

from iac_core.values.literal import literal_text
from iac_core.values.marks import unmark
from iac_core.values.model import (
    EPHEMERAL,
    MappingValue,
    MapValue,
    Marked,
    SequenceValue,
    SetValue,
    Unknown,
    Value,
)
from iac_core.values.paths import Index
from iac_core.values.text import is_identifier
from iac_tui.present.diff.elements import NAMING_KEYS
from iac_tui.present.diff.redaction import MASKED, Redaction
from iac_tui.present.diff.rows import Edit, Spot
from iac_tui.present.diff.text import INLINE, is_multiline
from iac_tui.present.diff.words import spans
from iac_tui.present.text.lines import Line, Role, Span, cells, plain

UNKNOWN = Span("(known after apply)", Role.UNKNOWN)
WIDEST_NAME = 32
"""A longer name does not push the values of its siblings to the right."""
_NOUNS: dict[object, str] = {("old",): "old value", ("new",): "new value"}


def masked(value: Value) -> Span:
    value, marks = unmark(value)
    if marks & EPHEMERAL:
        return Span("(ephemeral value)", Role.SECRET)
    return (
        Span("(sensitive, known after apply)", Role.SECRET)
        if isinstance(value, Unknown)
        else MASKED
    )


def written(redaction: Redaction, edit: Edit, value: Value) -> Iterator[Span]:
    """Writes the whole value on one line, however long."""
    if redaction.hides(value):
        yield masked(value)
    elif isinstance(value, str):
        yield from spans([(redaction.with_stand_ins(value), False)], edit, quoted=True)
    elif isinstance(value, Unknown):
        yield UNKNOWN
    elif isinstance(value, SequenceValue) and value.items:
        for position, item in enumerate(value.items):
            yield Span(", " if position else "[", edit.role)
            yield from written(redaction, edit, item)
        yield Span("]", edit.role)
    elif isinstance(value, MappingValue) and value.items:
        for position, key in enumerate(sorted(value.items)):
            yield Span(f"{', ' if position else '{ '}{plain(name(redaction, key))} = ", edit.role)
            yield from written(redaction, edit, value.items[key])
        yield Span(" }", edit.role)
    else:
        yield Span(literal_text(value.value if isinstance(value, Marked) else value), edit.role)


def short(redaction: Redaction, edit: Edit, value: Value) -> Line | None:
    """Writes the value on one line, if it fits beside a name."""
    if redaction.hides(value):
        return (masked(value),)
    if isinstance(value, str) and (len(value) > INLINE or is_multiline(value)):
        return None
    if not isinstance(value, (SequenceValue, MappingValue)):
        return tuple(written(redaction, edit, value))
    line, length = [], 0
    for span in written(redaction, edit, value):
        line.append(span)
        length += len(span.text)
        # Each secret gets a row of its own, so that it can be revealed alone.
        if length > INLINE or span.role is Role.SECRET:
            return None
    return tuple(line)


def name(redaction: Redaction, key: str) -> Line:
    redacted = redaction.with_stand_ins(key)
    if is_identifier(redacted):
        return (Span(redacted),)
    return spans([(redacted, False)], Edit.SAME, quoted=True)


def name_width(keys: Collection[str]) -> int:
    widths = (cells(key) + (0 if is_identifier(key) else 2) for key in keys)
    return max((width for width in widths if width <= WIDEST_NAME), default=0)


def entry_spot(spot: Spot, holder: MappingValue, key: str, width: int) -> Spot:
    """An object's own attributes are named by its provider, so their names are never secret."""
    label = (Span(key),) if spot.depth < 0 and is_identifier(key) else name(spot.redaction, key)
    step = Index(key) if isinstance(holder, MapValue) else key
    return spot.inside(key, step, label, max(0, width - cells(plain(label))))


def element_spot(spot: Spot, holder: SequenceValue, position: int, *, old: bool = False) -> Spot:
    key = ("old", position) if old else position
    if isinstance(holder, SetValue):
        return spot.inside(key)
    return spot.inside(key, Index(position), (Span(f"[{position}]"),))


def summary(spot: Spot, value: SequenceValue | MappingValue) -> Line:
    """Names a collection that has no name of its own. It has no ellipsis, which marks a fold."""
    if spot.label:
        return ()
    noun = _NOUNS.get(spot.place[-1], "element") if spot.place else "value"
    for key in NAMING_KEYS:
        item = value.items.get(key) if isinstance(value, MappingValue) else None
        if isinstance(item, str) and item and (line := short(spot.redaction, Edit.SAME, item)):
            return (Span(f"{noun} with {key} {plain(line)}", Role.MUTED),)
    return (Span(noun, Role.MUTED),)
