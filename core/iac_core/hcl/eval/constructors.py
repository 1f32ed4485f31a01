"""Compiles tuples, objects and string templates."""

from collections.abc import Iterable, Sequence

from iac_core.diagnostics import Diagnostic
from iac_core.hcl.eval.frame import Compiled, Frame, Runner, mistake, runner
from iac_core.hcl.eval.operands import required
from iac_core.hcl.nodes import (
    Expression,
    Join,
    JsonObject,
    ObjectConstructor,
    Template,
    Traversal,
    TupleConstructor,
)
from iac_core.hcl.syntax.limits import too_large
from iac_core.values.literal import literal_text
from iac_core.values.marks import mark, unmark
from iac_core.values.model import UNKNOWN, Null, ObjectValue, Refinement, TupleValue, Unknown, Value
from iac_core.values.numbers import number_text
from iac_core.values.refinements import safe_prefix
from iac_core.values.size import MAX_SIZE, size_of
from iac_core.values.text import normalise
from iac_core.values.types import STRING

_PREFIX_BYTES = 128
"""OpenTofu remembers this many bytes of an unknown string's start."""


def compile_tuple(_: TupleConstructor, parts: Sequence[Compiled]) -> Compiled:
    constants = [part for part in parts if not callable(part)]
    if len(constants) == len(parts):
        return TupleValue(constants)
    items = [runner(part) for part in parts]
    return lambda frame: TupleValue([item(frame) for item in items])


def compile_object(node: ObjectConstructor, parts: Sequence[Compiled]) -> Compiled:
    keys, values = parts[::2], parts[1::2]
    named = {key: value for key, value in zip(keys, values, strict=True) if type(key) is str}
    if len(named) < len(keys):
        return _computed_object(node, [*map(runner, keys)], [*map(runner, values)])
    start = {name: UNKNOWN if callable(value) else value for name, value in named.items()}
    computed = [(name, value) for name, value in named.items() if callable(value)]
    if not computed:
        return ObjectValue(start)

    def run(frame: Frame) -> Value:
        items = start.copy()
        for name, value_of in computed:
            items[name] = value_of(frame)
        return ObjectValue(items)

    return run


def _computed_object(node: ObjectConstructor, keys: list[Runner], values: list[Runner]) -> Runner:
    def run(frame: Frame) -> Value:
        items: dict[str, Value] = {}
        marks, known = 0, True
        for (key_node, _), key_of, value_of in zip(node.items, keys, values, strict=True):
            name, key_marks = _key(key_node, key_of, frame)
            value = value_of(frame)
            marks |= key_marks
            if not isinstance(name, str):
                known = False
            elif name in items and isinstance(node, JsonObject):
                fail_duplicate(mark(name, marks), key_node, "Remove one of the two.", frame)
            else:
                items[name] = value
        return mark(ObjectValue(items), marks) if known else UNKNOWN

    return run


def _key(node: Expression, key_of: Runner, frame: Frame) -> tuple[Value | None, int]:
    if isinstance(node, Traversal):
        detail = "To use this reference's value, put it in parentheses; to use its text, in quotes."
        return frame.fail(node, "Ambiguous attribute key", detail), 0
    before = len(frame.problems)
    key, marks = unmark(key_of(frame))
    if len(frame.problems) > before:
        return None, 0
    return required(key, STRING, "object key", node, frame), marks


def fail_duplicate(key: Value, node: Expression, advice: str, frame: Frame) -> None:
    def explain(secret: bool) -> list[Diagnostic]:
        shown = "(sensitive value)" if secret else literal_text(key)
        detail = f"Two items have the key {shown}. {advice}"
        return [mistake("Duplicate object key", detail, node.range)]

    frame.defer(node, explain)


def compile_template(node: Template, parts: Sequence[Compiled]) -> Runner:
    start = [UNKNOWN if callable(part) else part for part in parts]
    computed = [(index, part) for index, part in enumerate(parts) if callable(part)]

    def run(frame: Frame) -> Value:
        values = start.copy()
        size = 0
        before = len(frame.problems)
        for index, part in computed:
            values[index] = value = part(frame)
            if type(value) is not int:
                size += len(value) if type(value) is str else size_of(value)
            if size > MAX_SIZE:
                raise too_large(node)
        texts = []
        for value in values:
            if type(value) is str:
                texts.append(value)
            elif type(value) is int:
                texts.append(number_text(value))
            else:
                return _interpolate(zip(values, node.parts, strict=True), frame, before)
        return normalise("".join(texts))

    return run


def _interpolate(parts: Iterable[tuple[Value, Expression]], frame: Frame, before: int) -> Value:
    texts, marks, known = [], 0, True
    for part, node in parts:
        value, part_marks = unmark(part)
        marks |= 0 if isinstance(value, Null) else part_marks
        if isinstance(value, Unknown):
            known = False
            continue
        text = required(value, STRING, "template interpolation", node, frame)
        if known and isinstance(text, str):
            texts.append(text)
    text = "".join(texts) if len(frame.problems) == before else ""
    if known:
        return mark(normalise(text), marks)
    prefix = safe_prefix(text.encode()[:_PREFIX_BYTES].decode(errors="ignore"))
    return mark(Unknown(STRING, Refinement(not_null=True, prefix=prefix)), marks)


def compile_join(_: Join, parts: Sequence[Compiled]) -> Runner:
    loop = runner(parts[0])

    def run(frame: Frame) -> Value:
        rounds, marks = unmark(loop(frame))
        if not isinstance(rounds, TupleValue):
            return Unknown(STRING)
        texts, text_marks = [], 0
        for item in rounds.items:
            text, item_marks = unmark(item)
            if not isinstance(text, str):
                return mark(Unknown(STRING), marks)
            texts.append(text)
            text_marks |= item_marks
        return mark(normalise("".join(texts)), marks | text_marks)

    return run
