"""Converts a value to the primitive type that an operator, a condition or a key needs."""

from collections.abc import Iterable

from iac_core.hcl.eval.frame import Frame
from iac_core.hcl.nodes import Expression
from iac_core.values.convert import convert
from iac_core.values.errors import ConversionError
from iac_core.values.model import Null, Value
from iac_core.values.types import Type


def converted(value: Value, type: Type, role: str, node: Expression, frame: Frame) -> Value | None:
    """Returns the unmarked value as that type, or None once the reason has been noted."""
    try:
        return convert(value, type)
    except ConversionError as failure:
        frame.fail(node, f"Invalid {role}", f"As the {role}, {failure}.")
        return None


def required(value: Value, type: Type, role: str, node: Expression, frame: Frame) -> Value | None:
    """Converts an operand as `converted` does, but refuses null."""
    if isinstance(value, Null):
        _fail_null(type, role, node, frame)
        return None
    return converted(value, type, role, node, frame)


def refuse_nulls(operands: Iterable[tuple[Value, Expression]], type: Type, frame: Frame) -> bool:
    """Notes each operand that is null, and tells whether any was."""
    nulls = [node for value, node in operands if isinstance(value, Null)]
    for node in nulls:
        _fail_null(type, "operand", node, frame)
    return bool(nulls)


def _fail_null(type: Type, role: str, node: Expression, frame: Frame) -> None:
    detail = f"As the {role}, a {type.name} is required, not null. coalesce() can give a default."
    frame.fail(node, f"Invalid {role}", detail)
