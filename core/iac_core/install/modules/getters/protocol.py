"""What the getter for a kind of module source must offer, and what it is given."""

from pathlib import Path
from typing import Protocol

from msgspec import Struct

from iac_core.install.modules.sources import ModulePackage, RemoteSource
from iac_core.install.registry_client import Progress, Registry


class Fetch(Struct, frozen=True):
    """One package to fetch."""

    package: ModulePackage
    into: Path
    """This directory does not exist yet. Its parent does, and is there for scratch files."""
    http: Registry
    progress: Progress


class Getter(Protocol):
    def __call__(self, fetch: Fetch, /) -> RemoteSource | None:
        """Fills `fetch.into`, or returns the source that this one only refers to.

        It blocks, and raises `DiagnosticError`.
        """
