"""Manages files and directories. Only what the state describes is overwritten or removed."""

import errno
import hashlib
import os
import re
import stat
import tempfile
from abc import abstractmethod
from contextlib import suppress
from pathlib import Path
from typing import ClassVar

from iac_core.providers.builtin.in_process import (
    BuiltInType,
    ManagedType,
    answer,
    provider_error,
    refusal,
)
from iac_core.providers.protocol import ProviderDiagnostics, RemoteObject, Reply
from iac_core.schema.model import Attribute, BlockSchema
from iac_core.values.model import Null, ObjectValue, Value, null, same
from iac_core.values.refinements import not_null
from iac_core.values.text import normalise
from iac_core.values.types import STRING

_LARGEST_FILE = 16 << 20
_LATER = not_null(STRING)
_ID = Attribute(STRING, computed=True, description="The same as path.")
_PATH = Attribute(STRING, required=True, description="Changing it replaces the object.")
_MODE = Attribute(STRING, optional=True, computed=True, description='Permissions, such as "0644".')
_SHA256 = Attribute(STRING, computed=True, description="The checksum of the content, in hex.")


class _OnDisk(ManagedType):
    """Manages one kind of object on disk. Its hooks raise `OSError`."""

    default_mode: ClassVar[str]
    owner_needs: ClassVar[int]
    """The owner needs these permissions, or the object could not be refreshed."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @abstractmethod
    def inspect(self, path: Path) -> dict[str, Value]:
        """Returns the attributes that can be read from the disk."""

    @abstractmethod
    def create(self, path: Path, wanted: ObjectValue) -> None: ...

    @abstractmethod
    def update(self, path: Path, prior: ObjectValue, wanted: ObjectValue) -> None: ...

    @abstractmethod
    def delete(self, path: Path, prior: ObjectValue) -> None: ...

    def derive(self, wanted: dict[str, Value]) -> dict[str, Value]:
        """Returns the computed attributes that follow from the arguments."""
        return {}

    def validate(self, config: ObjectValue) -> ProviderDiagnostics:
        mode = config.items["mode"]
        diagnostics = list(_check_path(config))
        if isinstance(mode, str) and not (
            re.fullmatch("0[0-7]{3}", mode) and int(mode, 8) & self.owner_needs == self.owner_needs
        ):
            detail = (
                f'Give four octal digits that let the owner read, as "{self.default_mode}" does.'
            )
            diagnostics.append(provider_error("Invalid mode", detail, ("mode",)))
        return diagnostics

    async def read(self, known: ObjectValue) -> Reply:
        try:
            return answer(ObjectValue(known.items | self.inspect(self._place(known))))
        except (FileNotFoundError, NotADirectoryError):
            return answer(null(self.block.type))
        except OSError as problem:
            return _failure("read", known, problem)

    def plan(self, prior: ObjectValue | None, proposed: ObjectValue) -> Reply:
        wanted = proposed.items | self.derive(proposed.items)
        if isinstance(wanted["mode"], Null):
            wanted["mode"] = self.default_mode
        moves = prior is not None and not same(prior.items["path"], wanted["path"])
        if prior is None or moves:
            wanted["id"] = _LATER
        forcing = [("path",)] if moves else []
        return Reply(RemoteObject(ObjectValue(wanted)), requires_replace=forcing)

    async def apply(self, prior: ObjectValue | None, planned: ObjectValue | None) -> Reply:
        absent = null(self.block.type)
        subject = planned or prior
        assert subject
        path = self._place(subject)
        try:
            if planned is None:
                with suppress(FileNotFoundError):
                    self.delete(path, subject)
                return answer(absent)
            if prior is None:
                path.parent.mkdir(parents=True, exist_ok=True)
                self.create(path, planned)
            else:
                self.update(path, prior, planned)
        except OSError as problem:
            verb = "delete" if planned is None else "create" if prior is None else "update"
            return Reply(
                RemoteObject(prior or absent), _failure(verb, subject, problem).diagnostics
            )
        made = planned.items | self.derive(planned.items) | {"id": planned.items["path"]}
        return answer(ObjectValue(made))

    def find(self, id: str) -> Reply:
        found = self.build(id=id, path=id)
        diagnostics = _check_path(found)
        return Reply(diagnostics=diagnostics) if diagnostics else answer(found)

    def _place(self, value: ObjectValue) -> Path:
        return self._folder / _text(value, "path")


class File(_OnDisk):
    block = BlockSchema(
        {
            "id": _ID,
            "path": _PATH,
            "content": Attribute(STRING, required=True, description="The text of the file."),
            "mode": _MODE,
            "sha256": _SHA256,
        }
    )
    default_mode = "0644"
    owner_needs = 0o400

    def validate(self, config: ObjectValue) -> ProviderDiagnostics:
        content = config.items["content"]
        if isinstance(content, str) and len(content.encode()) > _LARGEST_FILE:
            detail = f"The limit is {_LARGEST_FILE >> 20} MiB."
            return [provider_error("Content is too large", detail, ("content",))]
        return super().validate(config)

    def derive(self, wanted: dict[str, Value]) -> dict[str, Value]:
        content = wanted["content"]
        return {"sha256": _checksum(content.encode()) if isinstance(content, str) else _LATER}

    def inspect(self, path: Path) -> dict[str, Value]:
        return _inspect_file(path, path.lstat())

    def create(self, path: Path, wanted: ObjectValue) -> None:
        _write(path, wanted, replace=False)

    def update(self, path: Path, prior: ObjectValue, wanted: ObjectValue) -> None:
        self._check_unchanged(path, prior)
        _write(path, wanted, replace=True)

    def delete(self, path: Path, prior: ObjectValue) -> None:
        self._check_unchanged(path, prior)
        path.unlink()

    def _check_unchanged(self, path: Path, prior: ObjectValue) -> None:
        if self.inspect(path)["sha256"] != prior.items["sha256"]:
            raise OSError(errno.ESTALE, "It has changed since it was last read. Plan again")


class Directory(_OnDisk):
    block = BlockSchema({"id": _ID, "path": _PATH, "mode": _MODE})
    default_mode = "0755"
    owner_needs = 0o500

    def inspect(self, path: Path) -> dict[str, Value]:
        status = path.lstat()
        if not stat.S_ISDIR(status.st_mode):
            raise OSError(errno.EINVAL, "It is not a directory")
        return {"mode": _mode_text(status)}

    def create(self, path: Path, wanted: ObjectValue) -> None:
        path.mkdir(0o700)
        path.chmod(_mode(wanted))

    def update(self, path: Path, prior: ObjectValue, wanted: ObjectValue) -> None:
        self.inspect(path)
        path.chmod(_mode(wanted))

    def delete(self, path: Path, prior: ObjectValue) -> None:
        path.rmdir()


class FileData(BuiltInType):
    block = BlockSchema(
        {
            "path": Attribute(STRING, required=True),
            "content": Attribute(STRING, computed=True),
            "mode": Attribute(STRING, computed=True),
            "sha256": _SHA256,
        }
    )

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def validate(self, config: ObjectValue) -> ProviderDiagnostics:
        return _check_path(config)

    async def read(self, known: ObjectValue) -> Reply:
        path = self._folder / _text(known, "path")
        try:
            return answer(ObjectValue(known.items | _inspect_file(path, path.stat())))
        except OSError as problem:
            return _failure("read", known, problem)


def _check_path(config: ObjectValue) -> ProviderDiagnostics:
    path = config.items["path"]
    if isinstance(path, Null) or (isinstance(path, str) and (not path or "\0" in path)):
        return [provider_error("Invalid path", "It must name a file or directory.", ("path",))]
    return ()


def _inspect_file(path: Path, status: os.stat_result) -> dict[str, Value]:
    if not stat.S_ISREG(status.st_mode):
        raise OSError(errno.EINVAL, "It is not a regular file")
    if status.st_size > _LARGEST_FILE:
        raise OSError(errno.EFBIG, f"It is larger than {_LARGEST_FILE >> 20} MiB")
    data = path.read_bytes()
    try:
        content = normalise(data.decode())
    except UnicodeDecodeError:
        raise OSError(errno.EILSEQ, "It is not UTF-8 text") from None
    return {"content": content, "mode": _mode_text(status), "sha256": _checksum(data)}


def _write(path: Path, wanted: ObjectValue, *, replace: bool) -> None:
    """Writes a file whole or not at all. A link, unlike a rename, fails if the name is taken."""
    descriptor, draft = tempfile.mkstemp(prefix=".files-", dir=path.parent)
    try:
        with open(descriptor, "wb") as file:
            file.write(_text(wanted, "content").encode())
        os.chmod(draft, _mode(wanted))
        (os.replace if replace else os.link)(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)


def _failure(verb: str, subject: ObjectValue, problem: OSError) -> Reply:
    reason = {
        errno.EEXIST: "It already exists. To manage it, import it by its path",
        errno.ENOTEMPTY: "It still holds files that are not managed here",
    }.get(problem.errno or 0, problem.strerror)
    return refusal(f"Cannot {verb} {_text(subject, 'path')}", f"{reason}.", ("path",))


def _text(value: ObjectValue, name: str) -> str:
    text = value.items[name]
    return text if isinstance(text, str) else ""


def _mode(value: ObjectValue) -> int:
    return int(_text(value, "mode"), 8)


def _mode_text(status: os.stat_result) -> str:
    return f"{status.st_mode & 0o777:04o}"


def _checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
