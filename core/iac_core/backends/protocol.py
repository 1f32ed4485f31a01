"""These protocols say what a type of backend supplies.

A call to a `Storage` or a `StateClient` blocks, and raises `OSError` if it fails. The error's text
holds no credential.
"""

from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from msgspec import Struct

from iac_core.backends.conflicts import Expected
from iac_core.backends.locks import LockInfo

if TYPE_CHECKING:
    from iac_core.backends.identity import StateIdentity
    from iac_core.config.options import Options
    from iac_core.values.types import ObjectType

DEFAULT_BACKEND = "local"
"""A configuration without a `backend` block has this type, which reaches no server."""
DEFAULT_WORKSPACE = "default"


class PathFlags(Struct, frozen=True):
    """These are the paths that -state, -state-out and -backup give."""

    source: str = ""
    target: str = ""
    backup: str = ""


class StateFile(Struct, frozen=True):
    """A state that is kept on this machine has this file, and perhaps a backup."""

    path: Path
    backup: Path | None


class StateClient(Protocol):
    """A client reads, writes and locks the bytes of one workspace's state."""

    description: str
    """The description says where the state is, and holds no credential."""
    location_id: str = ""
    """This holds what the description leaves out, such as a port. It may hold a token."""
    file: StateFile | None = None
    """Only a state on this machine has a file. Its journal is kept beside that."""

    def get(self) -> bytes:
        """The result is empty if there is no state, and never because a request was denied."""

    def put(self, data: bytes, expected: Expected) -> None:
        """A write raises `WriteConflict` if the lock is lost, or if other bytes are stored."""

    def delete(self) -> None:
        """The client removes the state and its workspace, and may hold the lock meanwhile."""

    def lock(self, info: LockInfo) -> LockInfo:
        """The client tries once, and raises `StateLocked`. The server may choose the lock's ID."""

    def unlock(self, info: LockInfo) -> None:
        """The client releases what `lock` returned, but never a lock that another run now has."""

    def force_unlock(self, id: str) -> None:
        """The client releases another run's lock, and refuses if that has another ID."""


class Storage(Protocol):
    """A storage is a backend with its settings, which holds a state for each workspace."""

    has_workspaces: bool = True

    def workspaces(self) -> list[str]:
        """The names come in any order, and may leave out the default workspace."""

    def client(self, workspace: str) -> StateClient:
        """The storage makes a client without a request, whether or not the workspace exists."""

    def with_path_flags(self, flags: PathFlags) -> "Storage | None":
        """The result is None unless the states are files, which the flags can replace."""
        return None


class BackendType(Protocol):
    """A type of backend is what the label of a `backend` block names. It is cheap to import."""

    arguments: "ObjectType"
    """These are OpenTofu's to the last name, since the hash in init's record covers them all.

    A list of objects is written as nested blocks.
    """
    locating: frozenset[str]
    """These arguments say where a state is. The others say how to reach it or lock it."""

    def state_identity(self, options: "Options", folder: Path, workspace: str) -> "StateIdentity":
        """The identity is worked out without a request, and without the vendor's library."""

    def connect(self, options: "Options", folder: Path) -> Storage:
        """This call imports the vendor's library, checks the settings, and may log in."""
