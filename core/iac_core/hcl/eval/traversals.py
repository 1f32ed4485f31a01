"""Compiles references, attributes and indexes."""

from collections.abc import Sequence

from iac_core.diagnostics import Diagnostic, DiagnosticError, Range
from iac_core.hcl.eval.access import find_attribute, find_element, no_attribute, no_element
from iac_core.hcl.eval.frame import Compiled, Frame, Runner, runner
from iac_core.hcl.nodes import (
    AttributeStep,
    Expression,
    RelativeTraversal,
    Step,
    Subscript,
    Traversal,
)
from iac_core.values.model import ObjectValue, Value


def compile_traversal(node: Traversal, _: Sequence[Compiled]) -> Runner:
    root, steps = node.root, node.steps

    def run(frame: Frame) -> Value:
        value = frame.bound.get(root)
        if value is not None:
            return _walk(value, steps, node, frame) if steps else value
        value = frame.resolved.get(node)
        return _resolve(node, frame) if value is None else value

    return run


def compile_relative(node: RelativeTraversal, parts: Sequence[Compiled]) -> Runner:
    source, steps = runner(parts[0]), node.steps
    return lambda frame: _walk(source(frame), steps, node, frame)


def compile_subscript(node: Subscript, parts: Sequence[Compiled]) -> Runner:
    source, key_of = map(runner, parts)
    brackets = Range(node.range.source, node.source.range.end, node.range.end)

    def run(frame: Frame) -> Value:
        value, key = source(frame), key_of(frame)
        found = find_element(value, key)
        if found is not None:
            return found
        return frame.defer(node, lambda secret: [no_element(value, key, brackets, secret=secret)])

    return run


def take_step(value: Value, step: Step) -> Value | None:
    if isinstance(step, AttributeStep):
        return find_attribute(value, step.name)
    return find_element(value, step.key)


def _resolve(node: Traversal, frame: Frame) -> Value:
    try:
        value, used = frame.context.resolve(node)
    except DiagnosticError as failure:
        return frame.relay(failure)
    before = len(frame.problems)
    if used < len(node.steps):
        value = _walk(value, node.steps[used:], node, frame)
    if frame.bound and len(frame.problems) == before:
        frame.resolved[node] = value
    return value


def _walk(value: Value, steps: Sequence[Step], node: Expression, frame: Frame) -> Value:
    for step in steps:
        if type(value) is ObjectValue and type(step) is AttributeStep:
            found = value.items.get(step.name)
        else:
            found = take_step(value, step)
        if found is None:
            return _missing(value, step, node, frame)
        value = found
    return value


def _missing(value: Value, step: Step, node: Expression, frame: Frame) -> Value:
    def explain(secret: bool) -> list[Diagnostic]:
        if isinstance(step, AttributeStep):
            return [no_attribute(value, step.name, step.range, secret=secret)]
        return [no_element(value, step.key, step.range, secret=secret)]

    return frame.defer(node, explain)
