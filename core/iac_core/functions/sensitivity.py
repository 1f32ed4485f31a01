"""Functions that set, remove and inspect marks."""

from iac_core.functions.definitions import Family, Marks, anything
from iac_core.values.marks import mark, unmark
from iac_core.values.model import (
    EPHEMERAL,
    HAS_UNKNOWN,
    SENSITIVE,
    ListValue,
    MapValue,
    ObjectValue,
    SetValue,
    TupleValue,
    Unknown,
    Value,
    flags_of,
    null,
    type_of,
)
from iac_core.values.sets import make_set
from iac_core.values.types import BOOL

family = Family()

_VALUE = anything("value", Marks.NONE)


@family.define("sensitive", _VALUE, nullable=True)
def sensitive(value: Value) -> Value:
    return mark(value, SENSITIVE)


@family.define("nonsensitive", _VALUE, nullable=True)
def nonsensitive(value: Value) -> Value:
    bare, marks = unmark(value)
    return mark(bare, marks & ~SENSITIVE)


@family.define("issensitive", _VALUE)
def issensitive(value: Value) -> Value:
    bare, marks = unmark(value)
    return Unknown(BOOL) if isinstance(bare, Unknown) else bool(marks & SENSITIVE)


@family.define("ephemeralasnull", _VALUE, nullable=True)
def ephemeralasnull(value: Value) -> Value:
    if not flags_of(value) & (EPHEMERAL | HAS_UNKNOWN):
        return value
    bare, marks = unmark(value)
    if isinstance(bare, Unknown):
        # It may yet prove ephemeral, and so become null: no refinement holds.
        bare = Unknown(bare.type)
    elif marks & EPHEMERAL:
        bare = null(type_of(bare))
    elif isinstance(bare, ListValue):
        bare = ListValue(bare.type, list(map(ephemeralasnull, bare.items)))
    elif isinstance(bare, SetValue):
        bare = make_set(bare.type.element, list(map(ephemeralasnull, bare.items)))
    elif isinstance(bare, TupleValue):
        bare = TupleValue(list(map(ephemeralasnull, bare.items)))
    elif isinstance(bare, MapValue | ObjectValue):
        items = {key: ephemeralasnull(item) for key, item in bare.items.items()}
        bare = MapValue(bare.type, items) if isinstance(bare, MapValue) else ObjectValue(items)
    return mark(bare, marks & ~EPHEMERAL)
