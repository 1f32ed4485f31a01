"""Makes placeholder blocks for the resources that imports name and that have no block yet."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from iac_core.addresses.resources import ConfigAddress, ResourceName
from iac_core.config.blocks import Import
from iac_core.config.module import Module
from iac_core.diagnostics import Code, Diagnostic, DiagnosticError, Range, error
from iac_core.hcl.write.blocks import BlockCode, Expr, blocks_text
from iac_core.values.quoting import quote

_FILE = "(imports).placeholders.tf"


class Placeholder(Struct, frozen=True):
    imports: Sequence[Import]
    is_counted: bool = False
    """`is_counted` says that the keys are numbers, which only evaluating them can show."""

    @property
    def name(self) -> ResourceName:
        return self.imports[0].resource

    @property
    def address(self) -> ConfigAddress:
        return ConfigAddress((), self.name)

    @property
    def provider(self) -> dict[str, Expr]:
        """Returns the resource's `provider` argument, if it needs one."""
        named = next((block.provider for block in self.imports if block.provider), None)
        return {"provider": str(named)} if named else {}

    def block(self) -> BlockCode:
        """Returns a block with no arguments, which has the instances that the imports name."""
        meta = self.provider
        if tables := [_instances(block) for block in self.imports if block.key is not None]:
            keys = f"merge({', '.join(tables)})"
            meta |= {"count": f"length({keys})"} if self.is_counted else {"for_each": keys}
        return BlockCode("resource", (self.name.type, self.name.name), meta=meta)


class Placeholders:
    """Holds placeholders in a file that is never shown. Their errors go to the import blocks."""

    def __init__(self, resources: Iterable[Placeholder]) -> None:
        self.resources = {resource.address: resource for resource in resources}
        texts = [blocks_text([resource.block()]) for resource in self.resources.values()]
        self.files = {_FILE: "".join(texts)} if texts else {}
        self._ends = list(accumulate(map(len, texts)))

    def counted(self, diagnostics: Iterable[Diagnostic]) -> "Placeholders | None":
        """Switches to `count` where imports missed the keys of a `for_each`, or returns None."""
        missed = {d.address for d in diagnostics if d.code is Code.NO_IMPORT_TARGET}
        resources = [replace(r, is_counted=str(b) in missed) for b, r in self.resources.items()]
        return Placeholders(resources) if any(each.is_counted for each in resources) else None

    def relocated(self, diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
        imports = [resource.imports[0].range for resource in self.resources.values()]

        def place(range: Range) -> Range:
            is_here = range.source.name == _FILE
            return imports[bisect_right(self._ends, range.start)] if is_here else range

        return [
            replace(
                each,
                range=each.range and place(each.range),
                related=tuple((place(range), text) for range, text in each.related),
            )
            for each in diagnostics
        ]

    @contextmanager
    def reporting_at_imports(self) -> Iterator[None]:
        try:
            yield
        except DiagnosticError as failure:
            failure.diagnostics = tuple(self.relocated(failure.diagnostics))
            raise


def _instances(block: Import) -> str:
    assert block.key is not None
    key = f"(\n{block.key.range.text}\n)"
    if block.for_each is None:
        return f"{{ {key} = true }}"
    # The key is written in terms of `each`, so a loop variable takes that name.
    each = f"[for k, v in (\n{_native(block.for_each.range)}\n) : {{ key = k, value = v }}]"
    return f"{{ for each in {each} : {key} => true... }}"


def _native(expression: Range) -> str:
    """Rewrites JSON as HCL, from which it differs by escaped quotes inside interpolations."""
    if not expression.source.name.endswith(".json"):
        return expression.text

    def string(match: re.Match[str]) -> str:
        text = msgspec.json.decode(match[0], type=str)
        return f'"{text}"' if "${" in text else quote(text)

    return re.sub(r'"(?:[^"\\]|\\.)*"', string, expression.text)


def placeholders_for(root: Module) -> list[Placeholder]:
    wanted: dict[ResourceName, list[Import]] = {}
    for block in root.imports:
        if not block.modules and block.resource not in root.resources:
            wanted.setdefault(block.resource, []).append(block)
    for blocks in wanted.values():
        _check_keys(blocks)
    return [Placeholder(wanted[name]) for name in sorted(wanted, key=str)]


def _check_keys(blocks: Sequence[Import]) -> None:
    block = next((block for block in blocks if block.key is not None), None)
    if block and all(each.for_each is None for each in blocks):
        raise error(
            "Cannot generate configuration for one instance",
            f"{block.to_range.text} says nothing of the other instances of {block.resource}. "
            "Write its block, or import them all with for_each.",
            block.to_range,
        )
