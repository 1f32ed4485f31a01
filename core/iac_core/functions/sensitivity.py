"""Implements the returns functions that set, remove and inspect marks."""

from iac_core.functions.definitions import Family, Marks, anything
from iac_core.values.marks import mark, unmark
from iac_core.values.model import (
    EPHEMERAL,
    HAS_UNKNOWN,
    SENSITIVE,
    SetValue,
    Unknown,
    Value,
    flags_of,
    null,
    type_of,
)
from iac_core.values.rebuild import map_parts
from iac_core.values.sets import make_set
from iac_core.values.types import BOOL, DYNAMIC

family = Family()

_VALUE = anything("value", Marks.NONE)


@family.define("sensitive", _VALUE, nullable=True, returns=DYNAMIC)
def sensitive(value: Value) -> Value:
    return mark(value, SENSITIVE)


@family.define("nonsensitive", _VALUE, nullable=True, returns=DYNAMIC)
def nonsensitive(value: Value) -> Value:
    bare, marks = unmark(value)
    return mark(bare, marks & ~SENSITIVE)


@family.define("issensitive", _VALUE, returns=BOOL)
def issensitive(value: Value) -> Value:
    bare, marks = unmark(value)
    return Unknown(BOOL) if isinstance(bare, Unknown) else bool(marks & SENSITIVE)


@family.define("ephemeralasnull", _VALUE, nullable=True, returns=DYNAMIC)
def ephemeralasnull(value: Value) -> Value:
    if not flags_of(value) & (EPHEMERAL | HAS_UNKNOWN):
        return value
    bare, marks = unmark(value)
    if isinstance(bare, Unknown):
        # It may yet prove ephemeral, and so become null: no refinement holds.
        bare = Unknown(bare.type)
    elif marks & EPHEMERAL:
        bare = null(type_of(bare))
    elif isinstance(bare, SetValue):
        bare = make_set(bare.type.element, list(map(ephemeralasnull, bare.items)))
    else:
        bare = map_parts(bare, ephemeralasnull)
    return mark(bare, marks & ~EPHEMERAL)
