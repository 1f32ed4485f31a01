"""Collects edits to ranges of source files. Every other byte stays, and nothing is written."""

import os
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from iac_core.config.files import is_configuration_file
from iac_core.diagnostics import DiagnosticError, Diagnostics, Range, Source, error, reported
from iac_core.hcl.syntax.files import decode_source, parse_file, read_bytes
from iac_core.masking.variable_files import hiding_values
from iac_core.refactoring.source.outline import Section, in_file, outline

_HIDDEN = "(not shown)"


class Splice(Struct, frozen=True, order=True):
    start: int
    end: int
    text: str


class FileEdit(Struct, frozen=True):
    """Holds one file before and after a refactoring. None stands for a file that is not there."""

    path: Path
    """The path has its links followed."""
    name: str
    before: str | None
    after: str | None
    splices: tuple[Splice, ...]
    shown: tuple[str, str]
    """These are the two texts for a diff, without variables' values that the edit leaves alone."""
    holds_values: bool
    """This is set for a variable file."""


def spliced(text: str, splices: Iterable[Splice]) -> str:
    parts, position = [], 0
    for splice in sorted(splices, key=lambda each: (each.start, each.end)):
        parts += [text[position : splice.start], splice.text]
        position = max(position, splice.end)
    return "".join([*parts, text[position:]])


def exact_text(path: Path) -> str | None:
    """Reads a file so that `exact_bytes` gives the same bytes back, whatever they are."""
    if not os.path.exists(path):
        return None
    return read_bytes(path, str(path)).decode(errors="surrogateescape")


def exact_bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def configuration_names(folder: Path) -> tuple[str, ...]:
    """Lists a `.tf` file even if a `.tofu` file hides it, since Terraform reads that one."""
    with reported("read the directory", str(folder)), os.scandir(folder) as entries:
        return tuple(
            sorted(e.name for e in entries if is_configuration_file(e.name) and e.is_file())
        )


class SourceFile:
    def __init__(self, path: Path, name: str, *, holds_values: bool) -> None:
        self.path = path
        self.holds_values = holds_values
        self.exact = exact_text(path)
        self.source = decode_source(exact_bytes(self.exact or ""), name)
        self.newline = "\r\n" if "\r\n" in self.source.text else "\n"

    @cached_property
    def top(self) -> Section:
        if self.holds_values:
            with hiding_values(self.source):
                return outline(parse_file(self.source, cached=False), self.source, flat=True)
        cached = is_configuration_file(os.path.basename(self.source.name))
        return outline(parse_file(self.source, cached=cached), self.source)

    @property
    def shift(self) -> int:
        """Returns how far a byte-order mark puts `exact` ahead of the source's text."""
        return len(self.exact or "") - len(self.source.text)

    def in_exact(self, splices: Iterable[Splice]) -> list[Splice]:
        return [Splice(s.start + self.shift, s.end + self.shift, s.text) for s in splices]

    def values(self) -> list[Range]:
        """Returns where a variable file or a test gives variables their values."""
        if not self.exact or is_configuration_file(os.path.basename(self.source.name)):
            return []
        owners = [self.top, *self.top.of_type("run")]
        given = [self.top, *(each for owner in owners for each in owner.of_type("variables"))]
        return [argument.expression.range for each in given for argument in each.arguments.values()]


class Editor:
    """Reads each file once, however many links lead to it. Files are named from `base`."""

    def __init__(self, base: Path, downloads: Iterable[Path] = ()) -> None:
        self._base = base
        self._downloads = tuple(downloads)
        self._by_source: dict[int, SourceFile] = {}
        self._splices: dict[SourceFile, dict[Splice, None]] = defaultdict(dict)
        self.files: dict[Path, SourceFile] = {}
        self.listings: dict[Path, tuple[str, ...]] = {}
        self.doubts = Diagnostics()
        """These are the places that cannot be rewritten for certain."""

    def name(self, path: Path) -> str:
        return os.path.relpath(path, self._base)

    def file(self, path: Path, *, holds_values: bool = False) -> SourceFile:
        real = path.resolve()
        if real not in self.files:
            # Only the name that the language reads it by tells a link's syntax.
            name = self.name(real if real.suffix == path.suffix else path)
            file = self.files[real] = SourceFile(real, name, holds_values=holds_values)
            self._by_source[id(file.source)] = file
        return self.files[real]

    def module(self, folder: Path) -> list[SourceFile]:
        if folder not in self.listings:
            self.listings[folder] = configuration_names(folder)
        return [self.file(folder / name) for name in self.listings[folder]]

    def sections(self, folder: Path, type: str, *labels: str) -> list[Section]:
        return [s for file in self.module(folder) for s in file.top.of_type(type, *labels)]

    def file_of(self, source: Source) -> SourceFile:
        # The parser's cache may give back an equal source in place of the one that it was given.
        return self._by_source.get(id(source)) or next(
            file for file in self.files.values() if file.source == source
        )

    def is_downloaded(self, path: Path) -> bool:
        return any(path.is_relative_to(folder) for folder in self._downloads)

    def is_edited(self, file: SourceFile) -> bool:
        return file in self._splices

    def start_over(self) -> None:
        self._splices.clear()

    def replace(self, range: Range, text: str) -> None:
        """The lines of `text` end in LF, and are given the file's own line ends."""
        range = in_file(range)
        file = self.file_of(range.source)
        self._splices[file][Splice(range.start, range.end, text.replace("\n", file.newline))] = None

    def insert(self, source: Source, at: int, text: str) -> None:
        self.replace(Range(source, at, at), text)

    def rename(self, range: Range, old: str, new: str) -> None:
        """Replaces the name with which the range ends, but for quotes and brackets."""
        at = range.text.rfind(old)
        if at < 0:
            self.doubt(in_file(range), f"{old} is spelled with escapes here. Write it plainly.")
        else:
            self.replace(Range(range.source, range.start + at, range.start + at + len(old)), new)

    def append(self, path: Path, blocks: str, newline: str = "\n", *, as_is: bool = False) -> None:
        """Adds blocks to a file, which keeps a missing final newline. A new file has `newline`.

        The blocks get the file's line ends, unless they go `as_is`.
        """
        file = self.file(path)
        text = file.source.text
        if not text:
            file.newline = newline
            before, after = int(self.is_edited(file)), 1
        else:
            before, after = (1, 1) if text.endswith("\n") else (2, 0)
        blocks = blocks.removesuffix("\n")
        blocks = blocks if as_is else blocks.replace("\r\n", "\n").replace("\n", file.newline)
        added = file.newline * before + blocks + file.newline * after
        self._splices[file][Splice(len(text), len(text), added)] = None

    def file_for(self, folder: Path, stem: str, suffix: str = ".tf") -> Path:
        """Chooses a file to add blocks to: one that is read, and that no other module shares."""
        names = (f"{stem}{suffix}" if n == 1 else f"{n}_{stem}{suffix}" for n in range(1, 1000))
        for path in (folder / name for name in names):
            is_hidden = path.with_name(path.name.replace(".tf", ".tofu")).exists()
            is_taken = path.is_symlink() or (suffix.endswith(".json") and path.exists())
            if not is_taken and not (is_hidden and ".tf" in suffix):
                return path
        raise error("No free file name", f"{self.name(folder)} has too many files like {stem}.")

    def doubt(self, range: Range | None, detail: str) -> None:
        self.doubts.error("Cannot rewrite this safely", detail, range and in_file(range))

    def edits(self) -> tuple[FileEdit, ...]:
        """Raises if anything is in doubt, or belongs to a downloaded module."""
        self.doubts.raise_errors()
        for file in self._splices:
            if self.is_downloaded(file.path):
                raise downloaded(file.source.name)
        edits = (file_edit(file, file.in_exact(splices)) for file, splices in self._splices.items())
        return tuple(sorted(edits, key=lambda edit: edit.name))


def downloaded(what: str) -> DiagnosticError:
    return error(
        "A downloaded module is never edited",
        f"{what} belongs to a module that init has downloaded, and would replace. Make the change "
        "in that module's own source.",
    )


def file_edit(file: SourceFile, splices: list[Splice]) -> FileEdit:
    """The splices count from the start of the file's exact text."""
    exact = file.exact or ""
    values = (Splice(v.start, v.end, _HIDDEN + "\n" * v.text.count("\n")) for v in file.values())
    hidden = [
        value
        for value in file.in_exact(values)
        if not any(value.start <= each.start <= value.end for each in splices)
    ]
    shown = readable(spliced(exact, hidden)), readable(spliced(exact, [*hidden, *splices]))
    after, name = spliced(exact, splices), file.source.name
    return FileEdit(file.path, name, file.exact, after, tuple(splices), shown, file.holds_values)


def readable(text: str) -> str:
    """Returns a file's exact text as the language reads it."""
    return exact_bytes(text).decode("utf-8-sig", errors="replace")
