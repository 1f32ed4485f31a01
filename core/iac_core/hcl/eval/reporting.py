"""Puts the problems that outlasted an evaluation into words, with the values involved."""

from collections.abc import Iterable

from msgspec.structs import replace

from iac_core.diagnostics import Diagnostic, DiagnosticError, Range
from iac_core.hcl.analysis import free_traversals
from iac_core.hcl.eval.context import Context, holds_secrets, is_secret_name, loop_keys, with_names
from iac_core.hcl.eval.frame import Problem
from iac_core.hcl.eval.traversals import take_step
from iac_core.hcl.nodes import Expression, Traversal, path_of
from iac_core.values.describe import a_type_name
from iac_core.values.literal import literal_text
from iac_core.values.model import Collection, MappingValue, SequenceValue, Unknown, Value, type_of
from iac_core.values.paths import path_text
from iac_core.values.types import DYNAMIC

_MOST_VALUES = 8
_WIDEST_VALUE = 80


def explain_all(problems: Iterable[Problem], context: Context) -> list[Diagnostic]:
    """Turns problems into diagnostics. One inside a loop is reported for the first element only."""
    diagnostics: dict[tuple[str, Range | str], Diagnostic] = {}
    seen: set[Expression] = set()
    for problem in problems:
        subject = problem.subject
        if subject in seen:
            continue
        secret = problem.secret or holds_secrets(context)
        explained = problem.explain(secret)
        inside = with_names(context, problem.bound, secret=secret, keys=problem.keys)
        if subject is not None:
            seen.add(subject)
            values = involved(subject, inside)
            explained = [replace(diagnostic, values=values) for diagnostic in explained]
        elif keys := _keys(inside):
            explained = [replace(each, values=keys + each.values) for each in explained]
        for diagnostic in explained:
            place = diagnostic.range or diagnostic.detail
            diagnostics.setdefault((diagnostic.summary, place), diagnostic)
    return list(diagnostics.values())


def involved(expression: Expression, context: Context) -> tuple[tuple[str, str], ...]:
    """Returns the key of each enclosing loop, and then each reference as far as it can be followed.

    Each comes with a safe description of its value.
    """
    found: dict[str, str] = {}
    for traversal in free_traversals(expression):
        try:
            value, used = _follow(traversal, context)
        except DiagnosticError:
            continue
        path = path_of(traversal.steps[:used])
        hidden = is_secret_name(traversal.root, context)
        found[path_text((traversal.root, *path))] = "(sensitive value)" if hidden else _brief(value)
        if len(found) == _MOST_VALUES:
            break
    return _keys(context) + tuple(found.items())


def _keys(context: Context) -> tuple[tuple[str, str], ...]:
    found, secret = [], False
    for loop in loop_keys(context):
        secret, source = secret or loop.secret, loop.collection
        if isinstance(loop.key, Unknown):
            continue
        if isinstance(source, Traversal):
            name = path_text((source.root, *path_of(source.steps)))
        else:
            name = f"the loop on line {source.range.line}"
        found.append((f"the key in {name}", "(sensitive value)" if secret else _brief(loop.key)))
    return tuple(found)


def _follow(traversal: Traversal, context: Context) -> tuple[Value, int]:
    value, used = context.resolve(traversal)
    for step in traversal.steps[used:]:
        inside = take_step(value, step)
        if inside is None:
            break
        value, used = inside, used + 1
    return value, used


def _brief(value: Value) -> str:
    """Describes a value. A string is never cut, since part of a secret cannot be masked."""
    type = type_of(value)
    if isinstance(value, Unknown) and type is not DYNAMIC:
        return f"{a_type_name(type)} (known after apply)"
    if isinstance(value, (SequenceValue, MappingValue)) and value.items:
        count = len(value.items)
        noun = "attribute" if type.name == "object" else "element"
        return f"{a_type_name(type)} with {count} {noun}{'s' * (count > 1)}"
    if isinstance(value, Collection):
        return f"an empty {type.name}"
    if isinstance(value, str) and len(value) > _WIDEST_VALUE:
        return f"a string of {len(value)} characters"
    return literal_text(value)
