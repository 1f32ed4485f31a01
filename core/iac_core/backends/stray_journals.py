"""A killed run may have left a journal in this folder for another backend than the present one."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from iac_core.diagnostics import DiagnosticError, Diagnostics
from iac_core.encryption.cipher import Cipher
from iac_core.state.file.codec import fingerprint
from iac_core.state.journal.file import JournalInUse, read_header, read_journal
from iac_core.state.journal.recovery import Leftovers, warn_stray
from iac_core.state.model import State


def adopt(own: Path, alike: Iterator[Path], cipher: Cipher, data: bytes) -> None:
    """A journal of this very state, kept under another spelling of its address, moves to `own`."""
    for path in alike:
        with suppress(JournalInUse, DiagnosticError, OSError):
            if fingerprint(data) in Leftovers(read_journal(path, cipher)[1]).fingerprints:
                path.rename(own)
                return


def warn_if_stray(
    path: Path,
    is_own: Callable[[str], bool],
    cipher: Cipher,
    state: Callable[[], State],
    diagnostics: Diagnostics,
) -> None:
    """`is_own` tells whether the present backend keeps a workspace's journal at `path`."""
    header = read_header(path)
    if header and is_own(header.workspace):
        return
    try:
        leftovers = Leftovers(read_journal(path, cipher)[1])
    except (JournalInUse, FileNotFoundError):
        return
    except (DiagnosticError, OSError):
        warn_stray(path, header, {}, (), diagnostics)
        return
    missing = leftovers.missing_from(state())
    if missing or leftovers.in_flight:
        warn_stray(path, header, missing, leftovers.in_flight.values(), diagnostics)
