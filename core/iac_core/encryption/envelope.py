"""OpenTofu's encrypted envelope, with keys from `pbkdf2` and the method `aes_gcm`."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct, json

from iac_core.diagnostics import DiagnosticError, error

_VERSION = "v0"
_NONCE_BYTES = 12
_TAG_BYTES = 16
AES_KEY_BYTES = (16, 24, 32)


class Derivation(Struct, frozen=True):
    """Stored beside the data, so that a change of settings leaves old data readable."""

    salt: bytes
    iterations: Annotated[int, Meta(gt=0, lt=2**31)]
    hash_function: Literal["sha256", "sha512"]
    key_length: Annotated[int, Meta(gt=0, le=2**16)]


class _Envelope(Struct):
    encryption_version: str = ""
    meta: dict[str, bytes] | None = None
    encrypted_data: bytes = b""


class KeyProvider:
    """Derives each key once, and only when it is needed: that takes long by design."""

    def __init__(self, name: str, secret: "bytes | KeyProvider", fresh: Derivation) -> None:
        self.key_length = fresh.key_length
        self._name = name
        self._secret = secret
        self._fresh = fresh
        self._keys: dict[tuple[bytes, Derivation], bytes] = {}

    @cached_property
    def meta(self) -> dict[str, bytes]:
        """What new data is sealed with."""
        inherited = {} if isinstance(self._secret, bytes) else self._secret.meta
        return inherited | {self._name: json.encode(self._fresh)}

    def key(self, meta: Mapping[str, bytes]) -> bytes | None:
        """None if the data was not sealed by a key provider of this name."""
        secret = self._secret if isinstance(self._secret, bytes) else self._secret.key(meta)
        if secret is None or self._name not in meta:
            return None
        try:
            how = json.decode(meta[self._name], type=Derivation)
        except (msgspec.DecodeError, UnicodeDecodeError):
            return None
        if (secret, how) not in self._keys:
            self._keys[secret, how] = hashlib.pbkdf2_hmac(
                how.hash_function, secret, how.salt, how.iterations, how.key_length
            )
        return self._keys[secret, how]


class AesGcm(Struct, frozen=True):
    keys: KeyProvider
    aad: bytes = b""

    def encrypt(self, data: bytes) -> bytes:
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM

        nonce, key = os.urandom(_NONCE_BYTES), self.keys.key(self.keys.meta)
        assert key is not None
        return nonce + AESGCM(key).encrypt(nonce, data, self.aad)

    def decrypt(self, data: bytes, meta: Mapping[str, bytes]) -> bytes | None:
        from cryptography.exceptions import InvalidTag
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM

        key = self.keys.key(meta)
        if key is None or len(key) not in AES_KEY_BYTES or len(data) < _NONCE_BYTES + _TAG_BYTES:
            return None
        try:
            return AESGCM(key).decrypt(data[:_NONCE_BYTES], data[_NONCE_BYTES:], self.aad)
        except InvalidTag:
            return None


class Methods:
    """Seals with the first method and opens with any. None is the method `unencrypted`."""

    def __init__(self, subject: str, methods: Sequence[AesGcm | None]) -> None:
        self._subject = subject
        self._methods = methods

    def seal(self, data: bytes, public: Mapping[str, object] = {}) -> bytes:
        method = self._methods[0]
        if method is None:
            return data
        sealed = {"encrypted_data": method.encrypt(data), "encryption_version": _VERSION}
        return json.encode({**public, "meta": method.keys.meta, **sealed})

    def open(self, data: bytes) -> bytes:
        return self.open_noting_fallback(data)[0]

    def open_noting_fallback(self, data: bytes) -> tuple[bytes, bool]:
        envelope = _envelope(data)
        if not envelope.encryption_version:
            if None not in self._methods:
                raise self._refusal(
                    "It is not encrypted, or it is damaged. To take in an unencrypted one, add a "
                    'fallback block with a method of type "unencrypted".'
                )
            return data, self._methods[0] is not None
        if envelope.encryption_version != _VERSION:
            raise self._refusal(
                f'Its encryption has version "{envelope.encryption_version}", and iac-tui knows '
                f'only "{_VERSION}".'
            )
        for position, method in enumerate(self._methods):
            if method and (opened := method.decrypt(envelope.encrypted_data, envelope.meta or {})):
                return opened, position > 0
        raise self._refusal(
            "No configured key opens it. Check the passphrase, and that the key provider has one "
            f"of the names that it was sealed with: {', '.join(envelope.meta or ())}."
        )

    def _refusal(self, reason: str) -> DiagnosticError:
        return error(f"Cannot decrypt the {self._subject}", f"{reason} It was left untouched.")


def _envelope(data: bytes) -> _Envelope:
    try:
        return json.decode(data, type=_Envelope)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return _Envelope()
