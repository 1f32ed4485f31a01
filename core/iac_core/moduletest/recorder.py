"""Takes the results of an apply into a state that has no backend."""

from collections.abc import Container

from msgspec import Struct

from iac_core.addresses.resources import InstanceAddress, ObjectAddress
from iac_core.state.journal.batches import Batches
from iac_core.state.journal.file import Intent, Result
from iac_core.state.journal.recovery import apply_changes
from iac_core.state.model import Changes, State


class RunRecorder(Struct):
    """Journals what happens to the `real` instances. Nothing is lost with a mocked one."""

    state: State
    real: Container[InstanceAddress]
    journal: Batches | None
    broken: bool = False

    def foresee(self, address: ObjectAddress, operation: str) -> None:
        """Does nothing, since a test can wait for the disk."""

    async def intend(self, address: ObjectAddress, operation: str) -> None:
        if self.journal and address.instance in self.real:
            self.journal.add(Intent(address, operation))
            await self.journal.synced()

    async def record(self, changes: Changes, settles: ObjectAddress | None = None) -> None:
        self.note(changes)
        real = {at: stored for at, stored in changes.items() if at.instance in self.real}
        if self.journal and (real or (settles and settles.instance in self.real)):
            self.journal.add(Result.of(real, settles))
            await self.journal.synced()

    def note(self, changes: Changes) -> None:
        apply_changes(self.state, changes)
