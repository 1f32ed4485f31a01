"""OpenTofu's stored form of encrypted data, and the order in which methods are tried on it."""

from collections.abc import Mapping, Sequence

import msgspec
from msgspec import Struct, json

from iac_core.diagnostics import DiagnosticError, error
from iac_core.encryption.protocol import EncryptionError, Method

_VERSION = "v0"
_NOT_JSON = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)


class _Envelope(Struct):
    encryption_version: str = ""
    meta: dict[str, bytes] | None = None
    encrypted_data: bytes = b""


class EnvelopeCipher:
    """Encrypts with the first method and decrypts with any. None is the method `unencrypted`."""

    def __init__(self, subject: str, methods: Sequence[Method | None], *, holds_json: bool) -> None:
        """`subject` names the data in messages."""
        self._subject = subject
        self._methods = methods
        self._holds_json = holds_json

    def seal(self, data: bytes, public: Mapping[str, object] = {}) -> bytes:
        method = self._methods[0]
        if method is None:
            return data
        try:
            encrypted, metadata = method.encrypt(data)
        except EncryptionError as problem:
            raise error(f"Cannot encrypt the {self._subject}", str(problem)) from None
        envelope = {"meta": metadata, "encrypted_data": encrypted, "encryption_version": _VERSION}
        return json.encode({**public, **envelope})

    def open(self, data: bytes) -> bytes:
        return self.open_noting_fallback(data)[0]

    def open_noting_fallback(self, data: bytes) -> tuple[bytes, bool]:
        envelope = _envelope(data)
        if not envelope.encryption_version:
            if None not in self._methods:
                raise self._refusal(
                    "It is not encrypted, or it is damaged. To migrate an unencrypted one, add a "
                    'fallback block with a method of type "unencrypted".'
                )
            return data, self._methods[0] is not None
        if envelope.encryption_version != _VERSION:
            raise self._refusal(
                f'Its encryption has version "{envelope.encryption_version}", and iac-tui knows '
                f'only "{_VERSION}".'
            )
        reasons = []
        for position, method in enumerate(self._methods):
            try:
                if method:
                    return self._decrypt(method, envelope), position > 0
            except EncryptionError as problem:
                reasons.append(f"  {problem}\n")
        raise self._refusal(f"No configured key decrypts it.\n{''.join(reasons)}")

    def _decrypt(self, method: Method, envelope: _Envelope) -> bytes:
        """An external method may turn a wrong key into noise or nothing, and report success."""
        data = method.decrypt(envelope.encrypted_data, envelope.meta or {})
        if not data or (self._holds_json and not _is_json(data)):
            raise EncryptionError(
                f"The method's result is no {self._subject}, so its key is wrong."
            )
        return data

    def _refusal(self, reason: str) -> DiagnosticError:
        separator = "" if reason.endswith("\n") else " "
        detail = f"{reason}{separator}The {self._subject} was left untouched."
        return error(f"Cannot decrypt the {self._subject}", detail)


def _envelope(data: bytes) -> _Envelope:
    try:
        return json.decode(data, type=_Envelope)
    except _NOT_JSON:
        return _Envelope()


def _is_json(data: bytes) -> bool:
    try:
        json.decode(data, type=msgspec.Raw)
    except _NOT_JSON:
        return False
    return True
