"""What states and plans pass through on their way to storage, whether encrypted or not."""

import re
from collections.abc import Mapping
from typing import Protocol

from msgspec import Struct

from iac_core.diagnostics import error

_ENVELOPE = rb'\s*\{\s*("serial":\s*\d+,\s*"lineage":\s*"[^"]*",\s*)?"meta":'


class Cipher(Protocol):
    """Each call may wait for a key service or a program, and may raise `DiagnosticError`."""

    def seal(self, data: bytes, public: Mapping[str, object] = ...) -> bytes:
        """Encrypts data. `public` stays readable, for servers that read a state's serial."""

    def open(self, data: bytes) -> bytes:
        """Decrypts data."""

    def open_noting_fallback(self, data: bytes) -> tuple[bytes, bool]:
        """Decrypts data, and says whether it took a fallback, so that it should be stored anew."""


def is_sealed(data: bytes) -> bool:
    return b'"meta"' in data[:200] and re.match(_ENVELOPE, data) is not None


class Plain:
    """The cipher where no encryption is configured."""

    def seal(self, data: bytes, public: Mapping[str, object] = {}) -> bytes:
        return data

    def open(self, data: bytes) -> bytes:
        if is_sealed(data):
            raise error(
                "Encryption is not configured",
                "This state or plan is encrypted. Give its key in an encryption block or in "
                "TF_ENCRYPTION.",
            )
        return data

    def open_noting_fallback(self, data: bytes) -> tuple[bytes, bool]:
        return self.open(data), False


PLAIN = Plain()


class Encryption(Struct, frozen=True):
    """The cipher for each kind of data."""

    state: Cipher = PLAIN
    plan: Cipher = PLAIN
    remote_default: Cipher = PLAIN
    remote: Mapping[str, Cipher] = {}
    """`remote` holds the ciphers of `terraform_remote_state` data sources, by their names."""
