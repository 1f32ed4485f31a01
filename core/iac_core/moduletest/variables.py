"""Resolves `var` and `run` in a test file."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import TypeAlias

from msgspec import Struct

from iac_core.config.inputs import Inputs
from iac_core.config.module import Module
from iac_core.config.variable_values import final_value
from iac_core.diagnostics import DiagnosticError, Diagnostics, collecting, did_you_mean, error
from iac_core.functions.library import Library
from iac_core.hcl.eval.context import Function
from iac_core.hcl.eval.evaluate import evaluate
from iac_core.hcl.nodes import AttributeStep, Call, Expression, IndexStep, Traversal
from iac_core.masking.secrets import Secrets
from iac_core.moduletest.blocks import SuiteFile
from iac_core.values.marks import mark
from iac_core.values.model import SENSITIVE, Value, is_wholly_known

Lookup: TypeAlias = Callable[[str], Value | None]


def name_after_root(traversal: Traversal) -> str:
    match traversal.steps[:1]:
        case (AttributeStep(name=name),) | (IndexStep(key=str(name)),):
            return name
    raise error("Invalid reference", f"Write {traversal.root}.NAME.", traversal.range)


class FileContext(Struct, frozen=True):
    variable: Lookup
    runs: Mapping[str, Value]
    """`runs` holds the outputs of each earlier run."""
    library: Library
    hint: str = ""
    """The hint says where variables come from, in the error for one that has no value."""

    def function(self, call: Call) -> Function:
        return self.library.lookup(call)

    def resolve(self, traversal: Traversal) -> tuple[Value, int]:
        if traversal.root not in ("var", "run"):
            detail = "Only var.NAME and run.NAME.OUTPUT can be used here."
            raise error("Invalid reference", detail, traversal.range)
        name = name_after_root(traversal)
        if traversal.root == "run":
            value = self.runs.get(name)
            detail = f'No run "{name}" has given outputs before this one.'
            detail += did_you_mean(name, self.runs) if value is None else ""
        else:
            value, detail = self.variable(name), f"var.{name} has no value.{self.hint}"
        if value is None:
            raise error("Reference to unavailable value", detail, traversal.range)
        return value, 1


class RunVariables:
    """Holds one run's variables. Each is evaluated only if wanted, as it may be for a later run."""

    def __init__(
        self,
        module: Module,
        file: SuiteFile,
        own: Mapping[str, Expression],
        outside: Inputs,
        runs: Mapping[str, Value],
        library: Library,
        secrets: Secrets,
    ) -> None:
        self._declared = module.variables
        self._file = file
        self._own = own
        self._evaluating: list[str] = []
        self._outside = outside
        self._secrets = secrets
        self._values: dict[str, Value] = {}
        hint = " A run's variables do not see one another."
        self._before = FileContext(self._for_variables, runs, library, hint)
        self.context = FileContext(self._visible, runs, library)
        """Assertions and provider blocks are evaluated in this context."""

    def given(self) -> dict[str, Value]:
        """Returns the values that are given to the module under test."""
        values, diagnostics = {}, Diagnostics()
        for name in self._declared:
            with collecting(diagnostics):
                if (value := self._given(name)) is not None:
                    values[name] = value
        diagnostics.raise_errors()
        return values

    def outside_module(self, traversals: Iterable[Traversal]) -> bool:
        """Tells whether any of the traversals names something that only the test file has."""
        return any(
            each.root == "run"
            or (each.root == "var" and name_after_root(each) not in self._declared)
            for each in traversals
        )

    def _given(self, name: str) -> Value | None:
        variable = self._declared.get(name)
        if name not in self._values:
            if name in self._own:
                value: Value | None = self.known(self._own[name], self._before)
            elif name in self._file.variables or name in self._file.declared:
                value = self._of_file(name)
            else:
                value = self._outside.given(variable) if variable else self._outside.literal(name)
            if value is None:
                return None
            if variable and (variable.sensitive or variable.ephemeral):
                self._secrets.add_all(value)
            self._secrets.collect(value)
            self._values[name] = value
        return self._values[name]

    def available(self) -> dict[str, Value]:
        """Returns those of the given values that can be evaluated yet."""
        values = {}
        for name in self._declared:
            with suppress(DiagnosticError):
                if (value := self._given(name)) is not None:
                    values[name] = value
        return values

    @staticmethod
    def known(expression: Expression, context: FileContext) -> Value:
        value = evaluate(expression, context)
        if not is_wholly_known(value):
            detail = "It depends on an output that its run only planned. Apply that run."
            raise error("Reference to unknown value", detail, expression.range)
        return value

    def _of_file(self, name: str) -> Value | None:
        """Evaluates a variable of the file. In its own expression, its name is the outer one."""
        if variable := self._file.declared.get(name):
            value = final_value(variable, self._outside.given(variable), variable.range)
            self._secrets.collect(value)
            return value
        expression = self._file.variables.get(name)
        if expression is None or name in self._evaluating:
            return None
        self._evaluating.append(name)
        try:
            return self.known(expression, self._before)
        finally:
            self._evaluating.pop()

    def _for_variables(self, name: str) -> Value | None:
        """Terraform looks in the file first. OpenTofu never looks there, so that comes second."""
        lookups = [self._from_outside, self._of_file]
        if self._file.is_terraforms:
            lookups.reverse()
        return next((value for look in lookups if (value := look(name)) is not None), None)

    def _from_outside(self, name: str) -> Value | None:
        variable = self._declared.get(name)
        if variable is None:
            return self._outside.literal(name)
        given = self._outside.given(variable)
        return variable.default if given is None else variable.constraint.fill(given)

    def _visible(self, name: str) -> Value | None:
        """Returns a variable as the test file sees it: unconverted, as in OpenTofu."""
        variable, given = self._declared.get(name), self._given(name)
        if variable is None:
            return given
        value = variable.default if given is None else variable.constraint.fill(given)
        secret = variable.sensitive or variable.ephemeral
        return None if value is None else mark(value, SENSITIVE * secret)
