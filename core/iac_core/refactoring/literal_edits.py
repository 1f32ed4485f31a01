"""Writes an object's real value over the literal that gave another."""

import json
from collections.abc import Iterable
from contextlib import suppress

from msgspec.structs import replace

from iac_core.diagnostics import DiagnosticError
from iac_core.hcl import nodes
from iac_core.hcl.analysis import free_traversals
from iac_core.hcl.eval.evaluate import constant
from iac_core.hcl.write.values import value_text
from iac_core.refactoring.drift import Difference
from iac_core.refactoring.literals import LiteralOrigin
from iac_core.refactoring.source.editor import Editor
from iac_core.refactoring.source.layout import change_items, margin_of
from iac_core.refactoring.source.outline import in_file
from iac_core.values.convert import convert
from iac_core.values.errors import ConversionError
from iac_core.values.json_codec import encode_implied
from iac_core.values.model import MappingValue, Null, SequenceValue, SetValue, Value, same, type_of
from iac_core.values.quoting import closing_marker, escape_templates, quote
from iac_core.values.text import is_identifier


def fits(origin: LiteralOrigin, difference: Difference) -> bool:
    """Tells whether the origin is a literal that holds what the plan wants now."""
    node, real, wanted = origin.expression, difference.real, difference.wanted
    if in_file(node.range) != node.range:
        return False
    if origin.key is not None:
        return wanted is None or isinstance(wanted, Null)
    return (
        wanted is not None and _holds(origin, wanted) and not (real is None and not origin.holder)
    )


def write_values(editor: Editor, values: Iterable[tuple[LiteralOrigin, Value | None]]) -> None:
    """A value of None takes its key out. The changes to one object are made together."""
    objects: dict[nodes.ObjectConstructor, tuple[list[int], dict[str, None]]] = {}
    for origin, value in values:
        owner = origin.holder if origin.key is None else origin.expression
        if value is not None and origin.key is None:
            _replace(origin, value, editor)
        elif isinstance(owner, nodes.ObjectConstructor):
            removed, added = objects.setdefault(owner, ([], {}))
            if value is None:
                removed.append([each for _, each in owner.items].index(origin.expression))
            else:
                added[_entry(origin, value)] = None
    for node, (removed, added) in objects.items():
        change_items(editor, node, removed, list(added))


def _holds(origin: LiteralOrigin, wanted: Value) -> bool:
    node = origin.expression
    if origin.is_template and free_traversals(node):
        return False
    with suppress(DiagnosticError, ConversionError):
        value = constant(node)
        if isinstance(value, str) and isinstance(node, nodes.JsonString) and origin.is_template:
            value = value.replace("$${", "${").replace("%%{", "%{")
        return same(convert(value, type_of(wanted)), wanted)
    return False


def _text(origin: LiteralOrigin, value: Value) -> str:
    range = origin.expression.range
    if not range.source.name.endswith(".json"):
        return value_text(value, len(margin_of(range)))
    text = encode_implied(value).decode()
    return escape_templates(text) if origin.is_template else text


def _entry(origin: LiteralOrigin, value: Value) -> str:
    key = origin.key or ""
    if isinstance(origin.expression, nodes.JsonObject):
        name = json.dumps(escape_templates(key) if origin.is_template else key)
        return f"{name}: {_text(origin, value)}"
    return f"{key if is_identifier(key) and key != 'for' else quote(key)} = {value_text(value)}"


def _replace(origin: LiteralOrigin, value: Value, editor: Editor) -> None:
    node = origin.expression
    if isinstance(node, nodes.TupleConstructor) and isinstance(value, SequenceValue):
        _change_elements(origin, node, value, editor)
        return
    # A heredoc's range takes in the CR of the line end that follows it.
    range = replace(node.range, end=node.range.end - node.range.text.endswith("\r"))
    if isinstance(value, str) and range.text.startswith("<<"):
        newline = editor.file_of(range.source).newline
        if _fits_heredoc(value, newline):
            editor.replace(range, _heredoc(node, value.replace(newline, "\n")))
            return
    with suppress(DiagnosticError, ConversionError):
        # A number that was written for a string stays a number.
        if not isinstance(value, SequenceValue | MappingValue | Null):
            typed = convert(value, type_of(constant(node)))
            value = typed if same(convert(typed, type_of(value)), value) else value
    editor.replace(range, _text(origin, value))


def _change_elements(
    origin: LiteralOrigin, node: nodes.TupleConstructor, value: SequenceValue, editor: Editor
) -> None:
    """Keeps the elements that stay, with their comments, and adds the others at the end."""
    left, removed = list(value.items), []
    for position, item in enumerate(node.items):
        options = left if isinstance(value, SetValue) else left[:1]
        own = replace(origin, expression=item)
        found = next((n for n, each in enumerate(options) if _holds(own, each)), None)
        if found is None:
            removed.append(position)
        else:
            del left[found]
    change_items(editor, node, removed, [_text(origin, each) for each in left])


def _fits_heredoc(text: str, newline: str) -> bool:
    """A heredoc's value has the line ends of its file."""
    return text.endswith(newline) and text.replace(newline, "").replace("\t", "").isprintable()


def _heredoc(node: nodes.Expression, text: str) -> str:
    opener, *old, closer = node.range.text.splitlines()
    lines = escape_templates(text).split("\n")[:-1]
    marker = (
        closer.strip() if closer.strip() not in map(str.strip, lines) else closing_marker(lines)
    )
    if not opener.startswith("<<-") or all(line[:1].isspace() for line in lines if line):
        return "\n".join([f"<<{marker}", *lines, marker])
    margin = min((line[: -len(line.lstrip())] for line in old if line.strip()), key=len, default="")
    indented = [margin + line if line.strip() else line for line in lines]
    return "\n".join([f"<<-{marker}", *indented, closer.replace(closer.strip(), marker)])
