"""Implements bodies in the JSON syntax, where only a spec can tell an argument from a block."""

from collections.abc import Iterator

from msgspec import Struct

from iac_core.diagnostics import Diagnostics, Range
from iac_core.hcl.body import Argument, Block, Body, BodySpec, Content
from iac_core.hcl.body_errors import repeated_argument, report_missing, unsupported_argument
from iac_core.hcl.nodes import Expression, JsonObject, JsonString, Literal, TupleConstructor, span
from iac_core.values.model import Null

_COMMENT = frozenset({"//"})


class JsonBody(Struct, frozen=True, eq=False):
    node: Expression
    taken: frozenset[str] = _COMMENT

    @property
    def range(self) -> Range:
        return _opening(self.node)

    def content(self, spec: BodySpec, diagnostics: Diagnostics) -> Content:
        content, _ = self.partial(spec, diagnostics)
        for key, _value in self._properties(diagnostics):
            if key.text not in spec.arguments and key.text not in spec.blocks:
                diagnostics.add(unsupported_argument(key.text, key.range, spec))
        return content

    def partial(self, spec: BodySpec, diagnostics: Diagnostics) -> tuple[Content, Body]:
        content = Content({}, [])
        taken = set(self.taken)
        for key, value in self._properties(diagnostics):
            if key.text in spec.arguments:
                _add(content.arguments, key, value, diagnostics)
            elif key.text in spec.blocks:
                content.blocks.extend(_blocks((key,), value, spec.blocks[key.text], diagnostics))
            else:
                continue
            taken.add(key.text)
        report_missing(spec, content, self.range, diagnostics)
        return content, JsonBody(self.node, frozenset(taken))

    def just_arguments(self, diagnostics: Diagnostics) -> dict[str, Argument]:
        arguments: dict[str, Argument] = {}
        if not isinstance(self.node, JsonObject):
            diagnostics.error("Wrong kind of JSON value", "An object belongs here.", self.range)
            return arguments
        for key, value in self._properties(diagnostics):
            _add(arguments, key, value, diagnostics)
        return arguments

    def _properties(self, diagnostics: Diagnostics) -> list[tuple[JsonString, Expression]]:
        return [p for p in _properties(self.node, diagnostics) if p[0].text not in self.taken]


def _add(
    arguments: dict[str, Argument], key: JsonString, value: Expression, diagnostics: Diagnostics
) -> None:
    argument = Argument(key.text, value, span(key.range, value.range), key.range)
    if (first := arguments.setdefault(key.text, argument)) is not argument:
        diagnostics.add(repeated_argument(first, argument))


def _blocks(
    keys: tuple[JsonString, ...],
    node: Expression,
    wanted: tuple[str, ...],
    diagnostics: Diagnostics,
) -> Iterator[Block]:
    """Yields blocks. `keys` is their type and the labels found so far; `wanted` names the rest."""
    if wanted:
        properties = _properties(node, diagnostics)
        if not properties:
            detail = f"An object belongs here, with each {keys[0].text}'s {wanted[0]} as a key."
            diagnostics.error("Missing block label", detail, _opening(node))
        for key, value in properties:
            yield from _blocks((*keys, key), value, wanted[1:], diagnostics)
        return
    labels = tuple([key.text for key in keys[1:]])
    for body in _one_or_many(node):
        if body is node and not isinstance(body, JsonObject):
            _report_not_object(body, diagnostics)
        else:
            yield Block(keys[0].text, labels, JsonBody(body), keys[-1].range, body.range)


def _properties(node: Expression, diagnostics: Diagnostics) -> list[tuple[JsonString, Expression]]:
    properties: list[tuple[JsonString, Expression]] = []
    for item in _one_or_many(node):
        if isinstance(item, JsonObject):
            properties += item.items
        else:
            _report_not_object(item, diagnostics)
    return properties


def _one_or_many(node: Expression) -> tuple[Expression, ...]:
    if isinstance(node, Literal) and isinstance(node.value, Null):
        return ()
    return node.items if isinstance(node, TupleConstructor) else (node,)


def _report_not_object(node: Expression, diagnostics: Diagnostics) -> None:
    detail = "An object, or an array of objects, belongs here."
    diagnostics.error("Wrong kind of JSON value", detail, _opening(node))


def _opening(node: Expression) -> Range:
    return Range(node.range.source, node.range.start, node.range.start + 1)
