"""A state is a blob, and its lock is a lease on that blob with the holder in its metadata."""

from base64 import b64decode, b64encode
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from hashlib import sha256
from typing import Any

from azure.core import MatchConditions
from azure.core.exceptions import HttpResponseError
from azure.storage.blob import (
    BlobClient,
    BlobLeaseClient,
    BlobProperties,
    ContentSettings,
    CustomerProvidedEncryptionKey,
)
from msgspec import Struct

from iac_core.backends.locks import LockInfo
from iac_core.clouds.azure.session import as_os_error, error_code
from iac_core.config.options import Options

_HOLDER = "terraformlockid"
_MISSING = "BlobNotFound"
_CHANGED = ("ConditionNotMet", "BlobAlreadyExists", _MISSING)
_NOT_OUR_LEASE = (
    "LeaseIdMismatchWithBlobOperation",
    "LeaseIdMismatchWithLeaseOperation",
    "LeaseNotPresentWithBlobOperation",
    "LeaseNotPresentWithLeaseOperation",
    "LeaseLost",
)


@contextmanager
def _ignoring(*codes: str) -> Iterator[None]:
    """The block ends early if Azure answers with one of the codes. Any other failure is raised."""
    with as_os_error():
        try:
            yield
        except HttpResponseError as problem:
            if error_code(problem) not in codes:
                raise


def _metadata(properties: BlobProperties) -> dict[str, str]:
    return {name.lower(): value for name, value in (properties.metadata or {}).items()}


def _upload(blob: BlobClient, data: bytes, **arguments: Any) -> str:
    json = ContentSettings(content_type="application/json")
    return str(blob.upload_blob(data, content_settings=json, **arguments)["etag"])


class BlobEncryption(Struct, frozen=True):
    """Azure encrypts a blob with a key that it is sent, or with that of an encryption scope."""

    key: CustomerProvidedEncryptionKey | None
    scope: str | None

    @classmethod
    def of(cls, options: Options) -> "BlobEncryption":
        key = options.text("customer_provided_key", "ARM_CUSTOMER_PROVIDED_KEY")
        # OpenTofu 1.12 reads the misspelt variable.
        scope = options.text("encryption_scope", "ARM_ENCRYPTION_SCOPE", "ARM_ENCYRPTION_SCOPE")
        if not key:
            return cls(None, scope or None)
        if scope:
            raise options.invalid('"customer_provided_key" cannot be used with "encryption_scope"')
        with suppress(ValueError):
            if len(raw := b64decode(key, validate=True)) == 32:
                digest = b64encode(sha256(raw).digest()).decode()
                return cls(CustomerProvidedEncryptionKey(key, digest), None)
        raise options.invalid('"customer_provided_key" must be 32 bytes, in Base64')

    @property
    def for_writing(self) -> dict[str, Any]:
        return {"cpk": self.key, "encryption_scope": self.scope}


class BlobVersion(Struct, frozen=True):
    """A blob that does not exist has no ETag. An upload replaces the metadata, so it repeats it."""

    etag: str = ""
    metadata: dict[str, str] = {}


class StateBlob:
    def __init__(self, blob: BlobClient, encryption: BlobEncryption, *, snapshot: bool) -> None:
        self._encryption = encryption
        self._blob = blob
        self._snapshot = snapshot

    def read(self) -> tuple[bytes, BlobVersion]:
        with _ignoring(_MISSING):
            download = self._blob.download_blob(cpk=self._encryption.key)
            properties = download.properties
            return download.readall(), BlobVersion(properties.etag, _metadata(properties))
        return b"", BlobVersion()

    def write(self, data: bytes, version: BlobVersion, lock: LockInfo | None) -> BlobVersion | None:
        with _ignoring(*_CHANGED, *_NOT_OUR_LEASE):
            if not version.etag:
                return BlobVersion(_upload(self._blob, data, **self._encryption.for_writing))
            conditions: dict[str, Any] = {
                "etag": version.etag,
                "match_condition": MatchConditions.IfNotModified,
                "lease": lock.id if lock else None,
                **self._encryption.for_writing,
            }
            if self._snapshot:
                self._blob.create_snapshot(**conditions)
            etag = _upload(
                self._blob, data, overwrite=True, metadata=version.metadata, **conditions
            )
            return BlobVersion(etag, version.metadata)
        return None

    def delete(self, lock: LockInfo | None) -> None:
        with _ignoring(_MISSING):
            self._blob.delete_blob(lease=lock.id if lock else None)


class BlobLease:
    def __init__(self, blob: BlobClient, encryption: BlobEncryption) -> None:
        self._encryption = encryption
        self._blob = blob

    def take(self, info: LockInfo) -> LockInfo | None:
        # Only a blob can be leased, and an empty one stands for no state.
        if self._properties() is None:
            with _ignoring(*_CHANGED, "LeaseIdMissing"):
                _upload(self._blob, b"", **self._encryption.for_writing)
        with _ignoring("LeaseAlreadyPresent"), ExitStack() as on_failure:
            BlobLeaseClient(self._blob, info.id).acquire(lease_duration=-1)
            on_failure.callback(self.release, info.id)
            self._name_holder(info.id, {_HOLDER: b64encode(info.encode()).decode()})
            on_failure.pop_all()
            return info
        return None

    def holder(self) -> LockInfo | None:
        properties = self._properties()
        # A lease that was broken in the portal leaves its holder's name behind.
        if properties is None or properties.lease.status != "locked":
            return None
        with suppress(ValueError):
            return LockInfo.decode(b64decode(_metadata(properties).get(_HOLDER, "")))
        return LockInfo()

    def release(self, id: str) -> None:
        with _ignoring(_MISSING, *_NOT_OUR_LEASE):
            try:
                self._name_holder(id, {})
            finally:
                # A lease that names no holder could not be released by force.
                BlobLeaseClient(self._blob, id).release()

    def _properties(self) -> BlobProperties | None:
        with _ignoring(_MISSING):
            return self._blob.get_blob_properties(cpk=self._encryption.key)
        return None

    def _name_holder(self, id: str, entry: dict[str, str]) -> None:
        metadata = _metadata(self._blob.get_blob_properties(cpk=self._encryption.key))
        metadata.pop(_HOLDER, None)
        self._blob.set_blob_metadata(metadata | entry, lease=id, **self._encryption.for_writing)
