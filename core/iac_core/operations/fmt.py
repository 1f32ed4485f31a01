"""Finds configuration files, formats them, and writes back those that change."""

import os
import signal
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from functools import partial
from hashlib import sha256
from pathlib import Path
from threading import Thread

from msgspec import Struct
from msgspec.structs import replace

from iac_core import cache, disk
from iac_core.diagnostics import Diagnostic, DiagnosticError, error, reported
from iac_core.hcl.syntax.files import decode_source, parse_file, read_bytes
from iac_core.hcl.syntax.parse_cache import code_stamp
from iac_core.hcl.write.formatter import format_file
from iac_core.masking.variable_files import hiding_values

SUFFIXES = (".tf", ".tofu", ".tfvars", ".tftest.hcl", ".tofutest.hcl", ".tfquery.hcl")
_STANDARD_INPUT = "<stdin>"
_CACHE = "formatted"
_BYTES_PER_PROCESS = 200_000
"""A smaller share is formatted in less time than another process takes to start."""


class FormatRequest(Struct, frozen=True):
    """Says which files to format. Targets are files or directories, found from `folder`."""

    folder: Path
    targets: tuple[str, ...] = (".",)
    recursive: bool = False
    write: bool = True
    diff: bool = False
    processes: int = 1
    """More than one forks this process, which is safe only if it has no other threads."""


class FormattedFile(Struct, frozen=True):
    """Holds what became of one file. With an error, the file on disk is as it was."""

    name: str
    original: bytes = b""
    formatted: bytes = b""
    diff: bytes = b""
    diagnostics: tuple[Diagnostic, ...] = ()

    @property
    def changed(self) -> bool:
        return self.formatted != self.original


def format_files(request: FormatRequest) -> tuple[FormattedFile, ...]:
    """Returns a result for each file, and each target that failed, in the order of the walk."""
    files = list(_find(request))
    key = sha256(code_stamp() + os.fsencode(repr((request.folder, request.targets)))).hexdigest()
    saved = cache.read(_CACHE, key) or b""
    known = set(saved.split())
    unknown = [i for i, f in enumerate(files) if not f.diagnostics and _digest(f) not in known]
    for index, file in zip(unknown, _format_all([files[i] for i in unknown], request), strict=True):
        files[index] = file
    # A file of variables may be little more than a password, which its digest would give away.
    tidy = [f for f in files if not (f.changed or f.diagnostics or f.name.endswith(".tfvars"))]
    if (digests := b" ".join(map(_digest, tidy))) != saved:
        cache.write(_CACHE, key, digests)
    if request.write:
        files = [_written(file, request.folder) if file.changed else file for file in files]
    return tuple(map(_with_diff, files) if request.diff else files)


def format_input(data: bytes, *, diff: bool = False) -> FormattedFile:
    """Formats text that is in no file, such as standard input."""
    file = _format(FormattedFile(_STANDARD_INPUT, data, data), verify=True)
    return _with_diff(file) if diff else file


def _digest(file: FormattedFile) -> bytes:
    return sha256(file.original).hexdigest().encode()


def _failed(file: FormattedFile, failure: DiagnosticError) -> FormattedFile:
    return replace(file, formatted=file.original, diagnostics=failure.diagnostics)


def _find(request: FormatRequest) -> Iterator[FormattedFile]:
    folder = request.folder
    for target in request.targets:
        name = os.path.relpath(folder / target, folder)
        if os.path.isdir(folder / name):
            yield from _walk(name, request)
        elif not os.path.exists(folder / name):
            yield _failed(FormattedFile(name), error("No such file or directory", name))
            # As in OpenTofu, the targets after a missing one are left alone.
            return
        elif name.endswith(SUFFIXES):
            yield _read(name, folder)
        else:
            detail = f"{name} is not among the files that fmt formats: {', '.join(SUFFIXES)}."
            yield _failed(FormattedFile(name), error("Unsupported kind of file", detail))


def _walk(directory: str, request: FormatRequest) -> Iterator[FormattedFile]:
    try:
        with reported("read directory", directory):
            entries = list(os.scandir(request.folder / directory))
    except DiagnosticError as failure:
        yield _failed(FormattedFile(directory), failure)
        return
    for entry in sorted(entries, key=lambda entry: os.fsencode(entry.name)):
        if entry.name.startswith(".") or entry.name.endswith("~"):
            continue
        if entry.name.startswith("#") and entry.name.endswith("#"):
            continue
        # Only a path that climbs out of the folder can lead back into it.
        name = f"{directory}/{entry.name}".removeprefix("./")
        if name.startswith("../"):
            name = os.path.relpath(request.folder / name, request.folder)
        if entry.is_dir(follow_symlinks=False):
            if request.recursive:
                yield from _walk(name, request)
        elif name.endswith(SUFFIXES):
            yield _read(name, request.folder)


def _read(name: str, folder: Path) -> FormattedFile:
    try:
        data = read_bytes(folder / name, name)
    except DiagnosticError as failure:
        return _failed(FormattedFile(name), failure)
    return FormattedFile(name, data, data)


def _format_all(files: Sequence[FormattedFile], request: FormatRequest) -> list[FormattedFile]:
    work = partial(_format, verify=request.write)
    size = sum(len(file.original) for file in files)
    processes = min(request.processes, len(files), size // _BYTES_PER_PROCESS)
    if processes < 2:
        return list(map(work, files))

    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    pool = ProcessPoolExecutor(processes, get_context("fork"), _end_with_parent)
    try:
        return list(pool.map(work, files, chunksize=len(files) // (32 * processes) + 1))
    finally:
        pool.shutdown(cancel_futures=True)


def _end_with_parent() -> None:
    """Leaves interrupts to the parent, and keeps a worker from outliving one that is killed."""
    from multiprocessing import parent_process

    def wait() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=wait, daemon=True).start()


def _format(file: FormattedFile, *, verify: bool) -> FormattedFile:
    try:
        _parse(file.original, file.name)
    except DiagnosticError as failure:
        return _failed(file, failure)
    # A comment may be in any encoding, and keeps its bytes.
    text = format_file(file.original.decode(errors="surrogateescape"))
    file = replace(file, formatted=text.encode(errors="surrogateescape"))
    if verify and file.changed:
        try:
            _parse(file.formatted, file.name)
        except DiagnosticError:
            detail = f"{file.name} would no longer parse once formatted, so it is left as it is."
            return _failed(file, error("Cannot format file", detail))
    return file


def _parse(data: bytes, name: str) -> None:
    source = decode_source(data, name)
    with hiding_values(source) if name.endswith(".tfvars") else nullcontext():
        parse_file(source, cached=False)


def _written(file: FormattedFile, folder: Path) -> FormattedFile:
    # An editor, or this run through a symbolic link, may have written the file since it was read.
    current = _read(file.name, folder)
    if current.original != file.original:
        file = current if current.diagnostics else _format(current, verify=True)
    try:
        if file.changed:
            with reported("write file", file.name):
                path = (folder / file.name).resolve()
                disk.write_like(path, file.formatted, path)
    except DiagnosticError as failure:
        return replace(file, diagnostics=failure.diagnostics)
    return file


def _with_diff(file: FormattedFile) -> FormattedFile:
    """Runs the system's `diff`, as OpenTofu does: no other algorithm picks the same hunks."""
    if not file.changed or file.diagnostics:
        return file

    import subprocess
    from tempfile import NamedTemporaryFile

    labels = [f"--label={side}/{file.name}" for side in ("old", "new")]
    try:
        with reported("run diff", file.name), NamedTemporaryFile() as old:
            disk.write_at(old.fileno(), file.original)
            command = ["diff", *labels, "-u", old.name, "-"]
            finished = subprocess.run(command, input=file.formatted, capture_output=True)
            if not finished.stdout:
                raise OSError(finished.stderr.decode(errors="replace").strip())
    except DiagnosticError as failure:
        return replace(file, diagnostics=failure.diagnostics)
    return replace(file, diff=finished.stdout)
