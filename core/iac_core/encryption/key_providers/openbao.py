"""The `openbao` key provider, which takes data keys from the transit engine of OpenBao or Vault."""

import ssl
from collections.abc import Mapping
from functools import cached_property
from urllib.parse import quote

from msgspec import Struct

from iac_core.encryption.key_service import KeyService, base64_setting
from iac_core.encryption.protocol import BlockSettings, EncryptionError, KeyProvider, StoredMetadata
from iac_core.network.tls import certificates_in, tls_context
from iac_core.values.types import NUMBER, STRING, object_of


class _Metadata(Struct, frozen=True):
    ciphertext: bytes


class _DataKey(Struct, frozen=True):
    plaintext: bytes
    ciphertext: str = ""


class _Answer(Struct, frozen=True):
    data: _DataKey


class OpenBao(KeyProvider):
    ARGUMENTS = object_of(
        dict.fromkeys(("address", "token", "key_name", "transit_engine_path"), STRING)
        | {"associated_data": STRING, "key_length": NUMBER}
    )

    def __init__(self, settings: BlockSettings) -> None:
        self._options = options = settings.options
        self._folder = settings.folder
        self._key_name = options.required("key_name")
        self.key_length = length = options.number("key_length") or 32
        if length not in (16, 32, 64):
            raise options.invalid('"key_length" must be 16, 32 or 64')
        self._bits = 8 * length
        bound = base64_setting(options, "associated_data")
        self._bound = {"associated_data": bound} if bound else {}
        for unsupported in ("TLS_SERVER_NAME", "SRV_LOOKUP"):
            if self._variable(unsupported):
                raise options.invalid(
                    f"BAO_{unsupported} and VAULT_{unsupported} are not supported"
                )

    def new_key(self) -> tuple[bytes, object]:
        key = self._call("datakey/plaintext", {"bits": self._bits})
        if not key.ciphertext:
            raise EncryptionError("OpenBao gave a data key without its encrypted form.")
        if self._bound:
            # A server may ignore the data here and still check it when it decrypts.
            try:
                self._call("decrypt", {"ciphertext": key.ciphertext})
            except EncryptionError as problem:
                raise EncryptionError(
                    f'A new key cannot be decrypted with its "associated_data". {problem}'
                ) from None
        return key.plaintext, _Metadata(key.ciphertext.encode())

    def stored_key(self, metadata: StoredMetadata) -> bytes:
        ciphertext = metadata.decode(_Metadata).ciphertext.decode(errors="replace")
        return self._call("decrypt", {"ciphertext": ciphertext}).plaintext

    def _call(self, operation: str, request: Mapping[str, object]) -> _DataKey:
        options = self._options
        address = self._variable("AGENT_ADDR") or options.text("address") or self._variable("ADDR")
        engine = quote(options.text("transit_engine_path").strip("/") or "transit")
        server = (address or "https://127.0.0.1:8200").rstrip("/")
        url = f"{server}/v1/{engine}/{operation}/{quote(self._key_name, safe='')}"
        headers = {
            "X-Vault-Request": "true",
            "X-Vault-Token": options.text("token") or self._variable("TOKEN"),
            "X-Vault-Namespace": self._variable("NAMESPACE"),
        }
        body = {**request, **self._bound}
        return self._service.post(url, {n: v for n, v in headers.items() if v}, body, _Answer).data

    @cached_property
    def _service(self) -> KeyService:
        environ = self._options.environ
        if proxy := self._variable("PROXY_ADDR") or self._variable("HTTP_PROXY"):
            environ = {**environ, "HTTP_PROXY": proxy, "HTTPS_PROXY": proxy}
        return KeyService("OpenBao", environ, self._tls())

    def _tls(self) -> ssl.SSLContext | None:
        authorities = self._file("CACERT") or self._variable("CACERT_BYTES")
        if not authorities and (directory := self._variable("CAPATH")):
            authorities = certificates_in(self._folder / directory).decode(errors="replace")
        certificate, key = self._file("CLIENT_CERT"), self._file("CLIENT_KEY")
        verify = self._variable("SKIP_VERIFY").lower() not in ("1", "t", "true")
        if verify and not authorities and not certificate:
            return None
        try:
            return tls_context(
                self._options.environ,
                authorities=authorities,
                certificate=certificate,
                key=key,
                verify=verify,
            )
        except ValueError as problem:
            raise EncryptionError(f"In the environment's TLS settings, {problem}.") from None

    def _variable(self, name: str) -> str:
        environ = self._options.environ
        return environ.get(f"BAO_{name}") or environ.get(f"VAULT_{name}", "")

    def _file(self, variable: str) -> str:
        name = self._variable(variable)
        return name and (self._folder / name).read_text(errors="replace")
