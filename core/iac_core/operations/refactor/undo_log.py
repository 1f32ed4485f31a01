"""Keeps what it takes to undo a root's latest refactorings.

Text that only went to another file is kept as its position there, so no secret is stored.
"""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from iac_core.backends.workspaces import data_dir
from iac_core.diagnostics import reported
from iac_core.operations.refactor.model import Refactoring, Renamed, Transfer
from iac_core.operations.refactor.records import VERSION, Versioned, read_record, write_record
from iac_core.operations.refactor.scope import digest, digest_on_disk
from iac_core.refactoring.source.editor import FileEdit, Splice
from iac_core.runtime.settings import Settings

_MOST_KEPT = 20
_LINE = re.compile(r"\S(?:.*\S)?")
_WORD = re.compile(r'([^\s"]+)')

Piece = str | tuple[int, int, int]
"""A piece is text, or the number of an edited file with a start and an end in it."""


class UndoFile(Struct, frozen=True):
    path: str
    """The path is relative to the top."""
    before: str
    after: str
    """Both are digests, which are empty for a file that is not there."""
    splices: tuple[tuple[int, int, tuple[Piece, ...]], ...]
    holds_values: bool = False


class UndoEntry(Struct, frozen=True):
    title: str
    top: str
    """The top is relative to the root's directory."""
    files: tuple[UndoFile, ...]
    renamed: Renamed | None = None
    transfer: Transfer | None = None


class _Log(Versioned, frozen=True):
    entries: tuple[UndoEntry, ...]


def _path(settings: Settings) -> Path:
    return settings.folder / data_dir(settings.folder, settings.environ) / "iac-tui" / "undo.json"


def entries(settings: Settings) -> list[UndoEntry]:
    """Leaves out the latest ones if their files are as before, as after `git checkout`."""
    log = read_record(_path(settings), _Log)
    found, folder = list(log.entries) if log else [], settings.folder.resolve()
    while found and all(
        digest_on_disk(folder / found[-1].top / file.path) == file.before
        for file in found[-1].files
    ):
        found.pop()
    return found


def store(settings: Settings, kept: Sequence[UndoEntry]) -> None:
    with reported("record the refactoring", str(_path(settings))):
        write_record(_path(settings), _Log(VERSION, tuple(kept[-_MOST_KEPT:])))


def entry_for(settings: Settings, refactoring: Refactoring) -> UndoEntry:
    places: dict[str, Piece] = {}
    for number, edit in enumerate(refactoring.files):
        for splice, start in _placed(edit):
            for found in (*_LINE.finditer(splice.text), *_WORD.finditer(splice.text)):
                places[found[0]] = (number, start + found.start(), start + found.end())
    top = refactoring.top
    files = tuple(
        UndoFile(
            os.path.relpath(edit.path, top),
            digest(edit.before),
            digest(edit.after),
            tuple(
                (start, start + len(s.text), _pieces((edit.before or "")[s.start : s.end], places))
                for s, start in _placed(edit)
            ),
            edit.holds_values,
        )
        for edit in refactoring.files
    )
    relative = os.path.relpath(top, settings.folder.resolve())
    return UndoEntry(refactoring.title, relative, files, refactoring.renamed, refactoring.transfer)


def _placed(edit: FileEdit) -> list[tuple[Splice, int]]:
    """Gives each splice with its start in the edited text. Overlapping ones are trimmed."""
    placed, position, length = [], 0, 0
    for splice in sorted(edit.splices, key=lambda each: (each.start, each.end)):
        start, end = max(splice.start, position), max(splice.end, position)
        length += start - position
        placed.append((Splice(start, end, splice.text), length))
        position, length = end, length + len(splice.text)
    return placed


def _pieces(text: str, places: dict[str, Piece]) -> tuple[Piece, ...]:
    pieces: list[Piece] = []
    for line in text.splitlines(keepends=True):
        if (bare := line.strip()) in places:
            start, _, end = line.partition(bare)
            pieces += [start, places[bare], end]
        else:
            # A line may have changed on its way, as when a module's source is spelled anew.
            pieces += [places.get(part, part) for part in _WORD.split(line)]
    return tuple(piece for piece in pieces if piece)


def text_of(pieces: Sequence[Piece], texts: Sequence[str]) -> str:
    return "".join(p if isinstance(p, str) else texts[p[0]][p[1] : p[2]] for p in pieces)
