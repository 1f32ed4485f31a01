"""Compiles `condition ? a : b`."""

from collections.abc import Sequence

from iac_core.diagnostics import Diagnostic
from iac_core.hcl.eval.frame import Compiled, Frame, Runner, mistake, runner
from iac_core.hcl.eval.operands import required
from iac_core.hcl.eval.operators import Bound, number_bounds
from iac_core.hcl.nodes import Conditional, Expression, span
from iac_core.values.clashes import clash
from iac_core.values.convert import convert
from iac_core.values.errors import ConversionError
from iac_core.values.marks import mark, unmark
from iac_core.values.model import (
    MARKS,
    NULL,
    Null,
    Refinement,
    Unknown,
    Value,
    flags_of,
    null,
    type_of,
)
from iac_core.values.numbers import compare
from iac_core.values.refinements import length_bounds, refine
from iac_core.values.types import BOOL, DYNAMIC, NUMBER, CollectionType, Type
from iac_core.values.unify import unify

_PLAIN = frozenset({str, int, bool})
_INCONSISTENT = "Inconsistent conditional result types"


def compile_conditional(node: Conditional, parts: Sequence[Compiled]) -> Runner:
    condition_of, if_true, if_false = map(runner, parts)

    def run(frame: Frame) -> Value:
        problems = frame.problems
        condition = condition_of(frame)
        start = len(problems)
        a = if_true(frame)
        middle = len(problems)
        b = if_false(frame)
        if type(condition) is bool and type(a) is type(b) and type(a) in _PLAIN and not problems:
            return a if condition else b
        branch_problems = problems[start:middle], problems[middle:]
        del problems[start:]
        result, taken = _choose(node, condition, a, b, frame)
        if taken is not None:
            problems += branch_problems[not taken]
        return result

    return run


def _choose(
    node: Conditional, condition: Value, a: Value, b: Value, frame: Frame
) -> tuple[Value, bool | None]:
    """Returns the result, and which branch gave it, if one did."""
    type = _result_type(a, b)
    if type is None:
        return frame.defer(node, lambda secret: [_inconsistent(node, a, b, secret)]), None
    (condition, marks), (a, a_marks), (b, b_marks) = unmark(condition), unmark(a), unmark(b)
    marks |= a_marks | b_marks
    if isinstance(condition, Unknown):
        return mark(_either(a, b, type), marks), None
    taken = required(condition, BOOL, "condition", node.condition, frame)
    if not isinstance(taken, bool):
        return Unknown(type), None
    result = a if taken else b
    try:
        return mark(result if type_of(result) is type else convert(result, type), marks), taken
    except ConversionError as failure:
        _fail_conversion(
            node.if_true if taken else node.if_false, failure, marks | flags_of(result), frame
        )
        return mark(Unknown(type), marks), taken


def _fail_conversion(node: Expression, failure: ConversionError, flags: int, frame: Frame) -> None:
    def explain(secret: bool) -> list[Diagnostic]:
        reason = failure.message if secret or flags & MARKS else failure
        detail = f"This result must take a type that suits both, and {reason}."
        return [mistake(_INCONSISTENT, detail, node.range)]

    frame.defer(node, explain)


def _result_type(a: Value, b: Value) -> Type | None:
    a_type, b_type = type_of(a), type_of(b)
    if a_type is b_type:
        return a_type
    if a_type is not DYNAMIC and b_type is not DYNAMIC:
        return unify((a_type, b_type))
    if a == NULL:
        return b_type
    return a_type if b == NULL else DYNAMIC


def _either(a: Value, b: Value, type: Type) -> Value:
    """Returns all that is true of both values."""
    if isinstance(a, Null) and isinstance(b, Null):
        return null(type)
    not_null = _is_never_null(a) and _is_never_null(b)
    if type_of(a) is type_of(b) is NUMBER:
        lowers, uppers = zip(number_bounds(a), number_bounds(b), strict=True)
        lower, upper = _outermost(lowers, -1), _outermost(uppers, 1)
        return refine(type, Refinement(not_null, lower=lower, upper=upper))
    if type_of(a) is type_of(b) and isinstance(type, CollectionType):
        (a_fewest, a_most), (b_fewest, b_most) = _lengths(a), _lengths(b)
        most = None if a_most is None or b_most is None else max(a_most, b_most)
        fewest = min(a_fewest, b_fewest)
        return refine(type, Refinement(not_null, min_length=fewest, max_length=most))
    return refine(type, Refinement(not_null))


def _lengths(value: Value) -> tuple[int, int | None]:
    """Bounds a length. As in OpenTofu, a set whose members may yet merge has no bounds."""
    fewest, most = length_bounds(value)
    return (fewest, most) if fewest == most or isinstance(value, Unknown) else (0, None)


def _is_never_null(value: Value) -> bool:
    if isinstance(value, Unknown):
        return value.refinement is not None and value.refinement.not_null
    return not isinstance(value, Null)


def _outermost(bounds: Sequence[Bound], side: int) -> Bound:
    a, b = bounds
    if a is None or b is None:
        return None
    if a[0] == b[0]:
        return a[0], a[1] or b[1]
    return a if compare(a[0], b[0]) == side else b


def _inconsistent(node: Conditional, a: Value, b: Value, secret: bool) -> Diagnostic:
    secret = secret or bool((flags_of(a) | flags_of(b)) & MARKS)
    difference = clash(type_of(a), type_of(b), name_parts=not secret)
    detail = f"Both results must convert to one type, but {difference}."
    return mistake(_INCONSISTENT, detail, span(node.if_true.range, node.if_false.range))
