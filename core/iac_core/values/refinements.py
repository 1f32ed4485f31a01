"""Works out what can be said of a value that is not known yet."""

import re
from functools import cache

from iac_core.values.marks import mark
from iac_core.values.model import (
    HAS_UNKNOWN,
    UNKNOWN,
    ListValue,
    MappingValue,
    MapValue,
    Marked,
    Null,
    Refinement,
    SequenceValue,
    SetValue,
    Unknown,
    Value,
    type_of,
)
from iac_core.values.numbers import Number, Real, compare
from iac_core.values.text import graphemes, normalise
from iac_core.values.types import (
    DYNAMIC,
    NUMBER,
    ListType,
    MapType,
    ObjectType,
    SetType,
    TupleType,
    Type,
)
from iac_core.values.unify import conforms

UNREFINED = Refinement()
_MOST_ELEMENTS = (1 << 63) - 1
_NEVER_COMBINES = frozenset("-_:;/\\,.(){}[]|?!~ \t@#$%^&*+\"'")


def refine(type: Type, refinement: Refinement | None) -> Value:
    """Returns an unknown of that type, or a known value if the refinement leaves only one shape."""
    if type is DYNAMIC:
        return UNKNOWN
    if refinement is None or refinement == UNREFINED:
        return Unknown(type)
    if refinement.not_null:
        lower, length = refinement.lower, refinement.min_length
        if lower is not None and lower[1] and lower == refinement.upper:
            return lower[0]
        if length == refinement.max_length:
            if isinstance(type, ListType):
                return ListValue(type, [Unknown(type.element)] * length)
            if isinstance(type, SetType) and length <= 1:
                return SetValue(type, [Unknown(type.element)] * length)
            if isinstance(type, MapType) and not length:
                return MapValue(type, {})
    return Unknown(type, refinement)


@cache
def not_null(type: Type) -> Unknown:
    """Returns an unknown that will not be null. One with no type can make no such promise."""
    return UNKNOWN if type is DYNAMIC else Unknown(type, Refinement(not_null=True))


def safe_prefix(text: str) -> str:
    """Returns as much of the text as stays the same, whatever is appended and then normalised."""
    text = normalise(text)
    last = graphemes(text)[-1] if text else ""
    # Unless an accent could join the last character, OpenTofu stops at the first line break.
    inert = last.isascii() and not (last.isalpha() or last in ("<", "=", ">"))
    if inert and (line_break := re.search(r"\r(?!\n)|(?<!\r)\n", text)):
        return text[: line_break.start()]
    return text if last in _NEVER_COMBINES else text.removesuffix(last)


def length_bounds(value: Value) -> tuple[int, int | None]:
    """Returns the fewest and the most elements that an unmarked value can turn out to have."""
    if isinstance(value, (SequenceValue, MappingValue)):
        count = len(value.items)
        may_merge = isinstance(value, SetValue) and value.flags & HAS_UNKNOWN
        return (1 if may_merge else count, count)
    type = type_of(value)
    if isinstance(type, TupleType):
        return (len(type.elements), len(type.elements))
    if isinstance(type, ObjectType):
        return (len(type.attributes), len(type.attributes))
    if isinstance(value, Unknown) and value.refinement:
        return (value.refinement.min_length, value.refinement.max_length)
    return (0, None)


def length_of(value: Value) -> Value:
    """Returns the number of elements, as far as it is known, with the value's outermost marks."""
    if isinstance(value, Marked):
        return mark(length_of(value.value), value.marks)
    fewest, most = length_bounds(value)
    if fewest == most:
        return fewest
    upper = (_MOST_ELEMENTS if most is None else most, True)
    return Unknown(NUMBER, Refinement(not_null=True, lower=(fewest, True), upper=upper))


def may_become(unknown: Unknown, value: Value) -> bool:
    """Tells whether the unknown's type and refinement leave room for this unmarked value."""
    refinement = unknown.refinement or UNREFINED
    if isinstance(value, Null):
        return not refinement.not_null
    if not conforms(type_of(value), unknown.type):
        return False
    if isinstance(value, str):
        return value.startswith(refinement.prefix)
    if isinstance(value, (int, Real)):
        return _within(value, refinement.lower, 1) and _within(value, refinement.upper, -1)
    fewest, most = length_bounds(value)
    too_short = most is not None and most < refinement.min_length
    return not too_short and (refinement.max_length is None or fewest <= refinement.max_length)


def _within(number: Number, bound: tuple[Number, bool] | None, side: int) -> bool:
    if bound is None:
        return True
    return bound[1] if number == bound[0] else compare(number, bound[0]) == side
