"""A write checks the lock and the stored state first, so that it replaces no other run's work."""

from msgspec import Struct

from iac_core.backends.locks import LockInfo
from iac_core.diagnostics import Diagnostic, DiagnosticError, Severity
from iac_core.state.file.codec import fingerprint


class WriteConflict(DiagnosticError):
    """A write was refused, because the lock or the stored state is now another run's."""


def lock_lost(description: str, holder: LockInfo | None) -> WriteConflict:
    now = "It was released by force."
    if holder:
        now = f"{holder.who} holds it now." if holder.who else "Another run holds it now."
    detail = f"This run no longer holds the lock on {description}, so it wrote nothing more. {now}"
    return WriteConflict(Diagnostic(Severity.ERROR, "State lock was lost", detail))


def state_changed(description: str) -> WriteConflict:
    detail = (
        f"Something else has changed the state in {description} since this run last read or "
        "wrote it. That state was left as it is."
    )
    return WriteConflict(Diagnostic(Severity.ERROR, "State was changed by another run", detail))


class Expected(Struct, frozen=True):
    """A write may replace only the stored bytes that this describes."""

    seen: bytes = b""
    """This run last read or wrote these bytes. They are empty if there was no state."""
    unconfirmed: frozenset[str] = frozenset()
    """The later writes with these fingerprints failed, but may have arrived all the same."""

    def matches(self, stored: bytes) -> bool:
        return stored == self.seen or fingerprint(stored) in self.unconfirmed

    def after_failure_of(self, data: bytes) -> "Expected":
        return Expected(self.seen, self.unconfirmed | {fingerprint(data)})
