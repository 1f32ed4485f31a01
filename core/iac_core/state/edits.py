"""Defines the edits that a user can make to a state by hand, as requests."""

from typing import Protocol, TypeVar

from msgspec import Struct

from iac_core.addresses.providers import ProviderSource
from iac_core.addresses.resources import InstanceAddress, ObjectAddress, Target
from iac_core.state import editing
from iac_core.state.model import State

_T = TypeVar("_T", covariant=True)


class StateEdit(Protocol[_T]):
    """Describes an edit for `Root.state.edit`. To preview one, apply it to a copy of the state."""

    @property
    def command(self) -> str:
        """Returns the operation that the state's lock names while the edit is made."""

    def apply_to(self, state: State) -> _T:
        """Changes the state and says what it touched, or raises and changes nothing."""


class Move(Struct, frozen=True):
    """Moves objects, as `state mv` does, and gives each old address with its new one."""

    source: Target
    destination: Target
    command = "state-mv"

    def apply_to(self, state: State, into: State | None = None) -> list[tuple[Target, Target]]:
        return editing.move(state, self.source, self.destination, into)


class Remove(Struct, frozen=True):
    """Forgets objects, as `state rm` does, and gives the instances that were forgotten."""

    targets: tuple[Target, ...]
    command = "state-rm"

    def apply_to(self, state: State) -> list[InstanceAddress]:
        return editing.remove(state, self.targets)


class SetTainted(Struct, frozen=True):
    """Taints or untaints an object, and gives False for a missing one where that is allowed."""

    address: InstanceAddress
    tainted: bool
    allow_missing: bool = False

    @property
    def command(self) -> str:
        return "taint" if self.tainted else "untaint"

    def apply_to(self, state: State) -> bool:
        if self.allow_missing and ObjectAddress(self.address) not in state.objects:
            return False
        editing.set_tainted(state, self.address, self.tainted)
        return True


class ReplaceProvider(Struct, frozen=True):
    """Does what `state replace-provider` does, and gives the resources that used the old one."""

    old: ProviderSource
    new: ProviderSource
    command = "state-replace-provider"

    def apply_to(self, state: State) -> list[Target]:
        return editing.replace_provider(state, self.old, self.new)
