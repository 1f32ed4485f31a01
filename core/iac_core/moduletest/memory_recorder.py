"""Takes the results of an apply into a state that has no backend."""

from collections.abc import Callable

from msgspec import Struct

from iac_core.addresses.resources import ObjectAddress
from iac_core.state.journal.recovery import apply_changes
from iac_core.state.model import Changes, State


class MemoryRecorder(Struct):
    state: State
    on_result: Callable[[], None]
    broken: bool = False

    def foresee(self, address: ObjectAddress, operation: str) -> None:
        """Does nothing, since there is no disk to wait for."""

    async def intend(self, address: ObjectAddress, operation: str) -> None:
        """Does nothing, since no later run could read the record."""

    async def record(self, changes: Changes, settles: ObjectAddress | None = None) -> None:
        self.note(changes)
        self.on_result()

    def note(self, changes: Changes) -> None:
        apply_changes(self.state, changes)
