"""Decodes each configuration directory of a repository once, for all the roots that use it."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from iac_core.addresses.resources import ResourceName
from iac_core.config.blocks import Repetition
from iac_core.config.decoding import decode_module
from iac_core.config.files import Files
from iac_core.config.module import Module
from iac_core.config.resources import MODES
from iac_core.diagnostics import DiagnosticError, Diagnostics, Source, collecting
from iac_core.hcl.body import Block, Body, BodySpec
from iac_core.hcl.nodes import Expression
from iac_core.hcl.syntax.files import parse_file
from iac_core.hcl.syntax.json_body import JsonBody
from iac_core.hcl.syntax.native_body import NativeBody

_REPEATED = BodySpec(blocks={"module": ("name",), **dict.fromkeys(MODES, ("type", "name"))})


class Folder:
    """Holds one decoded directory. Messages name its files from the repository's top."""

    def __init__(self, top: Path, path: Path) -> None:
        self.path = path
        name, diagnostics, files = os.path.relpath(path, top), Diagnostics(), Files(top, {})
        self.module = Module(name, is_empty=True, is_whole=False)
        with collecting(diagnostics):
            self.module = decode_module(files, name, diagnostics)
        self.errors = tuple(each for each in diagnostics if each.is_error)
        self.texts = files.texts
        self.links = [top / file for file in files.texts if os.path.islink(top / file)]
        """`links` holds the configuration files that are symbolic links."""

    def mentions(self, *words: str) -> bool:
        """Tells whether a file may hold any of the words. JSON can spell a letter as an escape."""
        return any(word in text for text in self.texts.values() for word in (*words, "\\u"))

    @cached_property
    def expressions(self) -> list[tuple[Block | None, list[Expression]]]:
        """Returns all expressions, by the resource or module call that holds them, if one does."""
        found: list[tuple[Block | None, list[Expression]]] = []
        for name, text in self.texts.items():
            with suppress(DiagnosticError):
                content, rest = parse_file(Source(name, text)).partial(_REPEATED, Diagnostics())
                found += [(block, list(_written(block.body))) for block in content.blocks]
                found.append((None, list(_written(rest))))
        return found

    def repetition(self, block: Block | None) -> Repetition | None:
        if block is None:
            return None
        if block.type == "module":
            call = self.module.calls.get(block.labels[0])
            return call.repetition if call else None
        resource = self.module.resources.get(ResourceName(MODES[block.type], *block.labels))
        return resource.repetition if resource else None


class Folders:
    def __init__(self, top: Path) -> None:
        self.top = top
        self._decoded: dict[Path, Folder] = {}

    def __getitem__(self, path: Path) -> Folder:
        if path not in self._decoded:
            self._decoded[path] = Folder(self.top, path)
        return self._decoded[path]


def called_folder(caller: Path, source: str) -> Path:
    """Returns the folder that a local source names, with links followed."""
    return Path(os.path.realpath(os.path.normpath(caller / source.replace("\\", "/"))))


def _written(body: Body) -> Iterator[Expression]:
    """Leaves out `depends_on`, which reads no value."""
    if isinstance(body, NativeBody | JsonBody):
        arguments = body.just_arguments(Diagnostics())
        yield from (each.expression for each in arguments.values() if each.name != "depends_on")
    if isinstance(body, NativeBody):
        for block in body.blocks:
            yield from _written(block.body)
