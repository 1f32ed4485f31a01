"""Defines where an apply records its results."""

from typing import Protocol

from iac_core.addresses.resources import ObjectAddress
from iac_core.state.model import Changes, State


class Recorder(Protocol):
    """Takes each result of an apply into `state`, and keeps it safe as its storage allows."""

    state: State

    @property
    def broken(self) -> bool:
        """Tells whether a write has failed, so that nothing new may start."""

    def foresee(self, address: ObjectAddress, operation: str) -> None:
        """Gives `intend` a head start. If that is not called after all, `record` must settle it."""

    async def intend(self, address: ObjectAddress, operation: str) -> None:
        """Returns once a crash would leave a record that the operation may have started."""

    async def record(self, changes: Changes, settles: ObjectAddress | None = None) -> None:
        """Changes the state at once, and returns when that would survive a crash."""

    def note(self, changes: Changes) -> None:
        """Changes the state with what a crash may lose."""
