"""A state manager reads, writes and locks one workspace's state. Every call blocks."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from iac_core import disk
from iac_core.backends.conflicts import Expected
from iac_core.backends.local.storage import EmptyState
from iac_core.backends.locks import AT_ONCE, LockInfo, Locking, StateLocked
from iac_core.backends.protocol import StateClient
from iac_core.diagnostics import Diagnostics, error, reported
from iac_core.encryption.cipher import Cipher
from iac_core.stamps import random_id
from iac_core.state.file.codec import (
    decode_outputs,
    decode_state,
    encode_state,
    fingerprint,
    same_content,
)
from iac_core.state.model import State, StoredOutput

if TYPE_CHECKING:
    from iac_core.state.journal.manager import JournalManager

_POLL_SECONDS = 0.05
_LONGEST_PAUSE_SECONDS = 2.0


class LocalPaths(Struct, frozen=True):
    """These local files go with a state, wherever that is kept."""

    stem: Path
    """Dated backups are named after this."""
    journal: Path
    backup: Path | None
    errored_state: Path
    """A state that the backend would not take is written here."""
    link: Path | None = None
    """The link points to a journal that a later backend would not otherwise find."""


def journal_beside(state_file: Path) -> Path:
    return state_file.with_name(f"{state_file.name}.journal")


class StateSnapshot(Struct, frozen=True):
    """A snapshot is a state with its unencrypted bytes, which are empty if there is no state."""

    state: State
    data: bytes
    needs_sealing: bool = False


class StateManager:
    def __init__(
        self,
        client: StateClient,
        workspace: str,
        cipher: Cipher,
        paths: LocalPaths,
        find_journals: "Callable[[StateManager, Diagnostics], None]",
    ) -> None:
        """`find_journals` deals with the folder's other journals before this one is read."""
        self.description = client.description
        self.file = client.file
        self.workspace = workspace
        self.cipher = cipher
        self.paths = paths
        self._client = client
        self._lock: LockInfo | None = None
        self._current: StateSnapshot | None = None
        self._expected = Expected()
        self._find_journals = find_journals
        self._backed_up = False
        self._journal: JournalManager | None = None

    @property
    def server(self) -> str:
        """This names the server without any login, unless the description is a URL that does."""
        if self.description.startswith(("http://", "https://")):
            return ""
        return self._client.location_id.rpartition("@")[2]

    @property
    def location_id(self) -> str:
        """This hash tells apart two states that are described alike, and gives nothing away."""
        return self._client.location_id and fingerprint(self._client.location_id.encode())

    @property
    def lock_id(self) -> str:
        """The ID of the lock that this manager holds. It is empty if it holds none."""
        return self._lock.id if self._lock else ""

    def lock(
        self, operation: str, timeout: float = 0.0, give_up: Callable[[], bool] = lambda: False
    ) -> None:
        deadline, pause = time.monotonic() + timeout, _POLL_SECONDS
        while True:
            info = LockInfo.new(operation, self.description)
            try:
                with reported("lock the state", self.description):
                    info = self._client.lock(info)
                break
            except StateLocked:
                pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)
                if not _wait(pause, deadline, give_up):
                    raise
        self._lock, self._current = info, None

    def unlock(self) -> None:
        info, self._lock = self._lock, None
        if info:
            with reported("unlock the state", f"{self.description}, lock ID {info.id}"):
                self._client.unlock(info)

    @contextmanager
    def locked(self, operation: str, locking: Locking = AT_ONCE) -> Iterator[None]:
        if locking.enabled:
            self.lock(operation, locking.timeout, locking.give_up)
        try:
            yield
        finally:
            self.unlock()

    def force_unlock(self, id: str) -> None:
        with reported("unlock the state", self.description):
            self._client.force_unlock(id)

    def delete(self) -> None:
        """The state goes, and with it the workspace and its journal."""
        with reported("delete the workspace", self.description):
            self._client.delete()
            self.paths.journal.unlink(missing_ok=True)

    @property
    def current(self) -> StateSnapshot:
        """The current snapshot is the one that was last read or written."""
        return self._current or self._fetch()

    def _fetch(self) -> StateSnapshot:
        if stored := self._get():
            data, needs_sealing = self.cipher.open_noting_fallback(stored)
            self._current = StateSnapshot(decode_state(data, self.description), data, needs_sealing)
        else:
            self._current = StateSnapshot(State(), b"")
        self._expected, self._backed_up = Expected(stored), False
        return self._current

    def _get(self) -> bytes:
        with reported("read the state", self.description):
            return self._client.get()

    def outputs(self) -> dict[str, StoredOutput] | None:
        """The outputs are read from a state of any format. The result is None without a state."""
        stored = self._get()
        return decode_outputs(self.cipher.open(stored), self.description) if stored else None

    def read(self) -> State:
        return self._fetch().state.copy()

    @property
    def journal(self) -> "JournalManager":
        if self._journal is None:
            from iac_core.state.journal.manager import JournalManager

            journal, link = self.paths.journal, self.paths.link
            self._journal = JournalManager(
                journal, link, self.description, self.workspace, self.cipher
            )
        return self._journal

    def recover(self, diagnostics: Diagnostics) -> State:
        """The result includes a killed run's results, which are stored only under the lock."""
        state = self.read()
        self._find_journals(self, diagnostics)
        if self.paths.journal.exists():
            with reported("read the state's journal", str(self.paths.journal)):
                folded = self.journal.fold(state, self.current.data, diagnostics)
            if folded and self._lock:
                self.write(state)
        return state

    def write(self, state: State) -> None:
        if version := self.next_version(state):
            self.commit(version)
        state.lineage, state.serial = self.current.state.lineage, self.current.state.serial
        if self._journal:
            with reported("retire the state's journal", str(self.paths.journal)):
                self._journal.retire_folded()

    def next_version(self, state: State) -> StateSnapshot | None:
        """Committing the result stores `state`. The result is None if that is stored already."""
        current = self.current
        stored = current.state
        if stored.lineage and not current.needs_sealing and same_content(stored, state):
            return None
        state = state.copy()
        state.lineage = stored.lineage or state.lineage or random_id()
        state.serial = max(stored.serial, state.serial) + 1
        return StateSnapshot(state, encode_state(state))

    def commit(self, version: StateSnapshot) -> None:
        previous, backup = self.current, self.paths.backup
        if backup and previous.data and not self._backed_up:
            with reported("back up the state", str(backup)):
                disk.write_file(backup, self.sealed(previous))
        self._backed_up = True
        data = self.sealed(version)
        with reported("write the state", self.description):
            try:
                self._client.put(data, self._expected)
            except OSError:
                self._expected = self._expected.after_failure_of(data)
                raise
        self._current, self._expected = version, Expected(data)

    def sealed(self, version: StateSnapshot) -> bytes:
        public = {"serial": version.state.serial, "lineage": version.state.lineage}
        return self.cipher.seal(version.data, public)

    def read_to_replace(self) -> State:
        """This is `read`, except that an emptied file holds nothing that a write could lose."""
        try:
            return self.read()
        except EmptyState:
            self._current, self._expected = StateSnapshot(State(), b""), Expected()
            return State()

    def push(self, state: State, *, force: bool = False) -> None:
        """The manager stores a state from elsewhere, which keeps its own lineage."""
        stored = self.read_to_replace()
        if not force and not stored.is_empty:
            _check_succession(state, stored)
        state = state.copy()
        state.lineage = state.lineage or stored.lineage or random_id()
        if not stored.lineage or not same_content(state, stored):
            related = state.lineage == stored.lineage
            state.serial = max(state.serial, stored.serial if related else 0) + 1
        self.commit(StateSnapshot(state, encode_state(state)))

    def back_up(self) -> Path | None:
        """The stored state, if there is one, is copied to a file that no later run replaces."""
        if not self.current.data:
            return None
        path = disk.unused_name(self.paths.stem, "backup")
        with reported("back up the state", str(path)):
            disk.write_file(path, self.sealed(self.current))
        return path


def _wait(seconds: float, deadline: float, give_up: Callable[[], bool]) -> bool:
    """The result tells whether to try for the lock again."""
    if time.monotonic() >= deadline:
        return False
    until = min(deadline, time.monotonic() + seconds)
    while not give_up():
        if time.monotonic() >= until:
            return True
        time.sleep(_POLL_SECONDS)
    return False


def _check_succession(new: State, stored: State) -> None:
    if not new.lineage or not stored.lineage:
        return
    if new.lineage != stored.lineage:
        reason = f'has the lineage "{new.lineage}", and the stored one "{stored.lineage}"'
    elif new.serial < stored.serial:
        reason = f"has the serial {new.serial}, and the stored one is newer, at {stored.serial}"
    elif new.serial == stored.serial and not same_content(new, stored):
        reason = f"has the same serial as the stored one, {new.serial}, but differs from it"
    else:
        return
    raise error("State was not pushed", f"This state {reason}. To replace that, add -force.")
