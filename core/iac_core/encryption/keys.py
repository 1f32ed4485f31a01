"""Asks a key provider for each key once, since that takes a network call or a slow derivation."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from threading import Lock

import msgspec

from iac_core.encryption.protocol import (
    EncryptionError,
    KeyProvider,
    Metadata,
    ProvidedKeys,
    StoredMetadata,
)


class CachedKeys(ProvidedKeys):
    """The keys of one `key_provider` block. Several threads may use them at once."""

    def __init__(
        self, address: str, name: str, provider: KeyProvider, chained: Sequence[ProvidedKeys]
    ) -> None:
        """`name` is the one under which the provider's metadata is stored."""
        self._address = address
        self._name = name
        self._provider = provider
        self._chained = chained
        self._turn = Lock()
        self._new: tuple[bytes, Metadata] | None = None
        self._stored: dict[frozenset[tuple[str, bytes]], bytes] = {}

    @property
    def length(self) -> int | None:
        return self._provider.key_length

    @property
    def names(self) -> tuple[str, ...]:
        return (*(name for keys in self._chained for name in keys.names), self._name)

    def for_encryption(self) -> tuple[bytes, Metadata]:
        with self._asking():
            if self._new is None:
                key, own = self._provider.new_key()
                chained = {
                    n: m for keys in self._chained for n, m in keys.for_encryption()[1].items()
                }
                self._new = key, chained | {self._name: msgspec.json.encode(own)}
            return self._new

    def for_decryption(self, metadata: Metadata) -> bytes:
        entries = frozenset(metadata.items())
        with self._asking():
            if entries not in self._stored:
                stored = StoredMetadata(self._name, metadata)
                self._stored[entries] = self._provider.stored_key(stored)
            return self._stored[entries]

    @contextmanager
    def _asking(self) -> Iterator[None]:
        try:
            with self._turn:
                yield
        except (EncryptionError, OSError) as problem:
            raise EncryptionError(f"{self._address}: {str(problem).removesuffix('.')}.") from None
