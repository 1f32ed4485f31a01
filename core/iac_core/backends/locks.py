"""A lock says who holds it, in the form that OpenTofu stores and reads."""

import os
import pwd
from collections.abc import Callable

import msgspec
from msgspec import Struct, field, json

from iac_core import LANGUAGE_VERSION
from iac_core.diagnostics import Code, Diagnostic, DiagnosticError, Severity, error
from iac_core.stamps import random_id, utc_now


class LockInfo(Struct, frozen=True, rename="pascal"):
    """The holder of a lock left these facts. Every field is empty if it left none."""

    id: str = field(default="", name="ID")
    operation: str = ""
    info: str = ""
    who: str = ""
    version: str = ""
    created: str = ""
    path: str = ""

    @staticmethod
    def new(operation: str, path: str) -> "LockInfo":
        who = f"{_user()}@{os.uname().nodename}"
        return LockInfo(random_id(), operation, "iac-tui", who, LANGUAGE_VERSION, utc_now(), path)

    @staticmethod
    def decode(data: bytes | str) -> "LockInfo":
        try:
            return json.decode(data, type=LockInfo)
        except (msgspec.DecodeError, UnicodeDecodeError):
            return LockInfo()

    def encode(self) -> bytes:
        return json.encode(self)


class Locking(Struct, frozen=True):
    """This says whether to take locks, how long to wait for one, and when to stop waiting."""

    enabled: bool = True
    timeout: float = 0.0
    give_up: Callable[[], bool] = lambda: False


AT_ONCE = Locking()


class StateLocked(DiagnosticError):
    """Another run holds the lock. One that `outlives_holder` stays when that run is killed."""

    def __init__(self, holder: LockInfo, *, outlives_holder: bool) -> None:
        detail = "Another run holds the lock on this state."
        if holder.id:
            detail += (
                f"\n\nLock Info:\n  ID:        {holder.id}\n  Path:      {holder.path}"
                f"\n  Operation: {holder.operation}\n  Who:       {holder.who}"
                f"\n  Version:   {holder.version}\n  Created:   {holder.created}\n"
            )
        detail += "\nWait for it to end; -lock-timeout=5m waits for you."
        if outlives_holder:
            detail += f' If that run is dead, run "iac-tui force-unlock {holder.id or "ID"}".'
        # Pipelines match this summary, and read the lock's ID, in OpenTofu's layout.
        summary = "Error acquiring the state lock"
        super().__init__(Diagnostic(Severity.ERROR, summary, detail, code=Code.STATE_LOCKED))
        self.holder = holder
        self.outlives_holder = outlives_holder


def check_holder(holder: LockInfo | None, id: str) -> None:
    """The check refuses to release a lock other than the one that `id` names."""
    if holder is None:
        raise error("State is not locked", f'There is no lock with the ID "{id}" to release.')
    if holder.id != id:
        raise error(
            "Lock ID does not match",
            f'The state is locked by {holder.who} with the ID "{holder.id}", not "{id}".',
        )


def _user() -> str:
    try:
        return pwd.getpwuid(os.getuid()).pw_name
    except KeyError:
        return str(os.getuid())
