"""Evaluates expressions, compiling each to closures the first time."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from iac_core.diagnostics import DiagnosticError
from iac_core.hcl import nodes
from iac_core.hcl.analysis import as_template
from iac_core.hcl.eval.calls import compile_call
from iac_core.hcl.eval.conditionals import compile_conditional
from iac_core.hcl.eval.constructors import (
    compile_join,
    compile_object,
    compile_template,
    compile_tuple,
)
from iac_core.hcl.eval.context import NO_NAMES, Context
from iac_core.hcl.eval.for_expressions import compile_for
from iac_core.hcl.eval.frame import Compiled, Frame, runner
from iac_core.hcl.eval.operators import compile_operation, compile_unary
from iac_core.hcl.eval.raw_bytes import DECODERS, confining_raw_bytes
from iac_core.hcl.eval.reporting import explain_all
from iac_core.hcl.eval.splats import compile_splat, compile_splat_item
from iac_core.hcl.eval.traversals import compile_relative, compile_subscript, compile_traversal
from iac_core.hcl.nodes import Expression, JsonString, Literal, children
from iac_core.hcl.syntax.limits import too_large
from iac_core.values.model import Value
from iac_core.values.size import MAX_SIZE, size_of
from iac_core.values.text import normalise

_COMPILERS: dict[type, Callable[[Any, Sequence[Compiled]], Compiled]] = {
    nodes.Traversal: compile_traversal,
    nodes.RelativeTraversal: compile_relative,
    nodes.Subscript: compile_subscript,
    nodes.TupleConstructor: compile_tuple,
    nodes.ObjectConstructor: compile_object,
    nodes.JsonObject: compile_object,
    nodes.Template: compile_template,
    nodes.Join: compile_join,
    nodes.Call: compile_call,
    nodes.Group: lambda _, parts: parts[0],
    nodes.Unary: compile_unary,
    nodes.OperatorChain: compile_operation,
    nodes.Conditional: compile_conditional,
    nodes.For: compile_for,
    nodes.Splat: compile_splat,
    nodes.SplatItem: compile_splat_item,
}
"""Each compiler is given the node and its compiled `children`."""


def evaluate(expression: Expression, context: Context) -> Value:
    """Raises `DiagnosticError` with every mistake in the expression."""
    if isinstance(expression, Literal):
        return expression.value
    return _run(expression, _compiled(expression), context)


def constant(expression: Expression) -> Value:
    """Evaluates an expression that may use no names or functions. JSON strings are text."""
    return _run(expression, _compile(expression, set(), json_is_text=True), NO_NAMES)


def _run(expression: Expression, compiled: Compiled, context: Context) -> Value:
    if not callable(compiled):
        return compiled
    frame = Frame(context)
    value = compiled(frame)
    if frame.problems:
        raise DiagnosticError(*explain_all(frame.problems, context))
    # Text is checked as it is made. A reference makes nothing new, and may be to every
    # instance of a large resource.
    if (
        type(value) is not str
        and type(expression) is not nodes.Traversal
        and size_of(value) > MAX_SIZE
    ):
        raise too_large(expression)
    return value


@lru_cache(maxsize=1 << 16)
def _compiled(expression: Expression) -> Compiled:
    called: set[str] = set()
    compiled = _compile(expression, called, json_is_text=False)
    return confining_raw_bytes(expression, runner(compiled)) if called & DECODERS else compiled


def _compile(node: Expression, called: set[str], json_is_text: bool) -> Compiled:
    """Adds the name of each function that the expression calls to `called`."""
    if isinstance(node, Literal):
        return node.value
    if isinstance(node, JsonString):
        return normalise(node.text) if json_is_text else _compile_json_template(node, called)
    if isinstance(node, nodes.Call):
        called.add(node.name.removeprefix("core::"))
    parts = [_compile(child, called, json_is_text) for child in children(node)]
    return _COMPILERS[type(node)](node, parts)


def _compile_json_template(node: JsonString, called: set[str]) -> Compiled:
    try:
        return _compile(as_template(node), called, json_is_text=False)
    except DiagnosticError as caught:
        failure = caught
        return lambda frame: frame.relay(failure)
