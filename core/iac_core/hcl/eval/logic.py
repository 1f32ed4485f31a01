"""Compiles `&&` and `||`.

Both sides are always evaluated, since the type and the marks of each count. A side that settles the
answer, whichever it is, suppresses the other's errors.
"""

from collections.abc import Sequence

from iac_core.hcl.eval.frame import Compiled, Frame, Runner, runner
from iac_core.hcl.eval.operands import converted, refuse_nulls
from iac_core.hcl.nodes import OperatorChain
from iac_core.values.marks import mark, unmark
from iac_core.values.model import Unknown, Value
from iac_core.values.refinements import not_null
from iac_core.values.types import BOOL


def compile_logic(node: OperatorChain, parts: Sequence[Compiled]) -> Runner:
    first, *others = map(runner, parts)
    settling = node.operators[0] == "||"

    def run(frame: Frame) -> Value:
        problems = frame.problems
        start = len(problems)
        left = first(frame)
        for index, operand in enumerate(others):
            middle = len(problems)
            right = operand(frame)
            if type(left) is bool and type(right) is bool and len(problems) == start:
                left = left if left is settling else right
            else:
                left = _combine(node, index, (left, right), (start, middle), frame)
        return left

    return run


def _combine(
    node: OperatorChain,
    index: int,
    sides: tuple[Value, Value],
    starts: tuple[int, int],
    frame: Frame,
) -> Value:
    """Combines two operands. `starts` is where each side's problems begin."""
    nodes = node.operands[index : index + 2]
    (left, left_marks), (right, right_marks) = map(unmark, sides)
    a = converted(left, BOOL, "operand", nodes[0], frame)
    b = converted(right, BOOL, "operand", nodes[1], frame)
    if a is None or b is None:
        return Unknown(BOOL)
    start, middle = starts
    result, failing = _settle(node.operators[0] == "||", a, b, left_failed=middle > start)
    if failing == "left":
        del frame.problems[middle:]
    elif failing == "right":
        del frame.problems[start:middle]
    elif len(frame.problems) > start:
        result = Unknown(BOOL)
    elif refuse_nulls(zip((a, b), nodes, strict=True), BOOL, frame):
        return Unknown(BOOL)
    return mark(result, left_marks | right_marks)


def _settle(settling: bool, a: Value, b: Value, *, left_failed: bool) -> tuple[Value, str]:
    """Returns the answer, and the side whose errors count. As in OpenTofu, null reads as false."""
    left, right = (None if isinstance(side, Unknown) else side is True for side in (a, b))
    if left is settling:
        return settling, "left"
    if right is settling:
        return settling, "right"
    if left is None:
        return not_null(BOOL), "both" if right is None and left_failed else "left"
    return (not_null(BOOL), "right") if right is None else (not settling, "both")
