"""The `aes_gcm` method. It stores a nonce, then the encrypted data and its tag."""

import os

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from iac_core.encryption.protocol import BlockSettings, EncryptionError, Metadata, Method
from iac_core.values.model import SequenceValue
from iac_core.values.types import NUMBER, STRING, list_of, object_of

_NONCE_BYTES = 12
_KEY_BYTES = (16, 24, 32)
_KEY_RULE = "the key must be 16, 24 or 32 bytes long"


class AesGcm(Method):
    ARGUMENTS = object_of({"keys": STRING, "aad": list_of(NUMBER)})

    def __init__(self, settings: BlockSettings) -> None:
        self._keys = settings.keys("keys")
        if self._keys.length not in (*_KEY_BYTES, None):
            raise settings.options.invalid(_KEY_RULE)
        aad = settings.values.get("aad")
        numbers = aad.items if isinstance(aad, SequenceValue) else ()
        self._aad = bytes(n for n in numbers if type(n) is int and 0 <= n < 256)
        if len(self._aad) < len(numbers):
            raise settings.options.invalid('"aad" must be a list of numbers from 0 to 255')

    def encrypt(self, data: bytes) -> tuple[bytes, Metadata]:
        nonce, (key, metadata) = os.urandom(_NONCE_BYTES), self._keys.for_encryption()
        return nonce + self._cipher(key).encrypt(nonce, data, self._aad), metadata

    def decrypt(self, data: bytes, metadata: Metadata) -> bytes:
        cipher = self._cipher(self._keys.for_decryption(metadata))
        try:
            return cipher.decrypt(data[:_NONCE_BYTES], data[_NONCE_BYTES:], self._aad)
        except (InvalidTag, ValueError):
            raise EncryptionError(
                f'The key of {self._keys.names[-1]} is wrong, "aad" has changed, or the data is '
                "damaged."
            ) from None

    def _cipher(self, key: bytes) -> AESGCM:
        if len(key) not in _KEY_BYTES:
            name = self._keys.names[-1]
            raise EncryptionError(f"For aes_gcm {_KEY_RULE}, and that of {name} has {len(key)}.")
        return AESGCM(key)
