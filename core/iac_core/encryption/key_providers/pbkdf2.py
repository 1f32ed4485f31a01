"""The `pbkdf2` key provider, which derives keys from a passphrase or from another key."""

import hashlib
import os
from functools import cache
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from iac_core.config.options import Options
from iac_core.encryption.protocol import BlockSettings, EncryptionError, KeyProvider, StoredMetadata
from iac_core.values.types import NUMBER, STRING, object_of

_SHORTEST_SECRET = 16
_LENGTH_RULE = f"the passphrase must have {_SHORTEST_SECRET} characters or more"
_FEWEST_ITERATIONS = 200_000


class _Derivation(Struct, frozen=True):
    """The settings are stored with the data, so that changing them leaves old data readable."""

    salt: bytes
    iterations: Annotated[int, Meta(gt=0, lt=2**31)]
    hash_function: Literal["sha256", "sha512"]
    key_length: Annotated[int, Meta(gt=0, le=2**16)]


class Pbkdf2(KeyProvider):
    ARGUMENTS = object_of(
        dict.fromkeys(("passphrase", "chain", "hash_function"), STRING)
        | dict.fromkeys(("key_length", "iterations", "salt_length"), NUMBER)
    )

    def __init__(self, settings: BlockSettings) -> None:
        options = settings.options
        options.at_most_one("passphrase", "chain")
        self._chain = settings.keys("chain") if "chain" in options else None
        self._passphrase = b"" if self._chain else options.required("passphrase").encode()
        length = self._chain.length if self._chain else len(self._passphrase)
        if length is not None and length < _SHORTEST_SECRET:
            raise options.invalid(_LENGTH_RULE)
        self._derivation = _derivation(options)
        self.key_length = self._derivation.key_length
        # What was just encrypted is often read again, and a derivation is slow by design.
        self._derive = cache(_derive)

    def new_key(self) -> tuple[bytes, object]:
        secret = self._chain.for_encryption()[0] if self._chain else self._passphrase
        if len(secret) < _SHORTEST_SECRET:
            raise EncryptionError(f"The chained key is too short: {_LENGTH_RULE}.")
        return self._derive(secret, self._derivation), self._derivation

    def stored_key(self, metadata: StoredMetadata) -> bytes:
        derivation = metadata.decode(_Derivation)
        secret = self._chain.for_decryption(metadata.all) if self._chain else self._passphrase
        return self._derive(secret, derivation)


def _derive(secret: bytes, how: _Derivation) -> bytes:
    return hashlib.pbkdf2_hmac(how.hash_function, secret, how.salt, how.iterations, how.key_length)


def _derivation(options: Options) -> _Derivation:
    salt_length = options.number("salt_length", default=32)
    if not 0 < salt_length <= 2**16:
        raise options.invalid('"salt_length" must be from 1 to 65536')
    settings = {
        "salt": os.urandom(salt_length),
        "iterations": options.number("iterations", default=600_000),
        "hash_function": options.text("hash_function", default="sha512"),
        "key_length": options.number("key_length", default=32),
    }
    try:
        derivation = msgspec.convert(settings, _Derivation)
    except msgspec.ValidationError as problem:
        raise options.invalid(f"a setting is out of range ({problem})") from None
    if derivation.iterations < _FEWEST_ITERATIONS:
        raise options.invalid(f'"iterations" must be at least {_FEWEST_ITERATIONS}')
    return derivation
