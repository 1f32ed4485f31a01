"""The `azure_vault` key provider, which has a random data key encrypted by Azure Key Vault."""

import os
import re
from base64 import urlsafe_b64decode, urlsafe_b64encode
from functools import cached_property
from urllib.parse import quote, urlsplit

from msgspec import Struct

from iac_core.encryption.key_service import KeyService
from iac_core.encryption.protocol import BlockSettings, EncryptionError, KeyProvider, StoredMetadata
from iac_core.extras import needing_extra
from iac_core.values.types import BOOL, NUMBER, STRING, object_of

with needing_extra("azure", "The azure_vault key provider"):
    from iac_core.clouds.azure.vault_login import VaultLogin

_TEXTS = """
    client_certificate client_certificate_password client_certificate_path client_id
    client_id_file_path client_secret client_secret_file_path environment metadata_host msi_endpoint
    oidc_request_token oidc_request_url oidc_token oidc_token_file_path subscription_id tenant_id
    vault_key_name vault_uri
"""
_FLAGS = "symmetric use_aks_workload_identity use_cli use_msi use_oidc"
_VAULT_URI = re.compile(r"https://([a-zA-Z][a-zA-Z0-9-]+(?:\.[a-zA-Z0-9-]+)+(?::\d+)?)/?")
_API_VERSION = "7.5"


class _Metadata(Struct, frozen=True):
    ciphertext: bytes
    iv: bytes | None = None
    authentication_tag: bytes | None = None
    additional_authenticated_data: bytes | None = None
    key_version: str = ""
    algo: str = ""


class _Answer(Struct, frozen=True):
    """The bytes are in base64's URL alphabet, without padding."""

    value: str
    kid: str = ""
    iv: str | None = None
    tag: str | None = None
    aad: str | None = None


class AzureVault(KeyProvider):
    ARGUMENTS = object_of(
        dict.fromkeys(_TEXTS.split(), STRING)
        | dict.fromkeys(_FLAGS.split(), BOOL)
        | {"key_length": NUMBER, "symmetric_key_size": NUMBER}
    )

    def __init__(self, settings: BlockSettings) -> None:
        self._settings, options = settings, settings.options
        if not (vault := _VAULT_URI.fullmatch(options.required("vault_uri"))):
            raise options.invalid('"vault_uri" must have the form https://NAME.vault.azure.net')
        self._host = vault[1].lower()
        self._key_name = options.required("vault_key_name")
        if not re.fullmatch("[0-9a-zA-Z-]{1,127}", self._key_name):
            raise options.invalid('"vault_key_name" must be up to 127 letters, digits and hyphens')
        self.key_length = self._length = options.number("key_length")
        if not 1 <= self._length <= 1024:
            raise options.invalid('"key_length" must be from 1 to 1024')
        self._algorithm = "RSA-OAEP-256"
        if options.flag("symmetric"):
            if (bits := options.number("symmetric_key_size")) not in (128, 192, 256):
                raise options.invalid('"symmetric_key_size" must be 128, 192 or 256')
            self._algorithm = f"A{bits}GCM"
        self._service = KeyService("Azure Key Vault", options.environ)

    def new_key(self) -> tuple[bytes, object]:
        key = os.urandom(self._length)
        answer = self._call("encrypt", "", self._algorithm, value=key)
        # Without its version, the key could not be had again once the vault has rotated its own.
        if not (version := "".join(urlsplit(answer.kid).path.split("/")[3:4])):
            raise EncryptionError("Azure Key Vault did not name the version of its key.")
        iv, tag, aad = (_decoded(p) if p else None for p in (answer.iv, answer.tag, answer.aad))
        return key, _Metadata(_decoded(answer.value), iv, tag, aad, version, self._algorithm)

    def stored_key(self, metadata: StoredMetadata) -> bytes:
        stored = metadata.decode(_Metadata)
        if not re.fullmatch("[0-9a-zA-Z]*", stored.key_version):
            raise EncryptionError("Its metadata is damaged: the key's version is not valid.")
        answer = self._call(
            "decrypt",
            stored.key_version,
            stored.algo or self._algorithm,
            value=stored.ciphertext,
            iv=stored.iv,
            tag=stored.authentication_tag,
            aad=stored.additional_authenticated_data,
        )
        return _decoded(answer.value)

    def _call(self, operation: str, version: str, algorithm: str, **parts: bytes | None) -> _Answer:
        """An empty `version` means the key's current one."""
        body = {n: urlsafe_b64encode(p).decode().rstrip("=") for n, p in parts.items() if p}
        headers = {"Authorization": f"Bearer {self._login.token()}"}
        url = self._url(operation, version)
        return self._service.post(url, headers, body | {"alg": algorithm}, _Answer)

    def _url(self, operation: str, version: str) -> str:
        path = "/".join(filter(None, ["keys", self._key_name, version, operation]))
        return f"https://{self._host}/{quote(path)}?api-version={_API_VERSION}"

    @cached_property
    def _login(self) -> VaultLogin:
        challenge = self._service.challenge(self._url("encrypt", ""))
        return VaultLogin(self._settings.options, self._settings.folder, self._host, challenge)


def _decoded(text: str) -> bytes:
    try:
        return urlsafe_b64decode(text + "==")
    except ValueError:
        raise EncryptionError("The answer of Azure Key Vault holds no key.") from None
