"""As in OpenTofu, some commands succeed in an empty directory. Above roots, that needs a word."""

import os
from contextlib import suppress

from iac_core.diagnostics import Diagnostic, Severity

ENDINGS = (".tf", ".tofu", ".tf.json", ".tofu.json")
_MOST_DIRECTORIES = 500
"""The search is cut short, since the directory may be a home or the top of a disk."""


def roots_below(folder: str, *, takes_all: bool = True) -> list[Diagnostic]:
    """Returns a warning if the directory has no configuration, and one below it has."""
    pending = [folder]
    for path in pending:
        with suppress(OSError), os.scandir(path) as scan:
            entries = sorted((e for e in scan if e.name[0] != "."), key=lambda e: e.name)
            if any(entry.name.endswith(ENDINGS) for entry in entries):
                warning = _left_out if takes_all else _not_a_root
                return [] if path == folder else [warning(os.path.relpath(path, folder))]
            below = [entry.path for entry in entries if entry.is_dir(follow_symlinks=False)]
            pending += below[: _MOST_DIRECTORIES - len(pending)]
    return []


def _not_a_root(example: str) -> Diagnostic:
    detail = (
        "This directory has no .tf or .tofu files, and this command works on one root. Run it in "
        f'that root\'s directory, or as in "iac-tui -chdir={example} ...".'
    )
    return Diagnostic(Severity.WARNING, "This directory is not a root", detail)


def _left_out(example: str) -> Diagnostic:
    detail = (
        f"This directory has no .tf or .tofu files, and those below it, such as {example}, were "
        'left out. Add -all to work on their roots, which "iac-tui roots" lists.'
    )
    return Diagnostic(Severity.WARNING, "No root was included", detail)
