"""Defines paths to the parts of a value."""

from collections.abc import Iterator
from typing import TypeAlias

from msgspec import Struct

from iac_core.values.model import (
    HAS_UNKNOWN,
    ListValue,
    MappingValue,
    MapValue,
    Marked,
    ObjectValue,
    SetValue,
    TupleValue,
    Unknown,
    Value,
    flags_of,
    null,
)
from iac_core.values.numbers import Real, is_infinite, number_text
from iac_core.values.rebuild import map_parts
from iac_core.values.sets import make_set
from iac_core.values.text import is_identifier, quoted
from iac_core.values.types import NUMBER


class Index(Struct, frozen=True):
    """Represents a position in a list or tuple, a key of a map, or a member of a set."""

    key: Value


Step: TypeAlias = str | Index
Path: TypeAlias = tuple[Step, ...]
"""A plain string names an attribute of an object."""


def path_text(path: Path) -> str:
    """Writes a path such as `a.b[0]["k"]`. A set's compound member shows as `[...]`."""
    return "".join(map(_step_text, path)).removeprefix(".")


def _step_text(step: Step) -> str:
    key = step_key(step)
    if isinstance(step, str) and is_identifier(step):
        return f".{step}"
    if isinstance(key, str):
        return f"[{quoted(key)}]"
    if isinstance(key, (int, Real)) and not isinstance(key, bool):
        return f"[{number_text(key)}]"
    return "[...]"


def step_key(step: Step) -> Value:
    return step if isinstance(step, str) else step.key


def parts(value: Value) -> Iterator[tuple[Step, Value]]:
    """Yields an unmarked value's elements in the language's order, each with its step."""
    if isinstance(value, ObjectValue):
        yield from sorted(value.items.items())
    elif isinstance(value, MapValue):
        yield from ((Index(key), item) for key, item in sorted(value.items.items()))
    elif isinstance(value, SetValue):
        yield from ((Index(item), item) for item in value.items)
    elif isinstance(value, (ListValue, TupleValue)):
        yield from ((Index(position), item) for position, item in enumerate(value.items))


def at_step(value: Value, step: Step) -> Value | None:
    """Returns one element of an unmarked value. A name and a string key are interchangeable."""
    key = step_key(step)
    if isinstance(value, MappingValue):
        return value.items.get(key) if isinstance(key, str) else None
    if isinstance(value, SetValue):
        return key if isinstance(step, Index) and key in value.items else None
    if isinstance(value, (ListValue, TupleValue)) and type(key) is int:
        return value.items[key] if 0 <= key < len(value.items) else None
    return None


def at_path(value: Value, path: Path) -> Value | None:
    """Returns the part at a path, with its holders' marks. A null or an unknown has no parts."""
    marks = 0
    for step in path:
        if isinstance(value, Marked):
            marks |= value.marks
            value = value.value
        part = at_step(value, step)
        if part is None:
            return None
        value = part
    if isinstance(value, Marked):
        return Marked(value.value, marks | value.marks)
    return Marked(value, marks) if marks else value


def unknown_paths(value: Value) -> list[Path]:
    if isinstance(value, Marked):
        value = value.value
    if isinstance(value, Unknown):
        return [()]
    if not flags_of(value) & HAS_UNKNOWN:
        return []
    return [
        (step, *rest)
        for step, part in parts(value)
        if flags_of(part) & HAS_UNKNOWN
        for rest in unknown_paths(part)
    ]


def unknown_as_null(value: Value) -> Value:
    if not flags_of(value) & HAS_UNKNOWN:
        return value
    if isinstance(value, Unknown):
        return null(value.type)
    if isinstance(value, Marked):
        return Marked(unknown_as_null(value.value), value.marks)
    if isinstance(value, SetValue):
        return make_set(value.type.element, map(unknown_as_null, value.items))
    return map_parts(value, unknown_as_null)


def infinite_as_null(value: Value) -> Value:
    """Replaces each infinity in an unmarked value with null."""
    if isinstance(value, Real) and is_infinite(value):
        return null(NUMBER)
    if isinstance(value, SetValue):
        return make_set(value.type.element, map(infinite_as_null, value.items))
    return map_parts(value, infinite_as_null)
