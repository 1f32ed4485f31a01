"""Implements the functions that combine sets."""

from collections.abc import Callable, Sequence
from itertools import chain, product
from math import prod

from iac_core.functions.definitions import SEQUENCE, Family, Marks, Parameter
from iac_core.functions.lists import has_unknown_length, list_holding
from iac_core.functions.refusals import ArgumentError, check_length
from iac_core.functions.wrapper import converted
from iac_core.values.model import (
    Refinement,
    SequenceValue,
    SetValue,
    TupleValue,
    Unknown,
    Value,
    is_wholly_known,
    type_of,
)
from iac_core.values.refinements import length_bounds
from iac_core.values.sets import make_set, spell
from iac_core.values.size import size_of
from iac_core.values.types import (
    DYNAMIC,
    STRING,
    CollectionType,
    SetType,
    TupleType,
    Type,
    list_of,
    set_of,
    tuple_of,
)
from iac_core.values.unify import unify

family = Family()

MAX_PRODUCT = 1_000_000

_SET = Parameter("set", set_of(DYNAMIC), allow_untyped=True)


def _common_type(*sets: SetValue | Unknown) -> SetType:
    elements = [
        each.type.element
        for each in sets
        if isinstance(each.type, SetType)
        and (isinstance(each, Unknown) or each.items or each.type.element is not DYNAMIC)
    ]
    common = unify(elements) if elements else DYNAMIC
    if common is None:
        raise ArgumentError("the elements of the sets have no type in common")
    return set_of(common)


def _alike(sets: Sequence[SetValue]) -> tuple[SetType, list[Value]]:
    type = _common_type(*sets)
    return type, [converted(each, type, position) for position, each in enumerate(sets)]


def _members(value: Value) -> Sequence[Value]:
    return value.items if isinstance(value, SequenceValue) else ()


@family.define("setunion", _SET, variadic=_SET, returns=_common_type)
def setunion(*sets: SetValue) -> Value:
    type, alike = _alike(sets)
    if any(isinstance(each, Unknown) for each in alike):
        return Unknown(type)
    return make_set(type.element, list(chain.from_iterable(map(_members, alike))))


def _filtered(sets: Sequence[SetValue], combine: Callable[..., set[tuple[Value, str]]]) -> Value:
    type, alike = _alike(sets)
    if not all(map(is_wholly_known, alike)):
        return Unknown(type)
    # The spelling tells 0 from -0, which are equal but are two members.
    first, *others = (
        [(member, "" if type.element is STRING else spell(member)) for member in _members(each)]
        for each in alike
    )
    kept = combine(set(first), *others)
    return SetValue(type, [entry[0] for entry in first if entry in kept])


@family.define("setintersection", _SET, variadic=_SET, returns=_common_type)
def setintersection(*sets: SetValue) -> Value:
    return _filtered(sets, set.intersection)


@family.define("setsubtract", _SET, _SET, returns=_common_type)
def setsubtract(*sets: SetValue) -> Value:
    return _filtered(sets, set.difference)


@family.define(
    "setproduct",
    variadic=Parameter("sets", allow_unknown=True, marks=Marks.OUTER, kinds=SEQUENCE),
    returns=DYNAMIC,
)
def setproduct(*factors: Value) -> Value:
    if len(factors) < 2:
        raise ArgumentError("at least two sets or lists are needed")
    elements = tuple(map(_element_type, factors, range(len(factors))))
    row = tuple_of(elements)
    ordered = not any(isinstance(type_of(factor), SetType) for factor in factors)
    if any(map(has_unknown_length, factors)):
        return Unknown(list_of(row) if ordered else set_of(row), _length_bounds(factors))
    count = prod(len(_members(factor)) for factor in factors)
    if count > MAX_PRODUCT:
        raise ArgumentError(f"the result would pass the limit of {MAX_PRODUCT:,} combinations")
    check_length(sum(count * size_of(each) // len(_members(each)) for each in factors if count))
    columns = [
        [converted(member, element, None) for member in _members(factor)]
        for factor, element in zip(factors, elements, strict=True)
    ]
    exact = None if row.has_dynamic else row
    rows: list[Value] = [TupleValue(members, exact) for members in product(*columns)]
    result = list_holding(list_of(row), rows)
    return result if ordered else make_set(result.type.element, result.items)


def _element_type(factor: Value, position: int) -> Type:
    type = type_of(factor)
    if isinstance(type, CollectionType):
        return type.element
    common = unify(type.elements) if isinstance(type, TupleType) and type.elements else DYNAMIC
    if common is None:
        raise ArgumentError("the elements have no type in common", argument=position)
    return common


def _length_bounds(factors: Sequence[Value]) -> Refinement | None:
    """Bounds a product's length as OpenTofu does: only if small, and as 1 if it may have a row."""
    longest = 1
    for factor in factors:
        _, length = length_bounds(factor)
        if length is None or (isinstance(factor, SetValue) and has_unknown_length(factor)):
            return None
        if length > 1024 or (longest := longest * length) > 2048:
            return None
    return Refinement(min_length=min(longest, 1), max_length=longest)
