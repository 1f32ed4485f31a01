"""Compiles arithmetic, comparison and logic."""

import operator
from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import Any, TypeAlias

from iac_core.hcl.eval.counts import is_count, on_counts
from iac_core.hcl.eval.frame import Compiled, Frame, Runner, runner
from iac_core.hcl.eval.logic import compile_logic
from iac_core.hcl.eval.operands import converted, refuse_nulls, required
from iac_core.hcl.nodes import Expression, OperatorChain, Unary
from iac_core.values import numbers
from iac_core.values.equality import equals, known_equal
from iac_core.values.marks import mark, unmark
from iac_core.values.model import Null, Unknown, Value
from iac_core.values.numbers import Number, NumberError, Real
from iac_core.values.refinements import not_null
from iac_core.values.types import BOOL, NUMBER

_Operation: TypeAlias = Callable[[Any, Any], Value]
"""Arithmetic takes any two numbers, and a comparison two whole ones."""
_ARITHMETIC: dict[str, Callable[[Number, Number], Number]] = {
    "+": numbers.add,
    "-": numbers.subtract,
    "*": numbers.multiply,
    "/": numbers.divide,
    "%": numbers.modulo,
}
_ORDERINGS: dict[str, Callable[[int, int], bool]] = {
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
}
_ON_NUMBERS: dict[str, _Operation] = {
    **_ARITHMETIC,
    **_ORDERINGS,
    "==": operator.eq,
    "!=": operator.ne,
}

Bound: TypeAlias = tuple[Number, bool] | None


def compile_unary(node: Unary, parts: Sequence[Compiled]) -> Runner:
    operand = runner(parts[0])
    wanted = BOOL if node.operator == "!" else NUMBER

    def run(frame: Frame) -> Value:
        before = len(frame.problems)
        given, marks = unmark(operand(frame))
        value = required(given, wanted, "operand", node.operand, frame)
        if len(frame.problems) > before:
            return Unknown(wanted)
        if isinstance(value, (int, Real)):
            return mark(not value if wanted is BOOL else numbers.negate(value), marks)
        # As in OpenTofu, the marks come only once the value is known.
        return not_null(wanted)

    return run


def compile_operation(node: OperatorChain, parts: Sequence[Compiled]) -> Runner:
    if node.operators[0] in ("&&", "||"):
        return compile_logic(node, parts)
    first, *others = map(runner, parts)
    counts = len(list(takewhile(is_count, node.operands)))
    operations = [
        on_counts(_ARITHMETIC[symbol])
        if index + 1 < counts and symbol in _ARITHMETIC
        else _ON_NUMBERS[symbol]
        for index, symbol in enumerate(node.operators)
    ]
    steps = list(zip(range(len(others)), others, operations, strict=True))

    def run(frame: Frame) -> Value:
        problems = frame.problems
        before = len(problems)
        left = first(frame)
        for index, operand, operation in steps:
            right = operand(frame)
            if type(left) is int and type(right) is int and not problems:
                try:
                    left = operation(left, right)
                    continue
                except NumberError:
                    pass
            left = _apply(node, index, operation, left, right, frame, before)
        return left

    return run


def _apply(
    node: OperatorChain,
    index: int,
    operation: _Operation,
    left: Value,
    right: Value,
    frame: Frame,
    before: int,
) -> Value:
    """Applies one operator. Problems past the first `before` came from its operands."""
    symbol = node.operators[index]
    if symbol in ("==", "!="):
        if len(frame.problems) > before:
            return mark(Unknown(BOOL), unmark(left)[1] | unmark(right)[1])
        answer = _equals(left, right)
        return answer if symbol == "==" else _negated(answer)
    (left, left_marks), (right, right_marks) = unmark(left), unmark(right)
    sides = (left, node if index else node.operands[0]), (right, node.operands[index + 1])
    failed = Unknown(BOOL if symbol in _ORDERINGS else NUMBER)
    a, b = (converted(value, NUMBER, "operand", side, frame) for value, side in sides)
    if a is None or b is None:
        return failed
    if len(frame.problems) > before:
        return mark(failed, left_marks | right_marks)
    if refuse_nulls(sides, NUMBER, frame):
        return failed
    result = (
        _order(symbol, a, b) if symbol in _ORDERINGS else _calculate(operation, a, b, node, frame)
    )
    return failed if len(frame.problems) > before else mark(result, left_marks | right_marks)


def _equals(left: Value, right: Value) -> Value:
    """Whether a collection is null says nothing of the secrets inside it."""
    (a, a_marks), (b, b_marks) = unmark(left), unmark(right)
    if isinstance(a, Null) or isinstance(b, Null):
        return mark(unmark(equals(a, b))[0], a_marks | b_marks)
    return equals(left, right)


def _negated(answer: Value) -> Value:
    answer, marks = unmark(answer)
    return mark(not answer if isinstance(answer, bool) else answer, marks)


def _calculate(operation: _Operation, a: Value, b: Value, node: Expression, frame: Frame) -> Value:
    if not isinstance(a, (int, Real)) or not isinstance(b, (int, Real)):
        return not_null(NUMBER)
    try:
        return operation(a, b)
    except NumberError as failure:
        return frame.fail(node, "Operation failed", f"This has no result: {failure}.")


def _order(symbol: str, a: Value, b: Value) -> Value:
    if isinstance(a, (int, Real)) and isinstance(b, (int, Real)):
        return _ORDERINGS[symbol](numbers.compare(a, b), 0) or (len(symbol) == 2 and a == b)
    if symbol[0] == ">":
        a, b = b, a
    (a_lowest, a_highest), (b_lowest, b_highest) = number_bounds(a), number_bounds(b)
    if _is_below(a_highest, b_lowest):
        return True
    if _is_below(b_highest, a_lowest) and (len(symbol) == 1 or known_equal(a, b) is False):
        return False
    return not_null(BOOL)


def _is_below(a: Bound, b: Bound) -> bool:
    return a is not None and b is not None and numbers.compare(a[0], b[0]) < 0


def number_bounds(value: Value) -> tuple[Bound, Bound]:
    """Returns the lowest and the highest that an unmarked number can turn out to be."""
    if isinstance(value, (int, Real)):
        return (value, True), (value, True)
    if isinstance(value, Unknown) and value.refinement:
        return value.refinement.lower, value.refinement.upper
    return None, None
