"""Tracks one step's operation on an object."""

from msgspec import Struct

from iac_core.applying.steps import Step
from iac_core.parallelism import Slots
from iac_core.plans.model import Change


class Attempt(Struct):
    position: int
    step: Step
    change: Change
    slots: Slots | None = None
    """`slots` is where the attempt holds a slot, for as long as it does."""
    seconds: float = 0.0
    reached_provider: bool = False
    """The provider was asked to create or update the object."""
    took_effect: bool = False
    """The object really was made, changed or deleted, whether or not the step then failed."""

    def release(self) -> None:
        """Frees the slot before the disk is awaited, so that results can share a sync."""
        slots, self.slots = self.slots, None
        if slots:
            slots.release()
