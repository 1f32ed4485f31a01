"""What every place that providers come from has in common."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Protocol, TypeAlias

from msgspec import Struct

from iac_core.addresses.providers import ProviderSource
from iac_core.config.versions import Version
from iac_core.diagnostics import Diagnostic

Download: TypeAlias = Callable[[Path, Callable[[int, int], None]], None]
"""Saves a zip archive at a path, and reports the bytes so far and in all."""


class ProviderPackage(Struct, frozen=True):
    location: Path | Download
    """A path is that of a directory or of a zip archive."""
    expected: frozenset[str] = frozenset()
    """The package must have one of these checksums, if there are any."""
    vouched: frozenset[str] = frozenset()
    """These checksums go into the lock file, and cover other platforms too."""
    warnings: Sequence[Diagnostic] = ()


class Origin(Protocol):
    """An origin is a registry or a mirror. Its `str` names it for the user."""

    def versions(self, source: ProviderSource) -> Sequence[Version]:
        """Lists the provider's versions, or none if the origin does not know it."""

    def package(self, source: ProviderSource, version: Version) -> ProviderPackage | None:
        """Returns the package for this platform, if the origin has one."""


def parse_versions(texts: Iterable[str]) -> list[Version]:
    """Parses the texts that are versions, and passes over the others."""
    versions = []
    for text in texts:
        with suppress(ValueError):
            versions.append(Version.parse(text))
    return versions


def lockable(checksums: Iterable[str]) -> frozenset[str]:
    """Keeps the well-formed checksums of the two kinds that a lock file holds."""
    return frozenset(
        filter(re.compile(r"h1:[A-Za-z0-9+/]{43}=|zh:[0-9a-f]{64}").fullmatch, checksums)
    )
