"""The `external` key provider, which gets its keys from the user's program."""

from msgspec import Raw, Struct

from iac_core.encryption.external_program import ExternalProgram
from iac_core.encryption.protocol import BlockSettings, KeyProvider, StoredMetadata
from iac_core.values.types import STRING, list_of, object_of


class _Metadata(Struct, frozen=True, forbid_unknown_fields=True):
    external_data: Raw = Raw(b"null")


class _Keys(Struct, frozen=True, forbid_unknown_fields=True):
    encryption_key: bytes | None = None
    decryption_key: bytes | None = None


class _Answer(Struct, frozen=True, forbid_unknown_fields=True):
    keys: _Keys
    meta: _Metadata | None = None


class ExternalKeyProvider(KeyProvider):
    ARGUMENTS = object_of({"command": list_of(STRING)})

    def __init__(self, settings: BlockSettings) -> None:
        self.key_length = None
        self._program = ExternalProgram(settings, "command", "OpenTofu-External-Key-Provider")

    def new_key(self) -> tuple[bytes, object]:
        answer = self._program.ask(None, _Answer)
        if not answer.keys.encryption_key:
            raise self._program.failure("gave no encryption_key")
        return answer.keys.encryption_key, answer.meta or _Metadata()

    def stored_key(self, metadata: StoredMetadata) -> bytes:
        # A program that always gives the same key needs no metadata, so its block may be renamed.
        stored = metadata.decode(_Metadata) if metadata.name in metadata.all else _Metadata()
        request = None if stored == _Metadata() else stored
        if not (key := self._program.ask(request, _Answer).keys.decryption_key):
            raise self._program.failure("gave no decryption_key")
        return key
