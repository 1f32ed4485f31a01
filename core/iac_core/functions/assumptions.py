"""Implements the `assume…` functions, which refine an unknown value and check a known one."""

from collections.abc import Callable

from msgspec.structs import replace

from iac_core.functions.definitions import Family, Marks, Parameter, anything, number, text
from iac_core.functions.refusals import ArgumentError, whole
from iac_core.functions.wrapper import converted
from iac_core.values.equality import equals
from iac_core.values.marks import unmark
from iac_core.values.model import Null, Unknown, Value, type_of
from iac_core.values.numbers import Number
from iac_core.values.refinements import UNREFINED, length_bounds, refine, safe_prefix
from iac_core.values.types import DYNAMIC, STRING, Type, list_of, map_of, set_of

family = Family()


def _subject(type: Type) -> Parameter:
    return replace(anything("value"), type=type)


def _broken(reason: str) -> ArgumentError:
    return ArgumentError(f"the assumption does not hold: {reason}", argument=0)


@family.define(
    "assumeequal",
    anything("actual_value", Marks.NONE),
    anything("expected_value", Marks.NONE),
    returns=DYNAMIC,
    nullable=True,
)
def assumeequal(actual: Value, expected: Value) -> Value:
    """Gives the expected value, so the result has none of the actual one's marks."""
    if unmark(equals(converted(actual, type_of(expected), 0), expected))[0] is False:
        raise _broken("the actual value is not the expected one")
    return expected


@family.define("assumenotnull", _subject(DYNAMIC), returns=DYNAMIC, nullable=True)
def assumenotnull(value: Value) -> Value:
    if isinstance(value, Null):
        raise _broken("the value is null")
    if isinstance(value, Unknown):
        return refine(value.type, replace(value.refinement or UNREFINED, not_null=True))
    return value


@family.define("assumestringprefix", _subject(STRING), text("prefix"), nullable=True)
def assumestringprefix(value: str | Null | Unknown, prefix: str) -> Value:
    prefix = safe_prefix(prefix)
    if isinstance(value, Null):
        return value
    if isinstance(value, Unknown):
        known = value.refinement or UNREFINED
        if prefix.startswith(known.prefix):
            return refine(STRING, replace(known, prefix=prefix))
        start = known.prefix
    else:
        start = value
    if not start.startswith(prefix):
        raise _broken("the string does not start with the prefix")
    return value


def _within(value: Value, fewest: int, most: int | None) -> Value:
    if isinstance(value, Null):
        raise _broken("the value is null, and has no length")
    lower, upper = length_bounds(value)
    lower = max(lower, fewest)
    upper = min((bound for bound in (upper, most) if bound is not None), default=None)
    if upper is not None and lower > upper:
        raise _broken("the length is out of bounds")
    if isinstance(value, Unknown):
        known = value.refinement or UNREFINED
        return refine(value.type, replace(known, min_length=lower, max_length=upper))
    return value


def _between(value: Value, fewest: Number, most: Number) -> Value:
    return _within(value, whole(fewest, 1), whole(most, 2))


def _at_least(value: Value, fewest: Number) -> Value:
    return _within(value, whole(fewest, 1), None)


def _at_most(value: Value, most: Number) -> Value:
    return _within(value, 0, whole(most, 1))


_FORMS: dict[str, tuple[Callable[..., Value], tuple[str, ...]]] = {
    "": (_between, ("min_length", "max_length")),
    "min": (_at_least, ("min_length",)),
    "max": (_at_most, ("max_length",)),
}
for _type in (list_of(DYNAMIC), set_of(DYNAMIC), map_of(DYNAMIC)):
    for _suffix, (_body, _bounds) in _FORMS.items():
        family.define(
            f"assume{_type.name}length{_suffix}",
            _subject(_type),
            *map(number, _bounds),
            returns=_type,
            nullable=True,
        )(_body)
