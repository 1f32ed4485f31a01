"""Whether a later value keeps the promises of a planned one. No problem mentions a value."""

from collections.abc import Iterator

from iac_core.lifecycle.validity import Problem
from iac_core.schema.model import BlockSchema
from iac_core.schema.nesting import is_single
from iac_core.values.convert import conforms
from iac_core.values.equality import equals
from iac_core.values.model import (
    Collection,
    Null,
    SetValue,
    Unknown,
    Value,
    same,
    type_of,
)
from iac_core.values.paths import Path, parts
from iac_core.values.refinements import may_become
from iac_core.values.types import DYNAMIC


def result_problems(block: BlockSchema, planned: Value, actual: Value) -> list[Problem]:
    return list(_problems(planned, actual, (), block))


def _problems(
    planned: Value, actual: Value, path: Path, block: BlockSchema | None, *, many: bool = False
) -> Iterator[Problem]:
    """`block` is the schema of the value or, with `many`, of its elements, if they are blocks."""
    if type_of(planned) is DYNAMIC or same(planned, actual):
        return
    if many and not (isinstance(planned, Collection) and isinstance(actual, Collection)):
        return  # Providers on the legacy SDK do not tell no blocks from null.
    if block is None and not conforms(type_of(actual), type_of(planned)):
        yield path, "its type is not the planned one"
    elif isinstance(planned, Unknown):
        if not isinstance(actual, Unknown) and not may_become(planned, actual):
            yield path, "its value is outside what the plan allowed"
    elif isinstance(actual, Unknown):
        yield path, "it was known in the plan, and no longer is"
    elif isinstance(planned, Null) != isinstance(actual, Null):
        yield path, "it was null in the plan" if isinstance(planned, Null) else "it is now null"
    elif isinstance(planned, SetValue) and isinstance(actual, SetValue):
        if not _sets_agree(planned, actual, block):
            yield path, "its members are not the planned ones"
    elif isinstance(planned, Collection):
        yield from _parts(planned, actual, path, block, many=many)
    elif equals(planned, actual) is not True:
        yield path, "its value is not the planned one"


def _parts(
    planned: Value, actual: Value, path: Path, block: BlockSchema | None, *, many: bool
) -> Iterator[Problem]:
    before, after = dict(parts(planned)), dict(parts(actual))
    if before.keys() != after.keys():
        yield path, "its elements are not the planned ones"
        return
    for step, part in before.items():
        nested = block.blocks.get(step) if block and not many and isinstance(step, str) else None
        inner = nested.schema if nested else block if many else None
        several = nested is not None and not is_single(nested)
        yield from _problems(part, after[step], (*path, step), inner, many=several)


def _sets_agree(planned: SetValue, actual: SetValue, block: BlockSchema | None) -> bool:
    """Unknown members may turn out equal, so a set can shrink but never grow."""

    def agree(before: Value, after: Value) -> bool:
        return next(_problems(before, after, (), block), None) is None

    kept = set(planned.items) & set(actual.items)
    return (
        len(actual.items) <= len(planned.items)
        and all(a in kept or any(agree(a, b) for b in actual.items) for a in planned.items)
        and all(b in kept or any(agree(a, b) for a in planned.items) for b in actual.items)
    )
