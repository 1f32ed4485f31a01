"""A state that its backend would not take is kept in a file, with advice on pushing it."""

import os
import shlex
from collections.abc import Iterator
from pathlib import Path

from iac_core import disk
from iac_core.addresses.resources import ObjectAddress
from iac_core.backends.conflicts import WriteConflict
from iac_core.backends.state_manager import StateManager
from iac_core.diagnostics import Diagnostic, DiagnosticError, Severity
from iac_core.state.model import State


def save_errored_state(manager: StateManager, state: State, failure: DiagnosticError) -> Diagnostic:
    version = manager.next_version(state) or manager.current
    try:
        path = keep_copy(manager.sealed(version), manager.paths.errored_state)
    except DiagnosticError:
        # The state cannot be encrypted, and must not be written in the clear.
        path = None
    if path and isinstance(failure, WriteConflict):
        advice = (
            f"This run's results are kept in {path} and in the journal, {manager.paths.journal}. "
            "Do not push that copy, which lacks the other run's results. When that run has ended, "
            "plan here again. That recovers this run's results if the state is unchanged, and "
            "otherwise lists the objects to import."
        )
    elif path:
        advice = (
            f"Every result is kept in {path}. Fix the cause, then store them with\n\n"
            f"  iac-tui state push {shlex.quote(str(path))}\n\nbefore anyone applies again."
        )
    else:
        stored = manager.current.state.objects
        changed = {
            at for at in {*stored, *state.objects} if stored.get(at) != state.objects.get(at)
        }
        listing = "".join(f"  {at}\n" for at in sorted(changed, key=ObjectAddress.order))
        advice = (
            f"No copy could be written either. The stored state is out of date for:\n{listing}"
            "Fix the cause, then plan here again. That recovers the results which reached "
            f"the journal, {manager.paths.journal}, and names the operations whose results did "
            "not: check those objects, and import any that were created."
        )
    reason = failure.diagnostics[0].detail
    return Diagnostic(Severity.ERROR, "Cannot save the state", f"{reason}\n\n{advice}")


def keep_copy(data: bytes, preferred: Path) -> Path | None:
    for path in _candidates(preferred):
        try:
            disk.write_file(path, data)
        except OSError:
            continue
        return path
    return None


def _candidates(preferred: Path) -> Iterator[Path]:
    """An earlier copy is never replaced, and the temporary folder may be on another disk."""
    taken = os.path.lexists(preferred)
    yield disk.unused_name(preferred.with_suffix(""), "tfstate") if taken else preferred
    yield Path(os.environ.get("TMPDIR") or "/tmp", f"errored.{os.urandom(8).hex()}.tfstate")
