"""Splits a definition's text into parts, so that an edit to one entry is not laid to another."""

from collections.abc import Mapping
from functools import lru_cache

from msgspec import Struct

from iac_core.diagnostics import Range
from iac_core.explain.definitions import Definition
from iac_core.hcl.nodes import Expression, JsonString, Literal, ObjectConstructor, TupleConstructor
from iac_core.values.literal import literal_text
from iac_core.values.model import ListValue, MappingValue, TupleValue, Value

_DEPTH = 6


class Outline(Struct, frozen=True):
    text: str
    range: Range
    parts: "Mapping[str | int, Outline] | None" = None
    """`parts` holds all the parts, or is None if they cannot be told from the text."""

    @property
    def shape(self) -> str:
        return repr(sorted(self.parts or (), key=str))


def outline(definition: Definition) -> Outline:
    if definition.value is not None:
        return _of_value(definition.value, definition.range, _DEPTH)
    if expression := definition.expression:
        return _of_expression(expression, _DEPTH)
    text = "\n".join(f"{path} {each.range.text}" for path, each, _ in definition.written)
    return Outline(text, definition.range)


@lru_cache(maxsize=1024)
def entries(node: Expression) -> Mapping[str | int, Expression] | None:
    """Returns the entries of a list, or of an object whose keys are all written out."""
    if isinstance(node, TupleConstructor):
        return dict(enumerate(node.items))
    if not isinstance(node, ObjectConstructor):
        return None
    found: dict[str | int, Expression] = {}
    for key, item in node.items:
        if isinstance(key, Literal) and isinstance(key.value, str):
            found[key.value] = item
        elif isinstance(key, JsonString) and "{" not in key.text:
            found[key.text] = item
        else:
            return None
    return found


def _of_expression(node: Expression, depth: int) -> Outline:
    inner = entries(node) if depth else None
    parts = None if inner is None else {k: _of_expression(e, depth - 1) for k, e in inner.items()}
    return Outline(node.range.text, node.range, parts)


def _of_value(value: Value, range: Range, depth: int) -> Outline:
    parts: dict[str | int, Outline] | None = None
    if depth and isinstance(value, MappingValue):
        parts = {key: _of_value(item, range, depth - 1) for key, item in value.items.items()}
    elif depth and isinstance(value, ListValue | TupleValue):
        parts = {at: _of_value(item, range, depth - 1) for at, item in enumerate(value.items)}
    return Outline(literal_text(value), range, parts)
