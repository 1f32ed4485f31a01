"""The `gcp_kms` key provider, which has a random data key encrypted by Google Cloud KMS."""

import os
import re
from functools import cached_property
from typing import TypeVar
from urllib.parse import quote

import msgspec
from msgspec import Struct

from iac_core.encryption.key_service import base64_setting, decoded_answer
from iac_core.encryption.protocol import BlockSettings, KeyProvider, StoredMetadata
from iac_core.extras import needing_extra
from iac_core.values.types import NUMBER, STRING, list_of, object_of

with needing_extra("gcp", "The gcp_kms key provider"):
    import requests

    from iac_core.clouds.google.credentials import as_os_error, authorised_session

_T = TypeVar("_T")
_SCOPE = "https://www.googleapis.com/auth/cloudkms"
_KEY_NAME = re.compile(
    r"projects/[^/]+/locations/[^/]+/keyRings/[^/]+/cryptoKeys/[^/]+(/cryptoKeyVersions/[^/]+)?"
)
_LONGEST_KEY = 1024


class _Encrypted(Struct, frozen=True):
    """This is both the service's answer and the stored metadata."""

    ciphertext: bytes


class _Decrypted(Struct, frozen=True):
    plaintext: bytes


class GcpKms(KeyProvider):
    ARGUMENTS = object_of(
        {
            "access_token": STRING,
            "additional_authenticated_data": STRING,
            "credentials": STRING,
            "impersonate_service_account": STRING,
            "impersonate_service_account_delegates": list_of(STRING),
            "key_length": NUMBER,
            "kms_encryption_key": STRING,
        }
    )

    def __init__(self, settings: BlockSettings) -> None:
        self._settings, options = settings, settings.options
        self._key_name = options.required("kms_encryption_key")
        if not (named := _KEY_NAME.fullmatch(self._key_name)):
            raise options.invalid(
                '"kms_encryption_key" must have the form '
                "projects/PROJECT/locations/LOCATION/keyRings/RING/cryptoKeys/KEY"
            )
        if named[1]:
            # The service encrypts with a named version, but then refuses that name for decrypting.
            raise options.invalid('"kms_encryption_key" must name a key, not one of its versions')
        self.key_length = self._length = options.number("key_length")
        if not 1 <= self._length <= _LONGEST_KEY:
            raise options.invalid(f'"key_length" must be from 1 to {_LONGEST_KEY}')
        bound = base64_setting(options, "additional_authenticated_data")
        self._bound = {"additionalAuthenticatedData": bound} if bound else {}

    def new_key(self) -> tuple[bytes, object]:
        key = os.urandom(self._length)
        return key, self._call("encrypt", {"plaintext": key}, _Encrypted)

    def stored_key(self, metadata: StoredMetadata) -> bytes:
        request = {"ciphertext": metadata.decode(_Encrypted).ciphertext}
        return self._call("decrypt", request, _Decrypted).plaintext

    def _call(self, operation: str, request: dict[str, bytes], shape: type[_T]) -> _T:
        universe = self._settings.options.environ.get("GOOGLE_CLOUD_UNIVERSE_DOMAIN")
        server = f"https://cloudkms.{universe or 'googleapis.com'}"
        with as_os_error():
            response = self._session.post(
                f"{server}/v1/{quote(self._key_name)}:{operation}",
                data=msgspec.json.encode(request | self._bound),
                headers={"Content-Type": "application/json"},
                allow_redirects=False,
            )
        token = str(response.request.headers.get("Authorization", ""))
        return decoded_answer("Cloud KMS", response.status_code, response.content, token, shape)

    @cached_property
    def _session(self) -> requests.Session:
        options = self._settings.options
        # Of the gcs backend's own variables, OpenTofu reads only the one for impersonation here.
        environ = {n: v for n, v in options.environ.items() if n != "GOOGLE_BACKEND_CREDENTIALS"}
        return authorised_session(
            options.with_environ(environ),
            self._settings.folder,
            _SCOPE,
            ("GOOGLE_BACKEND_", "GOOGLE_"),
        )
