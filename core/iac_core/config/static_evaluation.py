"""Evaluates what is needed before there is a graph: module sources, provider keys and backends."""

from collections.abc import Callable

from msgspec import Struct

from iac_core.addresses.references import Reference, ReferenceKind, reference
from iac_core.config.blocks import ModuleCall, Variable
from iac_core.config.conditions import references_in
from iac_core.config.module import Module
from iac_core.config.variable_values import final_value
from iac_core.diagnostics import Code, DiagnosticError, did_you_mean, error
from iac_core.functions.library import Library
from iac_core.hcl.eval.context import Function
from iac_core.hcl.eval.evaluate import evaluate
from iac_core.hcl.nodes import Call, Expression, Traversal
from iac_core.values.model import MARKS, Value, flags_of, is_wholly_known

_TOO_EARLY = (
    "Module sources and versions, const variables, the for_each of providers, backends and "
    "encryption are evaluated before anything is planned, so they can use only variables, locals, "
    "path and terraform.workspace."
)


class StaticEnvironment(Struct, frozen=True):
    """Holds what static evaluation needs that is the same in every module."""

    library: Library
    workspace: str
    cwd: str


def refuse_provider_function(call: Call) -> Function:
    raise error(
        "Value is not allowed in a static context",
        f"{call.name} needs a provider. {_TOO_EARLY}",
        call.name_range,
    )


class StaticContext:
    """Resolves one module's names for static evaluation, each when it is first asked for."""

    def __init__(
        self, module: Module, value_of: Callable[[Variable], Value], environment: StaticEnvironment
    ) -> None:
        self._module = module
        self._value_of = value_of
        self._environment = environment
        self._variables: dict[str, Value] = {}
        self._locals: dict[str, Value] = {}

    def called(self, call: ModuleCall, module: Module) -> "StaticContext":
        def value_of(variable: Variable) -> Value:
            argument = call.arguments.get(variable.name)
            if argument is None:
                return final_value(variable, None, call.range)
            expression = argument.expression
            return final_value(variable, self.evaluate(expression), expression.range)

        return StaticContext(module, value_of, self._environment)

    def evaluate(self, expression: Expression) -> Value:
        # This comes first, so that neither try() nor an untaken branch hides a missing name.
        for used in references_in(expression):
            self._value(used)
        return evaluate(expression, self)

    def public(self, expression: Expression) -> Value:
        """Evaluates a value that is stored and shown, and so must be known and public."""
        value = self.evaluate(expression)
        if flags_of(value) & MARKS or not is_wholly_known(value):
            raise error(
                "Unsuitable value",
                "This is stored and shown, so it cannot be sensitive, ephemeral or unknown.",
                expression.range,
            )
        return value

    def function(self, call: Call) -> Function:
        return self._environment.library.lookup(call)

    def resolve(self, traversal: Traversal) -> tuple[Value, int]:
        used = reference(traversal)
        return self._value(used), used.used

    def _value(self, used: Reference) -> Value:
        if used.kind is ReferenceKind.VARIABLE:
            return self._variable(used)
        if used.kind is ReferenceKind.LOCAL:
            return self._local(used)
        known: dict[str, Value] = {}
        if used.kind is ReferenceKind.PATH:
            known = {"module": self._module.folder, "root": ".", "cwd": self._environment.cwd}
        elif used.kind is ReferenceKind.TERRAFORM:
            known = {"workspace": self._environment.workspace}
        if used.name not in known:
            range = used.traversal.range
            raise error(
                "Value is not allowed in a static context",
                f"{range.text} has no value yet. {_TOO_EARLY}{did_you_mean(used.name, known)}",
                range,
                Code.NOT_STATIC,
            )
        return known[used.name]

    def _variable(self, used: Reference) -> Value:
        variable = self._module.variables.get(used.name)
        if variable is None:
            raise _undeclared("variable", used, list(self._module.variables))
        if variable.const is False:
            raise error(
                "Value is not allowed in a static context",
                f"var.{used.name} has const = false. {_TOO_EARLY}",
                used.traversal.range,
                Code.NOT_STATIC,
            )
        return self.variable(variable)

    def variable(self, variable: Variable) -> Value:
        if variable.name not in self._variables:
            self._variables[variable.name] = self._value_of(variable)
        return self._variables[variable.name]

    def _local(self, wanted: Reference) -> Value:
        """Keeps its own stack, since a chain of locals can be longer than Python's."""
        stack = [wanted]
        waiting: dict[str, None] = {}
        while stack:
            used = stack[-1]
            if used.name in self._locals:
                stack.pop()
                continue
            local = self._module.locals.get(used.name)
            if local is None:
                raise _undeclared("local value", used, list(self._module.locals))
            if used.name in waiting:
                self._locals[used.name] = self.evaluate(local.expression)
                del waiting[used.name]
                continue
            waiting[used.name] = None
            for needed in references_in(local.expression):
                if needed.kind is ReferenceKind.LOCAL:
                    if needed.name in waiting:
                        raise _cycle(list(waiting), needed)
                    stack.append(needed)
        return self._locals[wanted.name]


def _undeclared(what: str, used: Reference, declared: list[str]) -> DiagnosticError:
    return error(
        f"Reference to undeclared {what}",
        f'This module has no {what} "{used.name}".{did_you_mean(used.name, declared)}',
        used.traversal.range,
    )


def _cycle(waiting: list[str], closing: Reference) -> DiagnosticError:
    loop = [*waiting[waiting.index(closing.name) :], closing.name]
    steps = " → ".join(f"local.{name}" for name in loop)
    return error("Cycle", f"These values need each other: {steps}.", closing.traversal.range)
