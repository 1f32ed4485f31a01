"""Implements the language's `==`, whose answer may not be known yet."""

from collections.abc import Iterable

from iac_core.values.marks import mark, unmark_deep
from iac_core.values.model import (
    Collection,
    MappingValue,
    Null,
    SequenceValue,
    SetValue,
    Unknown,
    Value,
    is_wholly_known,
    same,
    type_of,
)
from iac_core.values.refinements import may_become, not_null
from iac_core.values.sets import spell
from iac_core.values.types import BOOL, STRING
from iac_core.values.unify import conforms


def equals(a: Value, b: Value) -> Value:
    """Values of different types are unequal, but all nulls are equal. Bears the marks of both."""
    if type(a) is type(b) and isinstance(a, (str, int)):
        return a == b
    a, a_marks = unmark_deep(a)
    b, b_marks = unmark_deep(b)
    answer = known_equal(a, b)
    return mark(not_null(BOOL) if answer is None else answer, a_marks | b_marks)


def known_equal(a: Value, b: Value) -> bool | None:
    """Tells whether two unmarked values are equal, or returns None if that is not known yet."""
    if isinstance(a, Unknown):
        return None if isinstance(b, Unknown) or may_become(a, b) else False
    if isinstance(b, Unknown):
        return known_equal(b, a)
    if isinstance(a, Null) or isinstance(b, Null):
        return isinstance(a, Null) and isinstance(b, Null)
    if not isinstance(a, Collection):
        return same(a, b)
    if type(a) is not type(b):
        return False
    a_type, b_type = type_of(a), type_of(b)
    if _awaits_type(a) or _awaits_type(b):
        return None if conforms(a_type, b_type) or conforms(b_type, a_type) else False
    if a_type is not b_type:
        return False
    if is_wholly_known(a) and is_wholly_known(b) and a == b:
        # Equal members are spelled alike, but for 0 and -0, which a set tells apart.
        return not isinstance(a, SetValue) or a.type.element is STRING or spell(a) == spell(b)
    return _equal_parts(a, b)


def _equal_parts(a: Value, b: Value) -> bool | None:
    if isinstance(a, SetValue) and isinstance(b, SetValue):
        if is_wholly_known(a) and is_wholly_known(b):
            return set(a.items) == set(b.items)
        return None
    if isinstance(a, MappingValue) and isinstance(b, MappingValue):
        if a.items.keys() != b.items.keys():
            return False
        return _all_equal((item, b.items[key]) for key, item in sorted(a.items.items()))
    if isinstance(a, SequenceValue) and isinstance(b, SequenceValue):
        return len(a.items) == len(b.items) and _all_equal(zip(a.items, b.items, strict=True))
    return False


def _all_equal(pairs: Iterable[tuple[Value, Value]]) -> bool | None:
    """The first pair that is not known to be equal decides."""
    for a, b in pairs:
        answer = known_equal(a, b)
        if not answer:
            return answer
    return True


def _awaits_type(value: Value) -> bool:
    if isinstance(value, Unknown):
        return value.type.has_dynamic
    return (
        isinstance(value, Collection)
        and not is_wholly_known(value)
        and any(map(_awaits_type, value.elements()))
    )
