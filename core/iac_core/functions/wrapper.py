"""Deals with nulls, unknowns, marks and conversion, so that no function has to."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from iac_core.functions.definitions import FunctionSpec, Kinds, Marks, Parameter
from iac_core.functions.refusals import ArgumentError
from iac_core.hcl.eval.context import Function, FunctionError
from iac_core.values.convert import convert
from iac_core.values.describe import a_type_name
from iac_core.values.errors import ConversionError
from iac_core.values.marks import mark, unmark, unmark_deep
from iac_core.values.model import (
    MARKS,
    UNKNOWN,
    Collection,
    Marked,
    Null,
    Refinement,
    Unknown,
    Value,
    flags_of,
    type_of,
)
from iac_core.values.refinements import refine
from iac_core.values.text import normalise
from iac_core.values.types import DYNAMIC, Type

_LONGEST_REMEMBERED = 12


def wrap(definition: FunctionSpec) -> Function:
    body = definition.body
    # These combinations of Python classes have been seen to need no preparation.
    ready: set[tuple[type, ...]] = set()

    def call(arguments: Sequence[Value]) -> Value:
        classes = tuple(map(type, arguments))
        if classes not in ready:
            parameters = _parameters_for(definition, len(arguments))
            if not all(map(_is_ready, parameters, arguments)):
                return _call_discreetly(definition, parameters, arguments)
            if len(classes) <= _LONGEST_REMEMBERED:
                ready.add(classes)
        result = body(*arguments)
        if type(result) is str:
            return result if result.isascii() else normalise(result)
        return _finish(definition, result) if type(result) is Unknown else result

    return call


def from_schema(
    parameters: Sequence[Parameter],
    variadic: Parameter | None,
    returns: Type,
    call: Callable[[Sequence[Value]], Value],
) -> Function:
    """Wraps a provider's function. `call` gets unmarked, converted arguments.

    It raises `FunctionError` to refuse them.
    """
    return wrap(
        FunctionSpec(
            lambda *given: call(given), tuple(parameters), variadic, returns, nullable=True
        )
    )


def converted(value: Value, type: Type, argument: int | None) -> Value:
    try:
        return convert(value, type)
    except ConversionError as problem:
        # The message quotes no value, but the path may hold a key.
        if problem.path:
            raise ArgumentError("{}", problem, argument=argument) from None
        raise ArgumentError(problem.message, argument=argument) from None


def require(kinds: Kinds, value: Value, argument: int) -> None:
    given = type_of(value)
    if not isinstance(given, kinds.classes):
        raise ArgumentError(
            f"{kinds.description} is needed, not {a_type_name(given)}", argument=argument
        )


def _parameters_for(definition: FunctionSpec, count: int) -> tuple[Parameter, ...]:
    fixed, variadic = definition.parameters, definition.variadic
    if count == len(fixed):
        return fixed
    if count > len(fixed) and variadic is not None:
        return fixed + (variadic,) * (count - len(fixed))
    wanted = f"{'at least ' if variadic else ''}{len(fixed)} argument{'s' * (len(fixed) != 1)}"
    if count < len(fixed):
        raise ArgumentError(f'it takes {wanted}, and "{fixed[count].name}" is missing')
    raise ArgumentError(f"it takes {wanted}, not {count}", argument=len(fixed))


def _is_ready(parameter: Parameter, argument: Value) -> bool:
    """Tells whether every value of this one's Python class can go to the body as it is."""
    if isinstance(argument, Marked | Null | Unknown):
        return False
    if isinstance(argument, Collection):
        if parameter.type is not DYNAMIC or parameter.marks is Marks.ALL:
            return False
    elif parameter.type is not DYNAMIC:
        return type_of(argument) is parameter.type
    return parameter.kinds is None or isinstance(type_of(argument), parameter.kinds.classes)


def _call_discreetly(
    definition: FunctionSpec, parameters: Sequence[Parameter], arguments: Sequence[Value]
) -> Value:
    try:
        return _prepare_and_call(definition, parameters, arguments)
    except FunctionError as problem:
        if not any(flags_of(argument) & MARKS for argument in arguments):
            raise
        message = (
            problem.discreet if isinstance(problem, ArgumentError) else "it refused its arguments"
        )
        if message != problem.message:
            message += "; details are withheld because an argument is sensitive or ephemeral"
        raise FunctionError(message, problem.argument) from None


def _prepare_and_call(
    definition: FunctionSpec, parameters: Sequence[Parameter], arguments: Sequence[Value]
) -> Value:
    prepared = []
    marks = outer_marks = 0
    unknown = untyped = False
    for position, (parameter, value) in enumerate(zip(parameters, arguments, strict=True)):
        if parameter.type is not DYNAMIC:
            value = converted(value, parameter.type, position)
        bare, outer = unmark(value)
        if isinstance(bare, Null | Unknown) and not untyped:
            if isinstance(bare, Null) and not parameter.allow_null:
                raise ArgumentError(f'"{parameter.name}" cannot be null', argument=position)
            untyped = bare.type is DYNAMIC and not parameter.allow_untyped
            unknown = unknown or (isinstance(bare, Unknown) and not parameter.allow_unknown)
        if parameter.marks is Marks.ALL:
            value, found = unmark_deep(value)
            marks |= found
        elif parameter.marks is Marks.OUTER:
            value = bare
            outer_marks |= outer
        prepared.append(value)
    if untyped:
        return mark(UNKNOWN, marks)
    for position, (parameter, value) in enumerate(zip(parameters, prepared, strict=True)):
        if parameter.kinds is not None:
            require(parameter.kinds, value, position)
    if unknown:
        returns = definition.returns
        result = Unknown(returns if isinstance(returns, Type) else returns(*prepared))
        return mark(_finish(definition, result), marks)
    return mark(_finish(definition, definition.body(*prepared)), marks | outer_marks)


def _finish(definition: FunctionSpec, result: Value) -> Value:
    if type(result) is str:
        return normalise(result)
    if type(result) is Unknown and not definition.nullable and result.type is not DYNAMIC:
        return refine(result.type, replace(result.refinement or Refinement(), not_null=True))
    return result
