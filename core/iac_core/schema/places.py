"""Finds where in a body a part of its value was written."""

from iac_core.diagnostics import Range
from iac_core.hcl.analysis import as_list, as_pairs
from iac_core.hcl.body import Block, Body
from iac_core.hcl.nodes import Expression, JsonString, Literal
from iac_core.schema.dynamic import Dynamic
from iac_core.schema.layout import Blocks, is_legacy, layout_of
from iac_core.schema.model import BlockSchema, Nesting
from iac_core.values.model import Value
from iac_core.values.paths import Index, Path, step_key


def range_of(body: Body, block: BlockSchema, path: Path) -> Range:
    """Returns the narrowest place that is certain to hold that part."""
    return _in_body(body, block, is_legacy(block), path) or body.range


def _in_body(body: Body, schema: BlockSchema, legacy: bool, path: Path) -> Range | None:
    layout = layout_of(body, schema, legacy)
    name, rest = path[0] if path else None, path[1:]
    if not isinstance(name, str):
        return None
    if name in layout.arguments:
        return _in_expression(layout.arguments[name][0].expression, rest)
    blocks = layout.blocks.get(name)
    if blocks is None or not blocks.written:
        return None
    key = None
    if rest and isinstance(rest[0], Index):
        key, rest = rest[0].key, rest[1:]
    entry = _entry(blocks, key)
    if entry is None:
        return blocks.written[0].header
    return _in_body(entry.body, blocks.nested.schema, blocks.legacy, rest) or entry.header


def _entry(blocks: Blocks, key: Value | None) -> Block | Dynamic | None:
    if len(blocks.written) == 1:
        return blocks.written[0]
    for position, entry in enumerate(blocks.written):
        if isinstance(entry, Dynamic):
            return None
        if entry.labels == (key,) or (blocks.nested.nesting is Nesting.LIST and position == key):
            return entry
    return None


def _in_expression(expression: Expression, path: Path) -> Range:
    for step in path:
        key = step_key(step)
        parts: dict[Value, Expression] = dict(enumerate(as_list(expression) or ()))
        for name, value in as_pairs(expression) or ():
            if isinstance(name, (Literal, JsonString)):
                parts[name.value if isinstance(name, Literal) else name.text] = value
        if key not in parts:
            break
        expression = parts[key]
    return expression.range
