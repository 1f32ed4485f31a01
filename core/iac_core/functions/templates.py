"""Implements `templatefile` and `templatestring`."""

from contextvars import ContextVar
from functools import lru_cache

from iac_core.diagnostics import DiagnosticError, Source, did_you_mean, error
from iac_core.functions.definitions import (
    MAPPING,
    Family,
    FunctionEnvironment,
    Marks,
    Parameter,
    text,
)
from iac_core.functions.files import file
from iac_core.functions.refusals import ArgumentError, shown
from iac_core.hcl.analysis import free_traversals
from iac_core.hcl.eval.context import Function
from iac_core.hcl.eval.evaluate import evaluate
from iac_core.hcl.nodes import Call, Expression, Traversal
from iac_core.hcl.syntax.files import parse_template
from iac_core.values.model import MappingValue, Value
from iac_core.values.text import is_identifier, normalise
from iac_core.values.types import DYNAMIC

family = Family()

MAX_DEPTH = 256
MAX_OVERRUNS = 1000
"""A conditional evaluates the branch that it discards, so passing the depth can be harmless.
A template that does so in two places, though, would never finish."""

_TOO_DEEP = f"template recursion passes the limit of {MAX_DEPTH} levels"


class _RunawayError(Exception):
    """This error is not a diagnostic, so that neither `try` nor a conditional can absorb it."""


class _Nesting:
    depth = 0
    overruns = 0

    def overrun(self) -> Exception:
        self.overruns += 1
        return _RunawayError() if self.overruns > MAX_OVERRUNS else ArgumentError(_TOO_DEEP)


_NESTING: ContextVar[_Nesting | None] = ContextVar("nesting", default=None)


class _TemplateContext:
    def __init__(self, where: FunctionEnvironment, variables: dict[str, Value]) -> None:
        self._where = where
        self._variables = variables

    def resolve(self, traversal: Traversal) -> tuple[Value, int]:
        name = traversal.root
        if name not in self._variables:
            detail = f'The template was given no "{name}".{did_you_mean(name, self._variables)}'
            raise error("Unknown template variable", detail, traversal.range)
        return self._variables[name], 0

    def function(self, call: Call) -> Function:
        return self._where.built_in(call)


@lru_cache(maxsize=256)
def _parsed(name: str, template: str) -> tuple[Expression, list[Traversal]]:
    expression = parse_template(Source(name, template))
    return expression, free_traversals(expression)


def _render(where: FunctionEnvironment, name: str, template: str, variables: Value) -> Value:
    if not isinstance(variables, MappingValue):
        raise ArgumentError(f"{MAPPING.description} is needed", argument=1)
    for variable in variables.items:
        if not is_identifier(variable):
            raise ArgumentError("{} cannot be the name of a variable", shown(variable), argument=1)
    context = _TemplateContext(where, variables.items)
    try:
        expression, traversals = _parsed(name, template)
        # Even a branch that is not taken may use only the variables given.
        for traversal in traversals:
            context.resolve(traversal)
        return evaluate(expression, context)
    except DiagnosticError as failure:
        first = failure.diagnostics[0]
        if _TOO_DEEP in first.detail:
            raise ArgumentError(_TOO_DEEP) from None
        line = first.range.line if first.range else 1
        detail = first.detail.removesuffix(".")
        raise ArgumentError(f"at {{}}:{line}: {first.summary}. {{}}", name, detail) from None


def _render_nested(where: FunctionEnvironment, name: str, template: str, variables: Value) -> Value:
    nesting = _NESTING.get() or _Nesting()
    if nesting.depth >= MAX_DEPTH:
        raise nesting.overrun()
    token = _NESTING.set(nesting)
    nesting.depth += 1
    try:
        return _render(where, name, template, variables)
    except (RecursionError, _RunawayError):
        raise nesting.overrun() if nesting.depth > 1 else ArgumentError(_TOO_DEEP) from None
    finally:
        nesting.depth -= 1
        _NESTING.reset(token)


@family.define(
    "templatefile",
    text("path", Marks.OUTER),
    Parameter("variables"),
    returns=DYNAMIC,
    nullable=True,
    surrounded=True,
)
def templatefile(where: FunctionEnvironment, path: str, variables: Value) -> Value:
    return _render_nested(where, path, normalise(file(where, path)), variables)


@family.define(
    "templatestring",
    text("template", Marks.OUTER),
    Parameter("variables", marks=Marks.OUTER),
    returns=DYNAMIC,
    nullable=True,
    surrounded=True,
)
def templatestring(where: FunctionEnvironment, template: str, variables: Value) -> Value:
    return _render_nested(where, "template", template, variables)
