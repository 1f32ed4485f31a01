"""Checks that a later value keeps what a plan promised: all that was known stays as it was."""

from collections.abc import Callable, Iterator
from itertools import chain

from iac_core.lifecycle.matching import MemberIndex, Problem
from iac_core.schema.model import BlockSchema, Nested
from iac_core.schema.objects import SINGULAR
from iac_core.values.describe import a_type_name
from iac_core.values.model import (
    Collection,
    MappingValue,
    MapValue,
    Null,
    ObjectValue,
    SequenceValue,
    SetValue,
    Unknown,
    Value,
    same,
    type_of,
)
from iac_core.values.paths import Path, parts
from iac_core.values.refinements import may_become
from iac_core.values.types import DYNAMIC
from iac_core.values.unify import conforms


def result_problems(block: BlockSchema, planned: Value, actual: Value) -> list[Problem]:
    """Lists how `actual`, the result of an apply or of the plan just before it, breaks the plan."""
    return sorted(_object(block, planned, actual, ()), key=lambda found: found[0][:1])


def _object(block: BlockSchema, planned: Value, actual: Value, path: Path) -> Iterator[Problem]:
    if not isinstance(planned, ObjectValue) or not isinstance(actual, ObjectValue):
        if problem := value_problem(planned, actual):
            yield path, problem[1]
        return
    for name, promised in planned.items.items():
        value = actual.items[name]
        if value is promised or same(value, promised):
            continue
        attribute = block.attributes.get(name)
        if attribute is None:
            yield from _blocks(block.blocks[name], promised, value, (*path, name))
        elif problem := value_problem(promised, value):
            # Where the schema does not name the parts, their names may be secrets.
            inside = () if attribute.sensitive or attribute.type.has_dynamic else problem[0]
            yield (*path, name, *inside), problem[1]


def _blocks(nested: Nested, planned: Value, actual: Value, path: Path) -> Iterator[Problem]:
    schema = nested.schema
    if nested.nesting in SINGULAR:
        yield from _object(schema, planned, actual, path)
    elif isinstance(planned, SetValue) and isinstance(actual, SetValue):
        if message := _set_difference(
            planned, actual, lambda a, b: not any(_object(schema, a, b, ()))
        ):
            yield path, message
    elif isinstance(planned, Collection) and isinstance(actual, Collection):
        if message := _shape_difference(planned, actual):
            yield path, message
            return
        for (step, promised), (_, value) in zip(parts(planned), parts(actual), strict=True):
            yield from _object(schema, promised, value, (*path, step))


def value_problem(planned: Value, actual: Value) -> Problem | None:
    """Returns the first way in which the value breaks the plan."""
    promised, type = type_of(planned), type_of(actual)
    if promised is DYNAMIC or same(planned, actual):
        return None
    if not conforms(type, promised):
        return (), f"it is now {a_type_name(type)}, which is not the type that was planned"
    if isinstance(planned, Unknown):
        fits = isinstance(actual, Unknown) or may_become(planned, actual)
        return None if fits else ((), "it lies outside what the plan promised of its unknown value")
    if isinstance(planned, Null):
        return None if isinstance(actual, Null) else ((), "it was planned as null, but is not")
    if isinstance(actual, Null):
        return (), "it was planned with a value, but is now null"
    if isinstance(actual, Unknown):
        return (), "it was known in the plan, but is now unknown"
    if not isinstance(planned, Collection):
        return (), "its value is not the planned one"
    return _part_difference(planned, actual)


def _part_difference(planned: Value, actual: Value) -> Problem | None:
    if isinstance(planned, SetValue) and isinstance(actual, SetValue):
        message = _set_difference(planned, actual, lambda a, b: not value_problem(a, b))
        return ((), message) if message else None
    if message := _shape_difference(planned, actual):
        return (), message
    for (step, promised), (_, value) in zip(parts(planned), parts(actual), strict=True):
        if problem := value_problem(promised, value):
            if isinstance(planned, MapValue):
                return (), "one of its elements is not as planned"
            return (step, *problem[0]), problem[1]
    return None


def _shape_difference(planned: Value, actual: Value) -> str | None:
    if isinstance(planned, MappingValue) and isinstance(actual, MappingValue):
        return None if planned.items.keys() == actual.items.keys() else "its keys have changed"
    if isinstance(planned, SequenceValue) and isinstance(actual, SequenceValue):
        return None if len(planned.items) == len(actual.items) else _resized(planned, actual)
    return "it is not the kind of collection that was planned"


def _resized(planned: SequenceValue, actual: SequenceValue) -> str:
    return f"its length has changed from {len(planned.items)} to {len(actual.items)}"


def _set_difference(
    planned: SetValue, actual: SetValue, fits: Callable[[Value, Value], bool]
) -> str | None:
    """Members may merge as they become known, so each need only fit some member of the other."""
    if len(actual.items) > len(planned.items):
        return _resized(planned, actual)
    index = MemberIndex(actual.items)
    unexplained = set(range(len(actual.items)))
    # Unknowns that are promised the same thing fit the same members.
    for promised in dict.fromkeys(planned.items):
        likely = index.resembling(promised)
        explained = [at for at in likely if at in unexplained and fits(promised, actual.items[at])]
        unexplained.difference_update(explained)
        others = chain((actual.items[at] for at in likely), actual.items)
        if not explained and not any(fits(promised, member) for member in others):
            return "one of its planned members is missing"
    for position in unexplained:
        if not any(fits(promised, actual.items[position]) for promised in planned.items):
            return "it has a member that was not planned"
    return None
