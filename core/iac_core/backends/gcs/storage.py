"""The gcs backend keeps an object for each workspace, and another while that is locked."""

from base64 import b64decode
from pathlib import Path

import requests
from msgspec import Struct
from msgspec.structs import replace

from iac_core.backends.gcs.bucket import ABSENT, GcsBucket, ObjectEncryption
from iac_core.backends.gcs.settings import STATE_SUFFIX, GcsSettings
from iac_core.backends.locks import LockInfo
from iac_core.backends.protocol import StateClient, Storage
from iac_core.backends.versioned import VersionedClient
from iac_core.clouds.google.credentials import as_os_error, authorised_session, path_or_contents
from iac_core.clouds.transport import routed
from iac_core.config.options import Options
from iac_core.diagnostics import reported

_SCOPE = "https://www.googleapis.com/auth/devstorage.read_write"
_CUSTOMER_KEY_BYTES = 32


class GcsStorage(Storage):
    def __init__(self, options: Options, folder: Path) -> None:
        self._settings = settings = GcsSettings(options)
        self._encryption = _encryption(options, folder)
        with reported("use the gcs backend", settings.url_of(settings.prefix)), as_os_error():
            if settings.is_emulated:
                session = routed(requests.Session(), options.environ)
            else:
                session = authorised_session(
                    options, folder, _SCOPE, ("GOOGLE_BACKEND_", "GOOGLE_")
                )
        self._bucket = GcsBucket(session, settings)

    def workspaces(self) -> list[str]:
        prefix = self._settings.prefix
        states = (name for name in self._bucket.names(prefix) if name.endswith(STATE_SUFFIX))
        return [name.removeprefix(prefix).removesuffix(STATE_SUFFIX) for name in states]

    def client(self, workspace: str) -> StateClient:
        settings = self._settings
        state = _StateObject(self._bucket, settings.state_of(workspace), self._encryption)
        lock = _LockObject(self._bucket, settings.lock_of(workspace))
        return VersionedClient(settings.url_of(state.name), settings.endpoint.netloc, state, lock)


def _encryption(options: Options, folder: Path) -> ObjectEncryption:
    given = options.text("encryption_key", "GOOGLE_ENCRYPTION_KEY")
    kms_key = options.text("kms_encryption_key", "GOOGLE_KMS_ENCRYPTION_KEY")
    if given and kms_key:
        raise options.invalid('"encryption_key" and "kms_encryption_key" cannot be set together')
    try:
        key = b64decode(path_or_contents(given, options, folder).strip(), validate=True)
    except ValueError:
        key = b""
    if given and len(key) != _CUSTOMER_KEY_BYTES:
        raise options.invalid('"encryption_key" must be 32 bytes in base64, or a file with them')
    return ObjectEncryption(key, kms_key)


class _StateObject(Struct, frozen=True):
    bucket: GcsBucket
    name: str
    encryption: ObjectEncryption

    def read(self) -> tuple[bytes, str]:
        data, generation = self.bucket.get(self.name, self.encryption)
        if generation == ABSENT:
            # A download from a bucket that does not exist has the same status, but a listing fails.
            next(self.bucket.names(self.name), None)
        return data, generation

    def write(self, data: bytes, version: str, lock: LockInfo | None) -> str | None:
        return self.bucket.put(self.name, data, version, self.encryption)

    def delete(self, lock: LockInfo | None) -> None:
        self.bucket.delete(self.name)


class _LockObject(Struct, frozen=True):
    """The lock's ID is its object's generation, and not the ID that the object holds."""

    bucket: GcsBucket
    name: str

    def take(self, info: LockInfo) -> LockInfo | None:
        generation = self.bucket.put(self.name, info.encode(), ABSENT, ObjectEncryption())
        if generation is None:
            # A request that was sent again may find the lock that it took the first time.
            data, generation = self.bucket.get(self.name, ObjectEncryption())
            if data != info.encode():
                return None
        return replace(info, id=generation)

    def holder(self) -> LockInfo | None:
        data, generation = self.bucket.get(self.name, ObjectEncryption())
        return None if generation == ABSENT else replace(LockInfo.decode(data), id=generation)

    def release(self, id: str) -> None:
        self.bucket.delete(self.name, id)
