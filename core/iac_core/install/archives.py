"""Unpacks zip and tar archives, which come from strangers."""

import lzma
import os
import shutil
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO

from msgspec import Struct

from iac_core.diagnostics import DiagnosticError, error

MAX_BYTES = 8 << 30
MAX_ENTRIES = 200_000
_LONGEST_LINK = 4096
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, KeyError)
# What zipfile raises for an encrypted entry or an unknown method of compression.
_UNSUPPORTED = (RuntimeError, NotImplementedError)


class _Entry(Struct, frozen=True):
    """A folder has neither content nor a link."""

    name: str
    content: IO[bytes] | None = None
    size: int = 0
    mode: int = 0
    link: str = ""


def extract(archive: Path, into: Path) -> None:
    """Raises `DiagnosticError` for a bad archive, which may leave `into` half filled."""
    into.mkdir(parents=True, exist_ok=True)
    try:
        entries = _tar_entries(archive) if tarfile.is_tarfile(archive) else _zip_entries(archive)
        _write(entries, into.resolve())
    except (*_DAMAGE, *_UNSUPPORTED) as problem:
        raise _refusal(f"It is not a zip or tar archive that can be read: {problem}.") from None


def _write(entries: Iterator[_Entry], root: Path) -> None:
    links, total = [], 0
    for count, entry in enumerate(entries, 1):
        total += entry.size
        if total > MAX_BYTES or count > MAX_ENTRIES:
            raise _refusal(f"It holds more than {MAX_BYTES >> 30} GiB or {MAX_ENTRIES} entries.")
        name = PurePosixPath(entry.name)
        if name.is_absolute() or ".." in name.parts:
            raise _escape(entry)
        if entry.link:
            links.append(entry)
        elif entry.content is None:
            (root / name).mkdir(parents=True, exist_ok=True)
        else:
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            with entry.content, (root / name).open("wb") as file:
                shutil.copyfileobj(entry.content, file, 1 << 20)
            (root / name).chmod(0o755 if entry.mode & 0o111 else 0o644)
    _link(links, root)


def _link(links: list[_Entry], root: Path) -> None:
    """Links are made last, so that nothing is written through one."""
    for entry in links:
        place = root / entry.name
        if not Path(os.path.realpath(place.parent)).is_relative_to(root):
            raise _escape(entry)
        place.parent.mkdir(parents=True, exist_ok=True)
        if os.path.lexists(place):
            raise _refusal(f"Its entry {entry.name!r} is both a link and something else.")
        place.symlink_to(entry.link)
    # Where one link leads depends on the others.
    for entry in links:
        if not Path(os.path.realpath(root / entry.name)).is_relative_to(root):
            (root / entry.name).unlink()
            raise _escape(entry)


def _zip_entries(archive: Path) -> Iterator[_Entry]:
    with zipfile.ZipFile(archive) as opened:
        for member in opened.infolist():
            mode = member.external_attr >> 16
            if member.is_dir():
                yield _Entry(member.filename)
            elif stat.S_ISLNK(mode):
                with opened.open(member) as target:
                    yield _Entry(member.filename, link=os.fsdecode(target.read(_LONGEST_LINK)))
            else:
                yield _Entry(member.filename, opened.open(member), member.file_size, mode)


def _tar_entries(archive: Path) -> Iterator[_Entry]:
    with tarfile.open(archive) as opened:
        for member in opened:
            if member.isdir():
                yield _Entry(member.name)
            elif member.issym():
                yield _Entry(member.name, link=member.linkname)
            elif (member.isfile() or member.islnk()) and (content := opened.extractfile(member)):
                size = opened.getmember(member.linkname).size if member.islnk() else member.size
                yield _Entry(member.name, content, size, member.mode)
            else:
                raise _refusal(f"Its entry {member.name!r} is not a file, a directory or a link.")


def _escape(entry: _Entry) -> DiagnosticError:
    return _refusal(
        f"Its entry {entry.name!r} leads outside the directory that it is unpacked into."
    )


def _refusal(detail: str) -> DiagnosticError:
    return error("Archive refused", detail)
