"""What every place that providers come from has in common."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from iac_core.addresses.providers import ProviderSource
from iac_core.config.versions import Version
from iac_core.diagnostics import Diagnostic


class Package(Struct, frozen=True):
    location: Path | str
    """A folder, a zip archive, or the URL of one."""
    expected: frozenset[str] = frozenset()
    """Checksums, of which it must have one if there are any."""
    vouched: frozenset[str] = frozenset()
    """Checksums for the lock file, which cover other platforms too."""
    warnings: Sequence[Diagnostic] = ()


class Origin(Protocol):
    """Its `str` names it for the user."""

    def versions(self, source: ProviderSource) -> Sequence[Version]:
        """Empty if it does not know the provider."""

    def package(self, source: ProviderSource, version: Version) -> Package | None:
        """None if it has none for this platform."""


def parse_versions(texts: Iterable[str]) -> list[Version]:
    """Those that are versions."""
    versions = []
    for text in texts:
        with suppress(ValueError):
            versions.append(Version.parse(text))
    return versions
