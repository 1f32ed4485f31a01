"""The `fmt` command rewrites files in the canonical format, or checks that they are in it."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from iac_core.api import NO_SECRETS, FormatRequest, FormattedFile, format_files, format_input
from iac_core.diagnostics import Diagnostic
from iac_tui.cli.failures import exit_code_of
from iac_tui.cli.invocation import Invocation
from iac_tui.present.diagnostics import diagnostics_lines
from iac_tui.present.text.lines import joined, safe

_FAILED, _NOT_FORMATTED = 2, 3


def fmt(invocation: Invocation) -> int:
    return exit_code_of(
        lambda: _run(invocation),
        lambda failure: _report(failure.diagnostics, invocation),
        NO_SECRETS.mask,
    )


def _run(invocation: Invocation) -> int:
    arguments = invocation.arguments
    checks, diffs = arguments.on("check"), arguments.on("diff")
    is_piped = arguments.operands[:1] == ["-"]
    lists = arguments.on("list") and not is_piped
    writes = arguments.on("write") and not is_piped and not checks
    files: Sequence[FormattedFile]
    if is_piped:
        files = [format_input(invocation.streams.read(), diff=diffs)]
    else:
        targets, recursive = tuple(arguments.operands) or (".",), arguments.on("recursive")
        folder, cores = Path(invocation.folder), os.cpu_count() or 1
        files = format_files(FormatRequest(folder, targets, recursive, writes, diffs, cores))
    errors = [diagnostic for file in files for diagnostic in file.diagnostics]
    # As in OpenTofu, a check prints nothing unless it lists, and then only if nothing failed.
    if not checks or (lists and not errors):
        shows_text = not (lists or writes or diffs)
        parts = _output(files, lists, shows_text, invocation.streams.is_interactive)
        invocation.streams.write(b"".join(part.removesuffix(b"\n") + b"\n" for part in parts))
    if errors:
        _report(errors, invocation)
        return _FAILED
    return _NOT_FORMATTED if checks and any(file.changed for file in files) else 0


def _output(
    files: Sequence[FormattedFile], lists: bool, shows_text: bool, is_interactive: bool
) -> Iterator[bytes]:
    """A program gets the exact bytes, and a person's terminal gets no control characters."""
    for file in files:
        parts = [os.fsencode(file.name)] if lists and file.changed else []
        if file.diff:
            parts.append(file.diff)
        if shows_text and not file.diagnostics:
            parts.append(file.formatted)
        yield from map(_printable, parts) if is_interactive else parts


def _printable(data: bytes) -> bytes:
    lines = data.decode(errors="replace").replace("\r\n", "\n").split("\n")
    return "\n".join("\t".join(map(safe, line.split("\t"))) for line in lines).encode()


def _report(errors: Sequence[Diagnostic], invocation: Invocation) -> None:
    # Each is printed alone, so that every file that is left untouched is named.
    lines = [line for each in errors for line in ((), *diagnostics_lines([each]))]
    streams = invocation.streams
    streams.write_error(joined(lines, colour=streams.is_coloured(errors=True)))
