"""Evaluates a `prevent_destroy` that is not a constant."""

from contextlib import suppress

from iac_core.diagnostics import error
from iac_core.evaluation.scope import Scope, instance_scope
from iac_core.hcl.eval.evaluate import evaluate
from iac_core.hcl.nodes import Expression
from iac_core.values.convert import convert
from iac_core.values.errors import ConversionError
from iac_core.values.model import UNKNOWN, Marked
from iac_core.values.types import BOOL


def prevents_destroy(expression: Expression, scope: Scope) -> bool | None:
    """Returns None for a null or an unknown, which is wrong only if something is destroyed."""
    value = evaluate(expression, instance_scope(scope, None, UNKNOWN))
    detail = "It must be true or false."
    if isinstance(value, Marked):
        detail = "It cannot be sensitive or ephemeral, since a plan shows whether it is true."
    else:
        with suppress(ConversionError):
            value = convert(value, BOOL)
            return value if isinstance(value, bool) else None
    raise error("Invalid value for prevent_destroy", detail, expression.range)
