"""The local backend's files are locked as OpenTofu locks them."""

import errno
import fcntl
import os
import struct
import sys
from contextlib import suppress
from pathlib import Path

from iac_core import disk
from iac_core.backends.conflicts import Expected, lock_lost, state_changed
from iac_core.backends.locks import LockInfo, StateLocked
from iac_core.backends.protocol import DEFAULT_WORKSPACE, PathFlags, StateClient, StateFile, Storage
from iac_core.diagnostics import Diagnostic, DiagnosticError, Severity, error

STATE_FILE = "terraform.tfstate"
WORKSPACE_DIR = "terraform.tfstate.d"
_SPOILED = b"This state file was replaced while you waited for its lock. Run the command again.\n"


class EmptyState(DiagnosticError):
    """A state file has nothing in it, though its backup shows that there was something."""


class LocalStorage(Storage):
    def __init__(
        self, folder: Path, path: str = "", workspace_dir: str = "", flags: PathFlags | None = None
    ) -> None:
        self._folder = folder
        self._path = path or STATE_FILE
        self._workspace_dir = workspace_dir or WORKSPACE_DIR
        self._flags = flags or PathFlags()

    def with_path_flags(self, flags: PathFlags) -> "LocalStorage":
        return LocalStorage(self._folder, self._path, self._workspace_dir, flags)

    def workspaces(self) -> list[str]:
        parent = self._folder / self._workspace_dir
        return [path.name for path in parent.iterdir() if path.is_dir()] if parent.is_dir() else []

    def path_of(self, workspace: str) -> str:
        if workspace == DEFAULT_WORKSPACE:
            return self._path
        return os.path.join(self._workspace_dir, workspace, STATE_FILE)

    def client(self, workspace: str) -> "LocalStateClient":
        folder, flags = self._folder, self._flags
        source = flags.source or self.path_of(workspace)
        target = flags.target or source
        backup = None if flags.backup == "-" else folder / (flags.backup or f"{target}.backup")
        workspace_folder = folder / self._workspace_dir / workspace
        return LocalStateClient(source, folder / source, folder / target, backup, workspace_folder)


class LocalStateClient(StateClient):
    """The client reads `source` until it has written `target`. Only -state-out parts the two."""

    def __init__(
        self,
        description: str,
        source: Path,
        target: Path,
        backup: Path | None,
        workspace_folder: Path,
    ) -> None:
        self.description = description
        self.path = target.resolve()
        self.file = StateFile(self.path, backup)
        self._workspace_folder = workspace_folder
        self._source = source.resolve()
        self._usual_backup = source.with_name(f"{source.name}.backup")
        self._lock_info = target.with_name(f".{target.name.removeprefix('.')}.lock.info")
        self._held: int | None = None
        self._made_for_lock = False

    def get(self) -> bytes:
        data = _read(self._source)
        if data is None or (self._made_for_lock and self._source == self.path):
            return b""
        if data.isspace() or not data:
            self._refuse_beside_backup()
            return b""
        return data

    def _refuse_beside_backup(self) -> None:
        if self._usual_backup.is_file() and self._usual_backup.stat().st_size:
            detail = (
                f"The state file {self.description} is empty, but {self._usual_backup.name} "
                "beside it is not, so a write was probably cut short. Both were left untouched. "
                "Copy the backup over the state or, to start from nothing, delete the empty file."
            )
            raise EmptyState(Diagnostic(Severity.ERROR, "State is empty", detail))

    def put(self, data: bytes, expected: Expected) -> None:
        self._keep_lock()
        stored = _read(self.path) if self._source == self.path else None
        # A file that was deleted or emptied holds nothing that a write could lose.
        if stored and not stored.isspace() and not expected.matches(stored):
            raise state_changed(self.description)
        replaced = self._held
        descriptor = disk.install(self.path, data, self._prepare)
        self._source, self._made_for_lock = self.path, False
        if replaced is None:
            os.close(descriptor)
        else:
            self._held = descriptor
        try:
            disk.sync_folder(self.path.parent)
        finally:
            if replaced is not None:
                _abandon(replaced)

    def _keep_lock(self) -> None:
        """A lock stays with its file, so a file that has taken its place is locked too."""
        while (held := self._held) is not None and not _is_at(held, self.path):
            if not self.path.exists():
                return
            try:
                self._try_lock()
            except StateLocked as locked:
                raise lock_lost(self.description, locked.holder) from None
            if self._held != held:
                _abandon(held)

    def _prepare(self, descriptor: int) -> None:
        disk.sync(descriptor)
        if self._held is not None:
            _lock(descriptor)

    def delete(self) -> None:
        import shutil

        shutil.rmtree(self._workspace_folder)

    def lock(self, info: LockInfo) -> LockInfo:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        while self._held is None:
            self._try_lock()
        # The lock itself is the kernel's; this file only tells others who has it.
        with suppress(OSError):
            if self._lock_info.exists():
                disk.remove_drafts(self.path)
            disk.write_file(self._lock_info, info.encode(), durable=False)
        return info

    def _try_lock(self) -> None:
        missing = not self.path.exists()
        descriptor = os.open(self.path, os.O_RDWR | os.O_CREAT, disk.PRIVATE)
        try:
            _lock(descriptor)
        except OSError as problem:
            os.close(descriptor)
            if problem.errno not in (errno.EAGAIN, errno.EACCES):
                raise
            holder = LockInfo.decode(_read(self._lock_info) or b"")
            raise StateLocked(holder, outlives_holder=False) from None
        if _is_at(descriptor, self.path):
            self._held = descriptor
            self._made_for_lock = missing and not os.fstat(descriptor).st_size
        else:
            os.close(descriptor)

    def unlock(self, info: LockInfo) -> None:
        held, self._held = self._held, None
        if held is None:
            return
        try:
            if _is_at(held, self.path) or not self.path.exists():
                self._lock_info.unlink(missing_ok=True)
            if self._made_for_lock and _is_at(held, self.path) and not os.fstat(held).st_size:
                self.path.unlink()
        finally:
            self._made_for_lock = False
            _abandon(held)

    def force_unlock(self, id: str) -> None:
        raise error(
            "A local state cannot be unlocked by force",
            "Its lock ends with the process that holds it. If the state is locked, that process "
            "is still running.",
        )


def _lock(descriptor: int) -> None:
    """The lock belongs to the descriptor, so that closing another one does not drop it."""
    if sys.platform == "linux":
        whole_file = struct.pack("hhqqi4x", fcntl.F_WRLCK, os.SEEK_SET, 0, 0, 0)
        fcntl.fcntl(descriptor, fcntl.F_OFD_SETLK, whole_file)
    else:
        # On macOS and the BSDs, this excludes fcntl's locks too.
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


def _abandon(descriptor: int) -> None:
    """An OpenTofu waiting for the lock has this file open, and must not take it for a state."""
    try:
        if not os.fstat(descriptor).st_nlink:
            with suppress(OSError):
                os.ftruncate(descriptor, len(_SPOILED))
                disk.write_at(descriptor, _SPOILED)
    finally:
        os.close(descriptor)


def _is_at(descriptor: int, path: Path) -> bool:
    try:
        return os.path.samestat(os.fstat(descriptor), path.stat())
    except FileNotFoundError:
        return False


def _read(path: Path) -> bytes | None:
    """The file is read again if it was replaced meanwhile, since it is then spoiled."""
    while True:
        try:
            with path.open("rb") as file:
                data = file.read()
                if not path.is_file() or _is_at(file.fileno(), path):
                    return data
        except FileNotFoundError:
            return None
