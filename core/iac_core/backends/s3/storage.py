"""The s3 backend: an object for each workspace."""

import posixpath
import time
from contextlib import ExitStack
from hashlib import md5
from pathlib import Path

from msgspec import Struct

from iac_core.backends.conflicts import Expected, lock_lost, state_changed
from iac_core.backends.locks import LockInfo, StateLocked, check_holder
from iac_core.backends.protocol import DEFAULT_WORKSPACE
from iac_core.backends.s3.aws_session import Aws, as_os_error
from iac_core.backends.s3.bucket import Bucket
from iac_core.backends.s3.credentials import authorised_session
from iac_core.backends.s3.locks import Item, Lock, ObjectLock, TableLock
from iac_core.config.options import Options
from iac_core.diagnostics import error, reported

DIGEST_PAUSES = (0.5, 1.5, 3.0, 5.0)
"""Another run may be between writing the state and writing its digest."""


class S3Storage:
    has_workspaces = True

    def __init__(self, options: Options, folder: Path) -> None:
        self._options = options
        self._key = options.required("key")
        self._prefix = options.text("workspace_key_prefix", default="env:")
        for name, text in (("key", self._key), ("workspace_key_prefix", self._prefix)):
            if text != text.strip("/"):
                raise options.invalid(f'"{name}" must not start or end with "/"')
        self._table = options.text("dynamodb_table")
        aws = Aws(options, folder)
        with reported("use the s3 backend", "AWS"), as_os_error():
            session = authorised_session(aws)
            self._bucket = Bucket(session.client("s3", **aws.client_arguments("s3")), options)
            self._dynamodb = (
                session.client("dynamodb", **aws.client_arguments("dynamodb"))
                if self._table
                else None
            )

    def workspaces(self) -> list[str]:
        prefix = f"{self._prefix}/" if self._prefix else ""
        with reported("list the workspaces", f"s3://{self._bucket.name}"):
            keys = list(self._bucket.keys(prefix))
        parts = (key.removeprefix(prefix).partition("/") for key in keys)
        return [name for name, _, rest in parts if rest == self._key]

    def slot(self, workspace: str) -> "S3StateClient":
        key = self._key
        if workspace != DEFAULT_WORKSPACE:
            key = posixpath.normpath(posixpath.join(self._prefix, workspace, key))
        locks: list[Lock] = []
        if self._options.flag("use_lockfile"):
            locks.append(ObjectLock(self._bucket, key, self._options.mapping("lock_tags")))
        digest, path = None, f"{self._bucket.name}/{key}"
        if self._dynamodb:
            locks.append(TableLock(Item(self._dynamodb, self._table, path, "Info")))
            digest = Item(self._dynamodb, self._table, f"{path}-md5", "Digest")
        return S3StateClient(self._bucket, key, self._options.mapping("state_tags"), locks, digest)

    def delete(self, workspace: str) -> None:
        self.slot(workspace).delete()


def _md5(data: bytes) -> str:
    return md5(data, usedforsecurity=False).hexdigest() if data else ""


class S3StateClient(Struct):
    bucket: Bucket
    key: str
    tags: dict[str, str]
    locks: list[Lock]
    digest: Item | None
    held: LockInfo | None = None

    @property
    def description(self) -> str:
        return f"s3://{self.bucket.name}/{self.key}"

    @property
    def location_id(self) -> str:
        return self.bucket.endpoint

    def get(self) -> bytes:
        pauses = iter(DIGEST_PAUSES)
        while True:
            data = self.bucket.get(self.key) or b""
            if self.digest is None or self.digest.get() in (None, "", _md5(data)):
                return data
            if (pause := next(pauses, None)) is None:
                remedy = f"set its Digest to {_md5(data)}" if data else "delete it"
                raise error(
                    "State does not match its digest",
                    f"The state in {self.description} is not the one that the DynamoDB item "
                    f'"{self.digest.id}" expects. If the state is right, {remedy}.',
                )
            time.sleep(pause)

    def put(self, data: bytes, expected: Expected) -> None:
        for lock in self.locks:
            if self.held and ((holder := lock.holder()) is None or holder.id != self.held.id):
                raise lock_lost(self.description, holder)
        if not self.bucket.replace(self.key, data, self.tags, expected.matches):
            raise state_changed(self.description)
        if self.digest:
            self.digest.put(_md5(data))

    def delete(self) -> None:
        self.bucket.delete(self.key)
        if self.digest:
            self.digest.delete()

    def lock(self, info: LockInfo) -> None:
        with ExitStack() as on_failure:
            for lock in self.locks:
                # A request that was sent again may find the lock that it took the first time.
                if not lock.take(info) and (holder := lock.holder() or LockInfo()).id != info.id:
                    raise StateLocked(holder, outlives_holder=True)
                on_failure.callback(lock.release)
            on_failure.pop_all()
        self.held = info

    def unlock(self, info: LockInfo) -> None:
        self.held = None
        # Each is tried, whatever becomes of the other.
        with ExitStack() as stack:
            for lock in self.locks:
                stack.callback(_release_if_held, lock, info.id)

    def force_unlock(self, id: str) -> None:
        held = [lock for lock in self.locks if lock.holder()]
        if not held:
            check_holder(None, id)
        for lock in held:
            check_holder(lock.holder(), id)
            lock.release()


def _release_if_held(lock: Lock, id: str) -> None:
    if (holder := lock.holder()) and holder.id == id:
        lock.release()
