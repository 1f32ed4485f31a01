"""Writes files that are replaced whole or not at all, even by a power cut."""

import errno
import fcntl
import os
import stat
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

PRIVATE = 0o600
USUAL = 0o666
"""This mode is for a file that holds no secret. The umask takes away from it."""


def write_at(descriptor: int, data: bytes, offset: int = 0) -> None:
    rest = memoryview(data)
    while rest:
        written = os.pwrite(descriptor, rest, offset)
        rest, offset = rest[written:], offset + written


def sync(descriptor: int) -> None:
    if hasattr(fcntl, "F_FULLFSYNC"):
        # On macOS, fsync leaves the data in the drive's own cache.
        try:
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
        except OSError:
            os.fsync(descriptor)
    else:
        os.fdatasync(descriptor)


def sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def install(path: Path, data: bytes, prepare: Callable[[int], object], mode: int = PRIVATE) -> int:
    """Renames a new file in, once `prepare` has had its descriptor. The caller closes that."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{path.name}.{os.urandom(6).hex()}.draft")
    descriptor = os.open(draft, os.O_RDWR | os.O_CREAT | os.O_EXCL, mode)
    try:
        write_at(descriptor, data)
        prepare(descriptor)
        os.replace(draft, path)
    except OSError:
        os.close(descriptor)
        draft.unlink(missing_ok=True)
        raise
    return descriptor


def remove_drafts(path: Path) -> None:
    """Clears away what a killed run left of this file, or of those named after it."""
    for other in path.parent.iterdir():
        if other.suffix == ".draft" and other.name.startswith(f"{path.name}."):
            other.unlink(missing_ok=True)


def write_file(path: Path, data: bytes, *, durable: bool = True, mode: int = PRIVATE) -> None:
    """Replaces a file. A symbolic link stays a link, and a device or a pipe is written to."""
    if path.exists() and not path.is_file():
        path.write_bytes(data)
        return
    path = path.resolve()
    os.close(install(path, data, sync if durable else lambda _: None, mode))
    if durable:
        sync_folder(path.parent)


def write_like(path: Path, data: bytes, model: Path) -> None:
    """Renames in a new file that has the model's owner, mode and extended attributes."""
    old = model.stat()
    # A rename would not ask for the permission to write.
    if not stat.S_ISREG(old.st_mode) or not os.access(model, os.W_OK):
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))

    def prepare(descriptor: int) -> None:
        for owner in ((-1, old.st_gid), (old.st_uid, -1)):
            with suppress(OSError):
                os.fchown(descriptor, *owner)
        if sys.platform == "linux":
            with suppress(OSError):
                for attribute in os.listxattr(model):
                    os.setxattr(descriptor, attribute, os.getxattr(model, attribute))
        os.fchmod(descriptor, stat.S_IMODE(old.st_mode))
        sync(descriptor)

    os.close(install(path, data, prepare))


def create_file(path: Path, data: bytes) -> None:
    """Creates a source file with the user's usual permissions, or raises if the name is taken."""
    with path.open("xb") as file:
        try:
            write_at(file.fileno(), data)
            sync(file.fileno())
        except OSError:
            path.unlink()
            raise
    sync_folder(path.parent)


def unused_name(stem: Path, suffix: str) -> Path:
    """Returns a dated name beside `stem`."""
    moment = int(time.time())
    while (path := stem.with_name(f"{stem.name}.{moment}.{suffix}")).exists():
        moment += 1
    return path


def remove_path(path: Path) -> None:
    """Removes a directory with all in it, or a file or a symbolic link, if there is one."""
    import shutil

    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
