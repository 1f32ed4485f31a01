"""Expands `count`, `for_each` and `enabled` to instances."""

from collections.abc import Mapping
from typing import TypeAlias

from iac_core.addresses.resources import Key
from iac_core.config.blocks import Repetition
from iac_core.config.repetition import for_each_items
from iac_core.diagnostics import DiagnosticError, Range, error
from iac_core.evaluation.unknowns import NotKnown, UnknownArgument
from iac_core.hcl.eval.context import Context
from iac_core.hcl.eval.evaluate import evaluate
from iac_core.values.convert import convert
from iac_core.values.describe import type_name
from iac_core.values.errors import ConversionError
from iac_core.values.marks import unmark
from iac_core.values.model import (
    EPHEMERAL,
    NULL,
    Marked,
    Null,
    Unknown,
    Value,
    type_of,
)
from iac_core.values.numbers import NEGATIVE_ZERO
from iac_core.values.types import (
    BOOL,
    NUMBER,
    Type,
)

MOST_INSTANCES = 100_000

Instances: TypeAlias = Mapping[Key, Value]
"""Instances map each key to its `each.value`."""

SINGLE: Instances = {None: NULL}


def expand(repetition: Repetition | None, context: Context) -> Instances | None:
    """Returns a block's instances, or None if they are not known yet."""
    if repetition is None:
        return SINGLE
    value, range = evaluate(repetition.expression, context), repetition.expression.range
    if repetition.kind == "for_each":
        return for_each_instances(value, range)
    return _count(value, range) if repetition.kind == "count" else _enabled(value, range)


def not_known(argument: UnknownArgument) -> NotKnown:
    return NotKnown(
        argument,
        f"Invalid {argument.name} argument",
        f'"{argument.name}" depends on something that is not known until apply, so the '
        "number of instances cannot be planned.",
        argument.expressions[0].range,
    )


def _invalid(argument: str, problem: str, range: Range) -> DiagnosticError:
    return error(f"Invalid {argument} argument", f'"{argument}" {problem}.', range)


def _converted(argument: str, value: Value, type: Type, range: Range) -> Value:
    if isinstance(value, Null):
        raise _invalid(argument, "cannot be null", range)
    try:
        return convert(value, type)
    except ConversionError:
        problem = f"must be a {type_name(type)}, but this is {type_name(type_of(value))}"
        raise _invalid(argument, problem, range) from None


def _check_size(argument: str, size: int, range: Range) -> None:
    if size > MOST_INSTANCES:
        raise _invalid(argument, f"may give at most {MOST_INSTANCES:,} instances", range)


def _count(value: Value, at: Range) -> Instances | None:
    if unmark(value)[1] & EPHEMERAL:
        raise _invalid("count", "cannot be ephemeral, since the plan would reveal it", at)
    count = _converted("count", unmark(value)[0], NUMBER, at)
    if isinstance(count, Unknown):
        return None
    if count == NEGATIVE_ZERO:
        return {}
    if type(count) is not int or count < 0:
        raise _invalid("count", "must be a whole number, zero or more", at)
    _check_size("count", count, at)
    return dict.fromkeys(range(count), NULL)


def _enabled(value: Value, range: Range) -> Instances | None:
    if isinstance(value, Marked):
        problem = "cannot be sensitive or ephemeral, since the plan would reveal it"
        raise _invalid("enabled", problem, range)
    enabled = _converted("enabled", value, BOOL, range)
    if isinstance(enabled, Unknown):
        return None
    return SINGLE if enabled else {}


def for_each_instances(value: Value, range: Range) -> Instances | None:
    items = for_each_items(value, range)
    if items is None:
        return None
    _check_size("for_each", len(items), range)
    return dict(items.items())
