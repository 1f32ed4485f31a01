"""Implements bodies in the native syntax."""

from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from iac_core.diagnostics import Diagnostic, DiagnosticError, Diagnostics, Range
from iac_core.hcl.body import Argument, Block, Body, BodySpec, Content
from iac_core.hcl.body_errors import (
    repeated_argument,
    report_missing,
    unsupported_argument,
    unsupported_block,
)
from iac_core.hcl.eval.repeated_keys import RepeatedKey, repeated_keys


class NativeBody(Struct, frozen=True, eq=False):
    arguments: dict[str, Argument]
    blocks: list[Block]
    range: Range
    repeated_keys: tuple[RepeatedKey, ...] = ()
    """A file's body holds all the file's repeated keys, so that they are cached with it."""

    @staticmethod
    def of(items: Iterable[Argument | Block], range: Range) -> "NativeBody":
        body = NativeBody({}, [], range)
        repeats: list[Diagnostic] = []
        for item in items:
            if isinstance(item, Block):
                body.blocks.append(item)
            elif (first := body.arguments.setdefault(item.name, item)) is not item:
                repeats.append(repeated_argument(first, item))
        if repeats:
            raise DiagnosticError(*repeats)
        return body

    def with_repeated_keys(self) -> "NativeBody":
        return replace(self, repeated_keys=tuple(self._find_repeated_keys(secret=False)))

    def _find_repeated_keys(self, *, secret: bool) -> Iterator[RepeatedKey]:
        secret = secret or "sensitive" in self.arguments or "ephemeral" in self.arguments
        for argument in self.arguments.values():
            yield from repeated_keys(argument.expression, secret=secret)
        for block in self.blocks:
            if isinstance(block.body, NativeBody):
                yield from block.body._find_repeated_keys(secret=secret)

    def content(self, spec: BodySpec, diagnostics: Diagnostics) -> Content:
        content, rest = self._split(spec, diagnostics)
        for argument in rest.arguments.values():
            diagnostics.add(unsupported_argument(argument.name, argument.name_range, spec))
        for block in rest.blocks:
            diagnostics.add(unsupported_block(block, spec))
        return content

    def partial(self, spec: BodySpec, diagnostics: Diagnostics) -> tuple[Content, Body]:
        return self._split(spec, diagnostics)

    def just_arguments(self, diagnostics: Diagnostics) -> dict[str, Argument]:
        for block in self.blocks:
            detail = f'Only arguments belong here. Did you mean "{block.type} = {{"?'
            diagnostics.error("Unexpected block", detail, block.header)
        return dict(self.arguments)

    def _split(self, spec: BodySpec, diagnostics: Diagnostics) -> tuple[Content, "NativeBody"]:
        content, rest = Content({}, []), NativeBody({}, [], self.range)
        for name, argument in self.arguments.items():
            (content if name in spec.arguments else rest).arguments[name] = argument
        for block in self.blocks:
            labels = spec.blocks.get(block.type)
            if labels is None:
                rest.blocks.append(block)
            elif len(labels) == len(block.labels):
                content.blocks.append(block)
            else:
                _report_labels(block, labels, diagnostics)
        report_missing(spec, content, self.range, diagnostics)
        return content, rest


def _report_labels(block: Block, labels: tuple[str, ...], diagnostics: Diagnostics) -> None:
    form = " ".join([block.type, *(f'"{label}"' for label in labels), "{"])
    summary = "Missing block label" if len(block.labels) < len(labels) else "Extra block label"
    diagnostics.error(summary, f"This block is written: {form}", block.header)
