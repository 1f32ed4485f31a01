"""Evaluates expressions before planning, with whatever cannot be told yet as unknown."""

import os
from collections.abc import Mapping
from pathlib import Path

from iac_core.addresses.references import Reference
from iac_core.addresses.resources import Key
from iac_core.config.blocks import Repetition, Variable
from iac_core.config.inputs import Inputs
from iac_core.config.module import Module
from iac_core.config.repetition import for_each_items
from iac_core.config.static_evaluation import StaticContext, StaticEnvironment
from iac_core.config.variable_values import final_value
from iac_core.diagnostics import DiagnosticError
from iac_core.functions.library import Library
from iac_core.hcl.eval.context import Context, with_names
from iac_core.hcl.eval.evaluate import evaluate
from iac_core.hcl.nodes import Expression, Traversal
from iac_core.values.convert import convert
from iac_core.values.errors import ConversionError
from iac_core.values.marks import unmark
from iac_core.values.model import UNKNOWN, ObjectValue, Value
from iac_core.values.types import BOOL, NUMBER

MAX_INSTANCES = 10_000
"""A block with more instances is looked at once, as if its instances were not known."""


class StaticScope(StaticContext):
    """Resolves one module instance's names. Resources and mistakes read as unknown."""

    def evaluate(self, expression: Expression) -> Value:
        return value_or_unknown(expression, self)

    def resolve(self, traversal: Traversal) -> tuple[Value, int]:
        try:
            return super().resolve(traversal)
        except DiagnosticError:
            # An error would let try() fall back to a value that the plan may not have.
            return UNKNOWN, len(traversal.steps)

    def _value(self, used: Reference) -> Value:
        try:
            return super()._value(used)
        except DiagnosticError:
            return UNKNOWN

    def child(
        self, module: Module, arguments: Mapping[str, Expression], caller: Context
    ) -> "StaticScope":
        def value_of(variable: Variable) -> Value:
            argument = arguments.get(variable.name)
            given = None if argument is None else value_or_unknown(argument, caller)
            return final_value(variable, given, variable.range)

        return StaticScope(module, value_of, self._environment)


def root_scope(module: Module, folder: Path, inputs: Inputs | None, workspace: str) -> StaticScope:
    """Builds a root's scope. If `inputs` could not be read, even the defaults are unknown."""

    def value_of(variable: Variable) -> Value:
        if inputs is None:
            return UNKNOWN
        return final_value(variable, inputs.given(variable), variable.range)

    library = Library(folder, pure=True, plan_time=None, outer=lambda _: lambda _: UNKNOWN)
    return StaticScope(module, value_of, StaticEnvironment(library, workspace, os.fspath(folder)))


def value_or_unknown(expression: Expression, context: Context) -> Value:
    try:
        return evaluate(expression, context)
    except DiagnosticError:
        return UNKNOWN


def text_of(expression: Expression, context: Context) -> str | None:
    value = unmark(value_or_unknown(expression, context))[0]
    return value if isinstance(value, str) and "\0" not in value else None


def instances(repetition: Repetition | None, scope: StaticScope) -> list[tuple[Key, Context]]:
    """Instances that are not known yet are one without a key, where `each` is unknown."""
    single: list[tuple[Key, Context]] = [(None, scope)]
    if repetition is None:
        return single
    value = scope.evaluate(repetition.expression)
    try:
        if repetition.kind == "enabled":
            return [] if convert(unmark(value)[0], BOOL) is False else single
        if repetition.kind == "count":
            count = convert(unmark(value)[0], NUMBER)
            if not isinstance(count, int) or count > MAX_INSTANCES:
                return single
            return [
                (index, with_names(scope, {"count": ObjectValue({"index": index})}))
                for index in range(count)
            ]
        items = for_each_items(value, repetition.expression.range)
    except (DiagnosticError, ConversionError):
        return single
    if items is None or len(items) > MAX_INSTANCES:
        return single
    return [
        (key, with_names(scope, {"each": ObjectValue({"key": key, "value": item})}))
        for key, item in items.items()
    ]
