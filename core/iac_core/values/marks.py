"""Puts the sensitive and ephemeral marks on values, and takes them off."""

from collections.abc import Iterable

from iac_core.values.model import (
    MARKS,
    SENSITIVE,
    ListValue,
    MapValue,
    Marked,
    ObjectValue,
    SetValue,
    TupleValue,
    Value,
    flags_of,
)
from iac_core.values.paths import Path, at_step, parts, step_key
from iac_core.values.rebuild import with_entries, with_items, without_marks


def mark(value: Value, marks: int) -> Value:
    if not marks:
        return value
    if isinstance(value, Marked):
        return Marked(value.value, value.marks | marks)
    return Marked(value, marks)


def unmark(value: Value) -> tuple[Value, int]:
    """Takes off the outermost marks only."""
    return (value.value, value.marks) if isinstance(value, Marked) else (value, 0)


def unmark_deep(value: Value) -> tuple[Value, int]:
    marks = flags_of(value) & MARKS
    return (without_marks(value), marks) if marks else (value, 0)


def marked_paths(value: Value, mark: int = SENSITIVE) -> list[Path]:
    """Lists every path that bears the mark, nested ones too, outermost first."""
    if not flags_of(value) & mark:
        return []
    value, marks = unmark(value)
    paths: list[Path] = [()] if marks & mark else []
    for step, part in parts(value):
        if flags_of(part) & mark:
            paths += [(step, *rest) for rest in marked_paths(part, mark)]
    return paths


def mark_paths(value: Value, paths: Iterable[Path]) -> Value:
    """Marks paths as sensitive. One that leads nowhere is skipped; one into a set marks the set."""
    paths = list(paths)
    return _mark_from(value, paths, 0) if paths else value


def _mark_from(value: Value, paths: list[Path], depth: int) -> Value:
    value, marks = unmark(value)
    below: dict[Value, list[Path]] = {}
    for path in paths:
        if len(path) == depth or (isinstance(value, SetValue) and value.items):
            marks |= SENSITIVE
        elif at_step(value, path[depth]) is not None:
            below.setdefault(step_key(path[depth]), []).append(path)

    def marked(key: Value, item: Value) -> Value:
        return _mark_from(item, below[key], depth + 1) if key in below else item

    if below and isinstance(value, (MapValue, ObjectValue)):
        changed = {key: marked(key, value.items[key]) for key in below if isinstance(key, str)}
        value = with_entries(value, value.items | changed)
    elif below and isinstance(value, (ListValue, TupleValue)):
        value = with_items(value, [marked(*entry) for entry in enumerate(value.items)])
    return mark(value, marks)
