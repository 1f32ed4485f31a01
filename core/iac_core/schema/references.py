"""Finds the expressions in a body, and leaves mistakes for decoding to report."""

from collections.abc import Iterator

from iac_core.hcl.body import Body
from iac_core.hcl.nodes import Expression
from iac_core.schema.dynamic import Dynamic
from iac_core.schema.layout import is_legacy, layout_of
from iac_core.schema.model import BlockSchema
from iac_core.values.paths import Path

Found = tuple[Path, Expression, frozenset[str]]
"""Each has the attribute or block that an expression sets, and the iterators in scope."""


def expressions(body: Body, block: BlockSchema) -> list[Found]:
    return list(_expressions(body, block, is_legacy(block), (), frozenset()))


def arguments(body: Body, block: BlockSchema) -> Iterator[Expression]:
    """Yields the expressions of arguments, but not dynamic blocks' `for_each` and `labels`."""
    return _arguments(body, block, is_legacy(block))


def _arguments(body: Body, schema: BlockSchema, legacy: bool) -> Iterator[Expression]:
    layout = layout_of(body, schema, legacy)
    yield from (argument.expression for argument, _ in layout.arguments.values())
    for blocks in layout.blocks.values():
        for entry in blocks.written:
            yield from _arguments(entry.body, blocks.nested.schema, blocks.legacy)


def _expressions(
    body: Body, schema: BlockSchema, legacy: bool, path: Path, iterators: frozenset[str]
) -> Iterator[Found]:
    layout = layout_of(body, schema, legacy)
    for name, (argument, _) in layout.arguments.items():
        yield (*path, name), argument.expression, iterators
    for name, blocks in layout.blocks.items():
        here = (*path, name)
        for entry in blocks.written:
            inside = iterators
            if isinstance(entry, Dynamic):
                yield here, entry.for_each, iterators
                inside = iterators | {entry.iterator}
                yield from ((here, label, inside) for label in entry.labels)
            yield from _expressions(entry.body, blocks.nested.schema, blocks.legacy, here, inside)
