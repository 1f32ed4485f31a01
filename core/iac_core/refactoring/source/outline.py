"""Gives the blocks and arguments of a file in one shape for both syntaxes, without a schema."""

import re
from collections.abc import Iterator, Mapping

from msgspec import Struct

from iac_core.diagnostics import DiagnosticError, Diagnostics, Range, Source
from iac_core.hcl.analysis import as_list, as_pairs
from iac_core.hcl.body import Argument, Body, BodySpec
from iac_core.hcl.nodes import Expression, JsonObject, JsonString, Literal
from iac_core.hcl.syntax.files import parse_expression, parse_template
from iac_core.hcl.syntax.json_body import JsonBody
from iac_core.hcl.syntax.native_body import NativeBody

_OVERRIDES = dict.fromkeys(("override_resource", "override_data", "override_module"), 0)
_RESOURCE = {"lifecycle": 0, "provisioner": 1, "connection": 0}
_JSON_BLOCKS: Mapping[str, Mapping[str, int]] = {
    "": {
        **dict.fromkeys(("resource", "data", "ephemeral"), 2),
        **dict.fromkeys(("module", "variable", "output", "provider", "check"), 1),
        **dict.fromkeys(("terraform", "locals", "moved", "removed", "import", "variables"), 0),
        **dict.fromkeys(("run", "mock_provider"), 1),
        **_OVERRIDES,
    },
    **dict.fromkeys(("resource", "data", "ephemeral", "removed"), _RESOURCE),
    "terraform": {"required_providers": 0},
    "check": {"data": 2, "assert": 0},
    "dynamic": {"content": 0},
    "run": {"module": 0, "variables": 0, "plan_options": 0, "assert": 0, **_OVERRIDES},
    "mock_provider": _OVERRIDES,
}
"""The number of labels of each block that the language defines, by the block that holds it."""
_ONLY_ARGUMENTS = ("locals", "variables", "module", "variable", "output")
_JSON_CHARACTER = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.|.", re.DOTALL)


class Section(Struct, frozen=True, eq=False):
    """Represents a block, or a whole file, whose type is empty."""

    type: str
    labels: tuple[str, ...]
    header: Range
    """The header ends with the last label."""
    range: Range
    arguments: dict[str, Argument]
    sections: list["Section"]
    json: Expression | None = None
    """In the JSON syntax, this is the object that holds the arguments."""

    def of_type(self, type: str, *labels: str) -> list["Section"]:
        return [s for s in self.sections if s.type == type and s.labels[: len(labels)] == labels]

    def expression(self, name: str) -> Expression | None:
        return self.arguments[name].expression if name in self.arguments else None

    def descendants(self) -> Iterator["Section"]:
        for section in self.sections:
            yield section
            yield from section.descendants()


def outline(body: Body, source: Source, *, flat: bool = False) -> Section:
    """A `flat` file has only arguments, as a variable file does."""
    whole = Range(source, 0, len(source.text))
    return _section("variables" if flat else "", (), whole, whole, body)


def _section(
    type: str, labels: tuple[str, ...], header: Range, range: Range, body: Body
) -> Section:
    if isinstance(body, NativeBody):
        arguments, blocks, node = body.arguments, body.blocks, None
    else:
        assert isinstance(body, JsonBody)
        counts = {**_nested_blocks(type, body.node), **_JSON_BLOCKS.get(type, {})}
        spec = BodySpec(blocks={name: ("name",) * count for name, count in counts.items()})
        content, rest = body.partial(spec, Diagnostics())
        arguments, blocks, node = rest.just_arguments(Diagnostics()), content.blocks, body.node
    sections = [_section(b.type, b.labels, b.header, b.range, b.body) for b in blocks]
    return Section(type, labels, header, range, arguments, sections, node)


def _nested_blocks(type: str, node: Expression) -> dict[str, int]:
    """Finds the dynamic blocks, which bind names, and the blocks that lead to them."""
    if type in _ONLY_ARGUMENTS or not isinstance(node, JsonObject):
        return {}
    return {
        key.text: int(key.text == "dynamic")
        for key, value in node.items
        if all(isinstance(each, JsonObject) for each in as_list(value) or [value])
        and (key.text == "dynamic" or '"dynamic"' in value.range.text)
        and '"content"' in value.range.text
    }


def key_name(key: Expression) -> str | None:
    """Returns the name that an object's key spells out, unless it is computed."""
    if isinstance(key, JsonString):
        return None if "${" in key.text else key.text
    return key.value if isinstance(key, Literal) and isinstance(key.value, str) else None


def entry_of(expression: Expression, name: str) -> tuple[Expression, Expression] | None:
    """Returns the key and value that give an object this attribute. The last one wins."""
    pairs = reversed(as_pairs(expression) or ())
    return next((pair for pair in pairs if key_name(pair[0]) == name), None)


class _Quoted(Source):
    """Holds the text of a string, in which an expression is written."""

    def __init__(self, string: Range, text: str) -> None:
        super().__init__(string.source.name, text)
        self.string = string


def inside(string: Range, text: str, *, is_template: bool) -> Expression | None:
    """Parses the text of a string. `in_file` finds its ranges again, whatever the escapes."""
    try:
        return (parse_template if is_template else parse_expression)(_Quoted(string, text))
    except DiagnosticError:
        return None


def in_file(range: Range) -> Range:
    if not isinstance(range.source, _Quoted):
        return range
    string = range.source.string
    found = _JSON_CHARACTER.finditer(string.source.text, string.start + 1, string.end)
    starts = [each.start() for each in found]
    return Range(string.source, starts[range.start], starts[range.end])
