"""What a type of key provider or of method must offer, and what it is given."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import ClassVar, Protocol, TypeAlias, TypeVar

import msgspec
from msgspec import Struct

from iac_core.config.options import Options
from iac_core.values.model import Value
from iac_core.values.types import ObjectType

_T = TypeVar("_T")

Metadata: TypeAlias = Mapping[str, bytes]
"""The JSON that each key provider stores beside the encrypted data, under the provider's name."""


class EncryptionError(Exception):
    """A key cannot be had, or does not fit. The message is a sentence that shows no secret."""


class StoredMetadata(Struct, frozen=True):
    """The metadata of some encrypted data, as the key provider called `name` sees it."""

    name: str
    all: Metadata

    def decode(self, shape: type[_T]) -> _T:
        """Returns the provider's own part, or raises `EncryptionError`."""
        if self.name not in self.all:
            names = ", ".join(self.all) or "no key provider"
            raise EncryptionError(f"The data was encrypted with {names}, and not with this one.")
        try:
            return msgspec.json.decode(self.all[self.name], type=shape)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            raise EncryptionError("Its metadata is damaged, or is of another type.") from None


class ProvidedKeys(Protocol):
    """The keys of one `key_provider` block. Each is fetched once, when it is first needed."""

    @property
    def length(self) -> int | None:
        """Returns the length of a new key in bytes, if the configuration tells it."""

    @property
    def names(self) -> tuple[str, ...]:
        """Returns the names under which it, and the providers that it chains, store metadata."""

    def for_encryption(self) -> tuple[bytes, Metadata]:
        """Returns the key for new data, with the metadata to store beside that data."""

    def for_decryption(self, metadata: Metadata) -> bytes:
        """Returns the key of the data that was stored with `metadata`."""


class BlockSettings(Struct, frozen=True):
    """The evaluated arguments of one `key_provider` or `method` block."""

    options: Options
    values: Mapping[str, Value]
    folder: Path
    """The root module's directory, where programs run and relative paths start."""
    keys: Callable[[str], ProvidedKeys]
    """Returns the keys of the `key_provider` block that the named argument refers to."""


class KeyProvider(Protocol):
    """A type of `key_provider`. Its methods may block, and raise `EncryptionError` or `OSError`."""

    ARGUMENTS: ClassVar[ObjectType]
    key_length: int | None
    """The length of a new key in bytes, if the configuration tells it."""

    def __init__(self, settings: BlockSettings) -> None:
        """Checks the settings, and neither reaches a server nor runs a program."""

    def new_key(self) -> tuple[bytes, object]:
        """Returns a key, and what must be stored as JSON in order to get that key again."""

    def stored_key(self, metadata: StoredMetadata) -> bytes:
        """Returns the key that the metadata stands for."""


class Method(Protocol):
    """A type of `method`. Its methods may block, and raise `EncryptionError`."""

    ARGUMENTS: ClassVar[ObjectType]

    def __init__(self, settings: BlockSettings) -> None:
        """Checks the settings, and fetches no key."""

    def encrypt(self, data: bytes) -> tuple[bytes, Metadata]:
        """Returns the encrypted data, and the metadata of its key."""

    def decrypt(self, data: bytes, metadata: Metadata) -> bytes:
        """Returns the data in the clear."""
