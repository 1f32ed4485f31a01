"""Writes one block with `for_each` or `count` in place of one for each instance."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from iac_core.hcl.write.blocks import BlockCode, CallCode, Expr
from iac_core.values.quoting import quote

_LABEL = "block-label"
"""This key cannot clash with an argument, since no argument has a hyphen in its name."""


def for_each_block(instances: Mapping[str, BlockCode]) -> BlockCode:
    """Writes one block: what the instances share is written once, and the rest in a table."""
    block, rows = _merged(list(instances.values()), "each.value")
    table: Expr = dict(zip(instances, rows, strict=True))
    if not any(rows):
        table = CallCode("toset", [quote(key) for key in instances])
    return replace(block, meta={"for_each": table})


def counted_blocks(instances: Sequence[BlockCode], table: str) -> list[BlockCode]:
    """Writes one block with `count`, after the local value that holds its table, if any."""
    block, rows = _merged(instances, f"local.{table}[count.index]")
    if not any(rows):
        return [replace(block, meta={"count": str(len(rows))})]
    counted = replace(block, meta={"count": f"length(local.{table})"})
    return [BlockCode("locals", (), {table: [*rows]}), counted]


def _merged(blocks: Sequence[BlockCode], row: str) -> tuple[BlockCode, list[dict[str, Expr]]]:
    """Returns a block that reads its differences from `row`, and the row for each instance."""
    rows: list[dict[str, Expr]] = [{} for _ in blocks]
    arguments: dict[str, Expr] = {}
    for name in dict.fromkeys(name for block in blocks for name in block.arguments):
        codes = [block.arguments.get(name) for block in blocks]
        if codes[0] is not None and all(code == codes[0] for code in codes):
            arguments[name] = codes[0]
            continue
        arguments[name] = f"try({row}.{name}, null)" if None in codes else f"{row}.{name}"
        for cells, code in zip(rows, codes, strict=True):
            if code is not None:
                cells[name] = code
    inner: list[BlockCode] = []
    for type in sorted({each.type for block in blocks for each in block.blocks}):
        groups = [[each for each in block.blocks if each.type == type] for block in blocks]
        if all(group == groups[0] for group in groups):
            inner += groups[0]
            continue
        dynamic, tables = _dynamic(type, groups, row)
        inner.append(dynamic)
        for cells, table in zip(rows, tables, strict=True):
            cells[type] = table
    return replace(blocks[0], arguments=arguments, blocks=inner), rows


def _dynamic(
    type: str, groups: list[list[BlockCode]], row: str
) -> tuple[BlockCode, list[list[Expr]]]:
    every = [block for group in groups for block in group]
    content, rows = _merged(every, f"{type}.value")
    meta: dict[str, Expr] = {"for_each": f"{row}.{type}"}
    if content.labels:
        meta["labels"] = [f"{type}.value.{_LABEL}"]
        for cells, block in zip(rows, every, strict=True):
            cells[_LABEL] = quote(block.labels[0])
    remaining = iter(rows)
    dynamic = BlockCode("dynamic", (type,), {}, [replace(content, type="content", labels=())], meta)
    return dynamic, [[next(remaining) for _ in group] for group in groups]
