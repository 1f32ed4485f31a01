"""Finds the numbers that OpenTofu holds in 64 bits, such as lengths, whose quotients are short.

A whole number does not carry its precision, so this goes by the form of the expression.
"""

from collections.abc import Callable

from iac_core.hcl.nodes import Call, Expression, Group, OperatorChain, Traversal, Unary, path_of
from iac_core.values.numbers import Number, Real

_PRECISION = 64
_COUNTING = ("length", "index", "parseint")


def is_count(node: Expression) -> bool:
    """Tells whether a number is computed from counts alone. A literal has the full precision."""
    match node:
        case Call():
            return node.name.removeprefix("core::") in _COUNTING
        case Traversal():
            return node.root == "count" and path_of(node.steps) == ("index",)
        case Group():
            return is_count(node.inner)
        case Unary():
            return is_count(node.operand)
        case OperatorChain():
            return all(map(is_count, node.operands))
    return False


def on_counts(operation: Callable[[Number, Number], Number]) -> Callable[[Number, Number], Number]:
    return lambda a, b: operation(_narrow(a), _narrow(b))


def _narrow(number: Number) -> Number:
    if isinstance(number, int) and 0 < number.bit_length() <= _PRECISION:
        return Real(number, 1, _PRECISION)
    return number
