"""Decodes `variable` and `output` blocks."""

from collections.abc import Sequence

from msgspec.structs import replace

from iac_core.addresses.references import ReferenceKind
from iac_core.config.block_reader import BlockReader, check_name, flag_of, text_of
from iac_core.config.blocks import Condition, Output, Variable
from iac_core.config.conditions import conditions, references_in
from iac_core.config.dropped_attributes import (
    check_discarded,
    check_discarded_input,
    check_optional_defaults,
)
from iac_core.config.meta_arguments import depends_on
from iac_core.config.module_calls import RESERVED_INPUTS
from iac_core.config.variable_values import mismatch
from iac_core.diagnostics import Diagnostics, collecting, error
from iac_core.hcl.analysis import makes_assumptions
from iac_core.hcl.body import Block, BodySpec
from iac_core.hcl.eval.evaluate import constant
from iac_core.hcl.eval.type_constraints import TypeConstraint, exact_constraint, type_constraint
from iac_core.hcl.nodes import Expression
from iac_core.values.errors import ConversionError
from iac_core.values.model import UNKNOWN, Null, Value
from iac_core.values.types import DYNAMIC, PRIMITIVES

_COMMON = frozenset({"description", "sensitive", "ephemeral", "deprecated"})
_VARIABLE = BodySpec(_COMMON | {"type", "default", "nullable", "const"}, blocks={"validation": ()})
_OUTPUT = BodySpec(
    _COMMON | {"value", "type", "depends_on"},
    frozenset({"value"}),
    {"precondition": (), "postcondition": ()},
)
_ANY = TypeConstraint(DYNAMIC)


def decode_variable(layers: Sequence[Block], diagnostics: Diagnostics) -> Variable:
    parts = BlockReader(layers, _VARIABLE, diagnostics)
    (name,) = parts.labels
    check_name(name, "variable name", parts.range, diagnostics)
    if name in RESERVED_INPUTS:
        diagnostics.error(
            "Invalid variable name",
            f'"{name}" has a meaning of its own in a module block. Choose another name.',
            parts.range,
        )
    constraint = parts.get("type", type_constraint, _ANY)
    beside_default = _ANY
    if len(layers) > 1:
        constraint, beside_default = _overridden(layers, constraint, diagnostics)
    nullable = parts.get("nullable", flag_of, True)
    sensitive = parts.get("sensitive", flag_of, False)
    ephemeral = parts.get("ephemeral", flag_of, False)
    if (constraint.defaults or constraint.parts) and not (sensitive or ephemeral):
        with collecting(diagnostics):
            check_optional_defaults(parts.required("type"), diagnostics)
    default: Value | None = None
    if "default" in parts.arguments:
        default = UNKNOWN
        with collecting(diagnostics):
            default = _default(parts, constraint, beside_default, nullable, sensitive or ephemeral)
    return Variable(
        name,
        parts.range,
        constraint,
        default,
        parses_text="type" in parts.arguments and constraint.type not in PRIMITIVES,
        nullable=nullable,
        sensitive=sensitive,
        ephemeral=ephemeral,
        deprecated=parts.get("deprecated", _deprecation, ""),
        description=parts.get("description", text_of, ""),
        validations=_validations(parts),
        const=parts.get("const", flag_of, None),
    )


def _overridden(
    layers: Sequence[Block], last: TypeConstraint, diagnostics: Diagnostics
) -> tuple[TypeConstraint, TypeConstraint]:
    """Returns the variable's constraint, and that of the block which gives its default.

    As in OpenTofu, an override brings its type, but the `optional()` defaults stay the original's.
    """
    constraints, beside_default = [], _ANY
    for layer in layers:
        parts = BlockReader([layer], _VARIABLE, Diagnostics())
        constraints.append(own := parts.get("type", type_constraint, _ANY))
        beside_default = own if "default" in parts.arguments else beside_default
        if (own.defaults or own.parts) and own != replace(constraints[0], type=own.type):
            diagnostics.warning(
                "Override has no effect",
                "OpenTofu does not take optional() defaults from an override file for a value that "
                "is given, and so that both tools plan alike, neither do we. Set them in the "
                "original block.",
                parts.arguments["type"].name_range,
            )
    return replace(constraints[0], type=last.type), beside_default


def _default(
    parts: BlockReader,
    constraint: TypeConstraint,
    beside: TypeConstraint,
    nullable: bool,
    secret: bool,
) -> Value:
    expression = parts.required("default")
    subject = f"The default of var.{parts.labels[0]}"
    try:
        value = constraint.apply(beside.fill(constant(expression)))
    except ConversionError as problem:
        raise error(
            "Invalid default value for variable",
            f"{subject} {mismatch(problem, constraint, secret)}",
            parts.range if secret else expression.range,
        ) from None
    if secret:
        name = parts.labels[0]
        check_discarded_input(name, expression, constraint.type, parts.diagnostics, secret=True)
    else:
        check_discarded(expression, constraint.type, parts.diagnostics)
    if isinstance(value, Null) and not nullable:
        raise error(
            "Invalid default value for variable",
            f"{subject} is null, which nullable = false rules out.",
            expression.range,
        )
    return value


def _deprecation(expression: Expression) -> str:
    message = text_of(expression)
    if not message.strip():
        raise error("Empty deprecation message", "Say what to use instead.", expression.range)
    return message


def _validations(parts: BlockReader) -> tuple[Condition, ...]:
    (name,) = parts.labels
    validations = conditions(parts, "validation")
    for validation in validations:
        with collecting(parts.diagnostics):
            used = references_in(validation.condition)
            if used and not any(r.kind is ReferenceKind.VARIABLE and r.name == name for r in used):
                raise error(
                    "Invalid validation condition",
                    f"The condition must refer to var.{name}, the variable that it validates.",
                    validation.condition.range,
                )
    return validations


def decode_output(layers: Sequence[Block], diagnostics: Diagnostics) -> Output:
    parts = BlockReader(layers, _OUTPUT, diagnostics)
    (name,) = parts.labels
    check_name(name, "output name", parts.range, diagnostics)
    parts.refuse("is not allowed in an output. Use a precondition", "postcondition")
    return Output(
        name,
        parts.range,
        parts.required("value"),
        sensitive=parts.get("sensitive", flag_of, False),
        ephemeral=parts.get("ephemeral", flag_of, False),
        deprecated=parts.get("deprecated", _deprecation, ""),
        description=parts.get("description", text_of, ""),
        depends_on=depends_on(parts),
        preconditions=conditions(parts, "precondition"),
        constraint=parts.get("type", exact_constraint, _ANY),
        assumes=makes_assumptions(parts.required("value")),
    )
