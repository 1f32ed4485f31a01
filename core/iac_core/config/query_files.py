"""Decodes the root module's `.tfquery.hcl` files, which only `query` reads."""

from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from iac_core.config.block_reader import BlockReader, check_name
from iac_core.config.blocks import Local, ProviderReference, Repetition
from iac_core.config.decoding import decode_blocks, duplicate
from iac_core.config.meta_arguments import provider_reference
from iac_core.config.module import Module
from iac_core.config.repetition import repetition
from iac_core.diagnostics import Diagnostics, Range, collecting, error, reported
from iac_core.hcl.analysis import free_traversals
from iac_core.hcl.body import Block, Body, BodySpec
from iac_core.hcl.nodes import AttributeStep, Expression, Traversal
from iac_core.hcl.syntax.files import parse_configuration, read_source

_SUFFIXES = (".tfquery.hcl", ".tfquery.json")
_FILE = BodySpec(
    blocks={"list": ("type", "name"), "provider": ("name",), "variable": ("name",), "locals": ()}
)
_LIST = BodySpec(
    frozenset({"provider", "count", "for_each", "include_resource", "limit"}), blocks={"config": ()}
)


class ListBlock(Struct, frozen=True):
    type: str
    name: str
    range: Range
    provider: ProviderReference
    repetition: Repetition | None
    include_resource: Expression | None
    limit: Expression | None
    config: Body | None

    @property
    def address(self) -> str:
        return f"list.{self.type}.{self.name}"


class QueryFiles(Struct, frozen=True):
    lists: dict[str, ListBlock]
    """The lists are keyed by address."""
    locals: dict[str, Local]
    """These local values read lists, and are keyed as `local.NAME`."""
    additions: Module
    """These variables, providers and other local values join the root module's."""


def query_name(traversal: Traversal) -> str:
    """Returns the `list.TYPE.NAME` or `local.NAME` that a traversal starts with, or nothing."""
    length = {"list": 2, "local": 1}.get(traversal.root, 0)
    names = [step.name for step in traversal.steps[:length] if isinstance(step, AttributeStep)]
    return ".".join([traversal.root, *names]) if length and len(names) == length else ""


def find_query_files(folder: Path) -> list[Path]:
    with reported("read the directory", str(folder)):
        paths = [path for path in folder.iterdir() if path.name.endswith(_SUFFIXES)]
    return sorted(each for each in paths if not each.name.startswith(".") and each.is_file())


def read_query_files(folder: Path, diagnostics: Diagnostics) -> QueryFiles:
    blocks: list[Block] = []
    for path in find_query_files(folder):
        with collecting(diagnostics):
            body = parse_configuration(read_source(path, path.name), diagnostics)
            blocks += body.content(_FILE, diagnostics).blocks
    lists: dict[str, ListBlock] = {}
    for block in blocks:
        if block.type == "list":
            with collecting(diagnostics):
                each = _decode_list(block, diagnostics)
                if (first := lists.setdefault(each.address, each)) is not each:
                    raise duplicate("list block", each.address, first.range, each.range)
    module = decode_blocks([block for block in blocks if block.type != "list"], diagnostics)
    late = _reading_lists(module.locals)
    early = {name: each for name, each in module.locals.items() if f"local.{name}" not in late}
    return QueryFiles(lists, late, replace(module, locals=early))


def _decode_list(block: Block, diagnostics: Diagnostics) -> ListBlock:
    parts = BlockReader([block], _LIST, diagnostics)
    type, name = block.labels
    check_name(name, "list block name", block.header, diagnostics)
    provider, config = parts.expression("provider"), parts.single("config")
    if provider is None:
        detail = f"A list block names its provider, as in provider = {type.partition('_')[0]}."
        raise error('Missing "provider" argument', detail, block.header)
    return ListBlock(
        type,
        name,
        block.header,
        provider_reference(provider, diagnostics),
        repetition(parts, None),
        parts.expression("include_resource"),
        parts.expression("limit"),
        config.body if config else None,
    )


def _reading_lists(locals: dict[str, Local]) -> dict[str, Local]:
    late: dict[str, Local] = {}
    while found := {
        f"local.{name}": local
        for name, local in locals.items()
        if f"local.{name}" not in late
        if any(t.root == "list" or query_name(t) in late for t in free_traversals(local.expression))
    }:
        late |= found
    return late
