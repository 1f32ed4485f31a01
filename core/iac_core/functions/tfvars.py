"""Implements the functions of the built-in `terraform` provider."""

from iac_core.diagnostics import DiagnosticError, Source, raising
from iac_core.functions.definitions import FunctionSpec, Parameter, text
from iac_core.functions.refusals import ArgumentError, shown
from iac_core.functions.wrapper import wrap
from iac_core.hcl.eval.evaluate import constant
from iac_core.hcl.syntax.files import parse_file
from iac_core.hcl.write.values import arguments_text, value_text
from iac_core.values.model import ObjectValue, Unknown, Value, is_wholly_known
from iac_core.values.text import is_identifier
from iac_core.values.types import DYNAMIC, STRING


def _encode_tfvars(variables: Value) -> Value:
    if not isinstance(variables, ObjectValue):
        raise ArgumentError("an object is needed", argument=0)
    for name in variables.items:
        if not is_identifier(name):
            raise ArgumentError("{} cannot be the name of a variable", shown(name), argument=0)
    return arguments_text(variables.items) if is_wholly_known(variables) else Unknown(STRING)


def _decode_tfvars(content: str) -> Value:
    try:
        body = parse_file(Source("content.tfvars", content), cached=False)
        with raising() as diagnostics:
            arguments = body.just_arguments(diagnostics)
        return ObjectValue({name: constant(each.expression) for name, each in arguments.items()})
    except DiagnosticError as failure:
        first = failure.diagnostics[0]
        line = first.range.line if first.range else 1
        detail = first.detail.removesuffix(".")
        raise ArgumentError(f"on line {line}: {first.summary}. {{}}", detail, argument=0) from None


def _encode_expr(value: Value) -> Value:
    return value_text(value) if is_wholly_known(value) else Unknown(STRING)


encode_tfvars = wrap(
    FunctionSpec(_encode_tfvars, (Parameter("value"),), None, STRING, nullable=True)
)
decode_tfvars = wrap(FunctionSpec(_decode_tfvars, (text("content"),), None, DYNAMIC, nullable=True))
encode_expr = wrap(FunctionSpec(_encode_expr, (Parameter("value"),), None, STRING, nullable=True))
