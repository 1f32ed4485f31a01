"""The s3 backend keeps an object for each workspace."""

import time
from contextlib import ExitStack
from hashlib import md5
from pathlib import Path

from iac_core.backends.conflicts import Expected, lock_lost, state_changed
from iac_core.backends.locks import LockInfo, StateLocked, check_holder
from iac_core.backends.protocol import StateClient, Storage
from iac_core.backends.s3.bucket import S3StateBucket
from iac_core.backends.s3.keys import StateKeys
from iac_core.backends.s3.locks import Item, Lock, ObjectLock, TableLock
from iac_core.clouds.aws.credentials import authorised_session
from iac_core.clouds.aws.session import Aws, as_os_error
from iac_core.config.options import Options
from iac_core.diagnostics import error, reported
from iac_core.stack import start_call

DIGEST_PAUSES = (0.5, 1.5, 3.0, 5.0)
"""Another run may be between writing the state and writing its digest."""


class S3Storage(Storage):
    def __init__(self, options: Options, folder: Path) -> None:
        self._options = options
        self._keys = StateKeys(options)
        options.at_most_one("force_path_style", "use_path_style")
        self._table = options.text("dynamodb_table")
        aws = Aws(options, folder)
        with reported("use the s3 backend", "AWS"), as_os_error():
            session = authorised_session(aws)
            self._bucket = S3StateBucket(
                session.client("s3", **aws.client_arguments("s3")), options
            )
            self._dynamodb = (
                session.client("dynamodb", **aws.client_arguments("dynamodb"))
                if self._table
                else None
            )

    def workspaces(self) -> list[str]:
        with reported("list the workspaces", f"s3://{self._bucket.name}"):
            keys = list(self._bucket.keys(self._keys.prefix))
        return list(filter(None, map(self._keys.workspace_of, keys)))

    def client(self, workspace: str) -> "S3StateClient":
        key = self._keys.key_of(workspace)
        locks: list[Lock] = []
        if self._options.flag("use_lockfile"):
            locks.append(ObjectLock(self._bucket, key, self._options.mapping("lock_tags")))
        digest, path = None, f"{self._bucket.name}/{key}"
        if self._dynamodb:
            locks.append(TableLock(Item(self._dynamodb, self._table, path, "Info")))
            digest = Item(self._dynamodb, self._table, f"{path}-md5", "Digest")
        return S3StateClient(self._bucket, key, self._options.mapping("state_tags"), locks, digest)


def _md5(data: bytes) -> str:
    return md5(data, usedforsecurity=False).hexdigest() if data else ""


class S3StateClient(StateClient):
    def __init__(
        self,
        bucket: S3StateBucket,
        key: str,
        tags: dict[str, str],
        locks: list[Lock],
        digest: Item | None,
    ) -> None:
        self.description = f"s3://{bucket.name}/{key}"
        self.location_id = bucket.endpoint
        self._bucket = bucket
        self._key = key
        self._tags = tags
        self._locks = locks
        self._digest = digest
        self._held: LockInfo | None = None

    def get(self) -> bytes:
        pauses = iter(DIGEST_PAUSES)
        while True:
            data = self._bucket.get(self._key) or b""
            if self._digest is None or self._digest.get() in (None, "", _md5(data)):
                return data
            if (pause := next(pauses, None)) is None:
                remedy = f"set its Digest to {_md5(data)}" if data else "delete it"
                raise error(
                    "State does not match its digest",
                    f"The state in {self.description} is not the one that the DynamoDB item "
                    f'"{self._digest.id}" expects. If the state is right, {remedy}.',
                )
            time.sleep(pause)

    def put(self, data: bytes, expected: Expected) -> None:
        held, bucket, key = self._held, self._bucket, self._key
        lookups = [start_call(lock.holder) for lock in self._locks if held]
        # Some servers ignore a write's condition, so the object is looked at first.
        stored = bucket.current(key)
        for lookup in lookups:
            if held and ((holder := lookup.result()) is None or holder.id != held.id):
                raise lock_lost(self.description, holder)
        if not (
            expected.matches(stored) and bucket.replace(key, data, self._tags, expected.matches)
        ):
            raise state_changed(self.description)
        if self._digest:
            self._digest.put(_md5(data))

    def delete(self) -> None:
        self._bucket.delete(self._key)
        if self._digest:
            self._digest.delete()

    def lock(self, info: LockInfo) -> LockInfo:
        with ExitStack() as on_failure:
            for lock in self._locks:
                # A request that was sent again may find the lock that it took the first time.
                if not lock.take(info) and (holder := lock.holder() or LockInfo()).id != info.id:
                    raise StateLocked(holder, outlives_holder=True)
                on_failure.callback(lock.release)
            on_failure.pop_all()
        self._held = info
        return info

    def unlock(self, info: LockInfo) -> None:
        self._held = None
        # Each is tried, whatever becomes of the other.
        with ExitStack() as stack:
            for lock in self._locks:
                stack.callback(_release_if_held, lock, info.id)

    def force_unlock(self, id: str) -> None:
        held = [lock for lock in self._locks if lock.holder()]
        if not held:
            check_holder(None, id)
        for lock in held:
            check_holder(lock.holder(), id)
            lock.release()


def _release_if_held(lock: Lock, id: str) -> None:
    if (holder := lock.holder()) and holder.id == id:
        lock.release()
