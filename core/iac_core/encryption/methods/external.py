"""The `external` method, for which the user's programs encrypt and decrypt."""

from msgspec import Struct

from iac_core.encryption.external_program import ExternalProgram
from iac_core.encryption.protocol import BlockSettings, Metadata, Method
from iac_core.values.types import STRING, list_of, object_of

_MAGIC = "OpenTofu-External-Encryption-Method"


class _Request(Struct, frozen=True, omit_defaults=True):
    payload: bytes
    key: bytes | None = None


class _Answer(Struct, frozen=True, forbid_unknown_fields=True):
    payload: bytes


class ExternalMethod(Method):
    ARGUMENTS = object_of(
        {"keys": STRING, "encrypt_command": list_of(STRING), "decrypt_command": list_of(STRING)}
    )

    def __init__(self, settings: BlockSettings) -> None:
        self._keys = settings.keys("keys") if "keys" in settings.options else None
        self._encrypting = ExternalProgram(settings, "encrypt_command", _MAGIC)
        self._decrypting = ExternalProgram(settings, "decrypt_command", _MAGIC)

    def encrypt(self, data: bytes) -> tuple[bytes, Metadata]:
        key, metadata = self._keys.for_encryption() if self._keys else (None, {})
        return _transform(self._encrypting, data, key), metadata

    def decrypt(self, data: bytes, metadata: Metadata) -> bytes:
        key = self._keys.for_decryption(metadata) if self._keys else None
        return _transform(self._decrypting, data, key)


def _transform(program: ExternalProgram, data: bytes, key: bytes | None) -> bytes:
    payload = program.ask(_Request(data, key), _Answer, secrets=(data, key or b"")).payload
    if not payload:
        raise program.failure("gave an empty payload")
    return payload
