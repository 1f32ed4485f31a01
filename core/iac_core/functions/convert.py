"""Implements `convert`, whose second argument is a type and not a value."""

from functools import lru_cache

from iac_core.diagnostics import error
from iac_core.functions.definitions import FunctionSpec, Parameter
from iac_core.functions.wrapper import converted, wrap
from iac_core.hcl.eval.context import Function
from iac_core.hcl.eval.type_constraints import exact_constraint
from iac_core.hcl.nodes import Call
from iac_core.values.model import Value
from iac_core.values.types import without_optional

_VALUE = Parameter("value", allow_null=True, allow_untyped=True)


@lru_cache(maxsize=1 << 12)
def converter(call: Call) -> Function:
    """Returns the function of one argument that converts to the type that a call names."""
    if len(call.arguments) != 2 or call.expand_last:
        detail = "convert() takes a value and a type, as in convert(var.ports, set(number))."
        raise error("Error in function call", detail, call.range)
    constraint = exact_constraint(call.arguments[1])

    def body(value: Value) -> Value:
        # Unlike a variable, Terraform's convert() fills in the defaults last.
        return constraint.fill(converted(value, constraint.type, 0))

    return wrap(FunctionSpec(body, (_VALUE,), None, without_optional(constraint.type), True))
