"""Works out the final value of a variable or an output."""

from iac_core.config.blocks import Output, Variable
from iac_core.diagnostics import Range, error
from iac_core.hcl.eval.type_constraints import TypeConstraint
from iac_core.values.describe import type_name
from iac_core.values.errors import ConversionError
from iac_core.values.marks import mark, unmark
from iac_core.values.model import EPHEMERAL, MARKS, SENSITIVE, Null, Value, flags_of


def mismatch(problem: ConversionError, constraint: TypeConstraint, secret: bool) -> str:
    """Ends a sentence about a value of the wrong type. A secret's keys are not named."""
    if secret:
        return f"does not fit its type, {type_name(constraint.type)}."
    return f"does not fit its type: {str(problem).removesuffix('.')}."


def final_value(variable: Variable, given: Value | None, range: Range) -> Value:
    """Returns the variable's value, converted and marked. `range` is where it was given."""
    value = _default(variable) if given is None else _converted(variable, given, range)
    return mark(value, SENSITIVE * variable.sensitive | EPHEMERAL * variable.ephemeral)


def output_value(output: Output, value: Value) -> Value:
    """Converts a value to the output's type."""
    try:
        return output.constraint.apply(value)
    except ConversionError as problem:
        secret = output.sensitive or output.ephemeral or flags_of(value) & MARKS > 0
        raise error(
            "Invalid output value",
            f'The output "{output.name}" {mismatch(problem, output.constraint, secret)}',
            output.range if secret else output.expression.range,
        ) from None


def _default(variable: Variable) -> Value:
    if variable.default is None:
        raise error(
            "No value for required variable",
            f'The variable "{variable.name}" has no default. Set it with -var, -var-file, a '
            f"terraform.tfvars file or TF_VAR_{variable.name}.",
            variable.range,
        )
    return variable.default


def _converted(variable: Variable, given: Value, range: Range) -> Value:
    subject = f"The value for var.{variable.name}"
    marks = flags_of(given) & MARKS
    if marks & EPHEMERAL and not variable.ephemeral:
        raise error(
            "Variable does not take ephemeral values",
            f"{subject} is ephemeral, so the variable must be declared with ephemeral = true.",
            range,
        )
    declared_secret = variable.sensitive or variable.ephemeral
    try:
        value = variable.constraint.apply(given)
    except ConversionError as problem:
        raise error(
            "Invalid value for input variable",
            f"{subject} {mismatch(problem, variable.constraint, declared_secret or marks > 0)}",
            # The line that gives a secret must not be shown.
            variable.range if declared_secret and not marks else range,
        ) from None
    if variable.nullable or not isinstance(unmark(value)[0], Null):
        return value
    if variable.default is None:
        raise error(
            "Required variable not set",
            f"{subject} is null, but the variable has nullable = false and no default.",
            range,
        )
    return variable.default
