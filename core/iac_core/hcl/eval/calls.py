"""Compiles function calls, and `try` and `can`, which see their arguments' mistakes."""

from collections.abc import Sequence

from msgspec.structs import replace

from iac_core.diagnostics import Diagnostic, DiagnosticError
from iac_core.hcl.eval.context import NO_NAMES, FunctionError
from iac_core.hcl.eval.frame import Compiled, Frame, Problem, Runner, mistake, runner
from iac_core.hcl.eval.reporting import explain_all
from iac_core.hcl.nodes import Call, Expression
from iac_core.hcl.syntax.limits import too_large
from iac_core.values.describe import a_type_name
from iac_core.values.marks import mark, unmark
from iac_core.values.model import (
    UNKNOWN,
    Marked,
    Null,
    SequenceValue,
    Unknown,
    Value,
    is_wholly_known,
    type_of,
)
from iac_core.values.size import MAX_SIZE, TooLargeError
from iac_core.values.types import BOOL, DYNAMIC, ListType, SetType, TupleType

_WITHHELD = "The reason is not shown, since it could reveal a sensitive value."


def compile_call(node: Call, parts: Sequence[Compiled]) -> Runner:
    arguments = [runner(part) for part in parts]
    expansion = arguments.pop() if node.expand_last else None
    if node.name.removeprefix("core::") in ("try", "can"):
        return _compile_guard(node, arguments, expansion)

    def run(frame: Frame) -> Value:
        try:
            function = frame.context.function(node)
        except DiagnosticError as failure:
            return frame.relay(failure)
        before = len(frame.problems)
        more = _expand(node, expansion, frame) if expansion else ()
        if more is None:
            return UNKNOWN
        values = []
        for argument in arguments:
            values.append(argument(frame))
        if len(frame.problems) > before:
            return UNKNOWN
        values += more
        try:
            result = function(values)
        except TooLargeError:
            raise too_large(node) from None
        except (FunctionError, DiagnosticError) as failure:
            return _refused(node, failure, frame)
        text = result.value if type(result) is Marked else result
        if type(text) is str and len(text) > MAX_SIZE:
            raise too_large(node)
        return result

    return run


def _expand(node: Call, expansion: Runner, frame: Frame) -> list[Value] | None:
    """Returns the arguments that `...` supplies, if they can be told."""
    before = len(frame.problems)
    value, marks = unmark(expansion(frame))
    if len(frame.problems) > before:
        return None
    if isinstance(value, SequenceValue):
        return [mark(item, marks) for item in value.items]
    type = type_of(value)
    is_sequence = type is DYNAMIC or isinstance(type, (ListType, SetType, TupleType))
    if not (isinstance(value, Unknown) and is_sequence):
        found = "null" if isinstance(value, Null) else a_type_name(type)
        detail = f"Only a list, set or tuple can be expanded with ..., not {found}."
        frame.fail(node.arguments[-1], "Invalid expanding argument", detail)
    return None


def _refused(node: Call, failure: FunctionError | DiagnosticError, frame: Frame) -> Value:
    index = failure.argument if isinstance(failure, FunctionError) else None
    subject: Expression = node
    if index is not None and (index < len(node.arguments) or node.expand_last):
        subject = node.arguments[min(index, len(node.arguments) - 1)]
    summary = "Error in function call" if subject is node else "Invalid function argument"

    def explain(secret: bool) -> list[Diagnostic]:
        if secret:
            return [mistake(summary, f"{node.name}() failed. {_WITHHELD}", subject.range)]
        if isinstance(failure, DiagnosticError):
            return [_with_caller(diagnostic, node) for diagnostic in failure.diagnostics]
        detail = f"{node.name}() failed: {failure.message.rstrip('.')}."
        return [mistake(summary, detail, subject.range)]

    return frame.defer(subject if isinstance(failure, FunctionError) else None, explain)


def _with_caller(diagnostic: Diagnostic, call: Call) -> Diagnostic:
    """Adds the call to a diagnostic. A template that calls itself is named only once."""
    if any(str(place) == str(call.range) for place, _ in diagnostic.related):
        return diagnostic
    caller = (call.range, f"in this call to {call.name}()")
    return replace(diagnostic, related=(*diagnostic.related, caller))


def _compile_guard(node: Call, arguments: list[Runner], expansion: Runner | None) -> Runner:
    guard = _try if node.name.endswith("try") else _can

    def run(frame: Frame) -> Value:
        if frame.context is NO_NAMES:
            return frame.fail(
                node, "Function calls not allowed", "Only a constant value is allowed here."
            )
        if expansion is None:
            return guard(node, arguments, frame)
        more = _expand(node, expansion, frame)
        if more:
            detail = f"The arguments of {node.name}() must each be written out."
            return frame.fail(node.arguments[-1], "Invalid expanding argument", detail)
        return UNKNOWN if more is None else guard(node, arguments, frame)

    return run


def _try(node: Call, arguments: list[Runner], frame: Frame) -> Value:
    if not arguments:
        return frame.fail(node, "Error in function call", "try() needs at least one argument.")
    problems = frame.problems
    start = len(problems)
    for argument in arguments:
        before = len(problems)
        value = argument(frame)
        if len(problems) == before:
            del problems[start:]
            # Once it is known, it may turn out to fail after all.
            return value if is_wholly_known(value) else UNKNOWN
    return _all_failed(node, problems[start:], frame, start)


def _all_failed(node: Call, failures: list[Problem], frame: Frame, start: int) -> Value:
    def explain(_: bool) -> list[Diagnostic]:
        reasons = (f"\n- {d.summary}: {d.detail}" for d in explain_all(failures, frame.context))
        detail = f"Every argument of try() failed. End it with one that cannot.{''.join(reasons)}"
        return [mistake("Error in function call", detail, node.range)]

    del frame.problems[start:]
    return frame.defer(node, explain)


def _can(node: Call, arguments: list[Runner], frame: Frame) -> Value:
    if len(arguments) != 1:
        return frame.fail(node, "Error in function call", "can() takes exactly one argument.")
    before = len(frame.problems)
    value = arguments[0](frame)
    if len(frame.problems) > before:
        del frame.problems[before:]
        return False
    return True if is_wholly_known(value) else Unknown(BOOL)
