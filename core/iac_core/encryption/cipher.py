"""The seam to encryption, and its absence."""

import re
from collections.abc import Mapping
from typing import Protocol

from msgspec import Struct

from iac_core.diagnostics import error

_ENVELOPE = rb'\s*\{\s*("serial":\s*\d+,\s*"lineage":\s*"[^"]*",\s*)?"meta":'


class Cipher(Protocol):
    def seal(self, data: bytes, public: Mapping[str, object] = ...) -> bytes:
        """`public` stays readable, for servers that look at a state's serial and lineage."""

    def open(self, data: bytes) -> bytes:
        """Raises `DiagnosticError`."""

    def open_noting_fallback(self, data: bytes) -> tuple[bytes, bool]:
        """Also says whether it should be sealed anew, because only a fallback could open it."""


def is_sealed(data: bytes) -> bool:
    return b'"meta"' in data[:200] and re.match(_ENVELOPE, data) is not None


class Plain:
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
    state: Cipher = PLAIN
    plan: Cipher = PLAIN
    remote_default: Cipher = PLAIN
    remote: Mapping[str, Cipher] = {}
    """For `terraform_remote_state` data sources, by name."""
