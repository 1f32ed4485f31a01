"""What each kind of backend supplies. Every call blocks, and a failed one raises `OSError`."""

from typing import Protocol

from iac_core.backends.conflicts import Expected
from iac_core.backends.locks import LockInfo

DEFAULT_WORKSPACE = "default"


class StateClient(Protocol):
    """The place for the bytes of one workspace's state."""

    @property
    def description(self) -> str:
        """Holds no credentials."""

    @property
    def location_id(self) -> str:
        """What the description leaves out, such as a query or a port. It may hold a token."""

    def get(self) -> bytes:
        """Empty if there is no state."""

    def put(self, data: bytes, expected: Expected) -> None:
        """Raises `WriteConflict` if this slot's lock is lost, or other bytes are stored."""

    def lock(self, info: LockInfo) -> None:
        """Tries once, and raises `StateLocked`."""

    def unlock(self, info: LockInfo) -> None:
        """Never releases a lock that another run has taken since."""

    def force_unlock(self, id: str) -> None: ...


class Storage(Protocol):
    has_workspaces: bool

    def workspaces(self) -> list[str]:
        """The names of those that exist, in any order. The default one may be left out."""

    def slot(self, workspace: str) -> StateClient: ...

    def delete(self, workspace: str) -> None: ...
