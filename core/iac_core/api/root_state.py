"""The operations on a root's state."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from iac_core import operations
from iac_core.api.launcher import Launcher
from iac_core.runtime.run import Run

if TYPE_CHECKING:
    from iac_core.addresses.resources import ObjectAddress, Target
    from iac_core.state.edits import Move, StateEdit
    from iac_core.state.model import State
    from iac_core.values.model import Value

_T = TypeVar("_T")


class RootState:
    """Reads and edits the state of a root's selected workspace."""

    def __init__(self, launcher: Launcher) -> None:
        self._start = launcher.start

    def read(self) -> Run[State]:
        """Gives a copy of the state, with the results of a killed run. It takes no lock."""
        return self._start(lambda context: operations.state.read(context))

    def values(self, state: State, *, trusted: bool = True) -> Run[Mapping[ObjectAddress, Value]]:
        """Decodes the objects of a state with their providers' schemas, and marks their secrets.

        It reads the remote states that a `trusted` state names, to learn their secrets too.
        """
        return self._start(
            lambda context: operations.show.object_values(context, state, trusted=trusted)
        )

    def default_registry(self) -> Run[str]:
        """Gives the host that a provider address without one belongs to in this root."""
        return self._start(lambda context: operations.state.default_registry(context))

    def protected_name(self) -> Run[str]:
        """Gives the name that a user types to change a protected root's state, or else ""."""
        return self._start(lambda context: operations.review.protected_name(context))

    def edit(self, edit: StateEdit[_T], *, expected: State | None = None) -> Run[_T]:
        """Makes an edit under the lock, after a backup that no later run replaces.

        With `expected`, it refuses a state whose objects are no longer those.
        """
        return self._start(lambda context: operations.state.edit(context, edit, expected))

    def move_to_file(
        self, move: Move, *, backup: str = "", dry_run: bool = False
    ) -> Run[list[tuple[Target, Target]]]:
        """Moves objects into the local state that `Settings.state_out` names, under both locks."""
        return self._start(
            lambda context: operations.state.move_to_file(context, move, backup, dry_run=dry_run)
        )

    def push(self, source: Path | bytes, *, force: bool = False) -> Run[None]:
        """Stores a state file in place of this one. Without `force` it must be a successor."""
        return self._start(lambda context: operations.state.push(context, source, force=force))

    def force_unlock(self, lock_id: str) -> Run[None]:
        """Releases another run's lock, if it still has that ID."""
        return self._start(lambda context: operations.state.force_unlock(context, lock_id))
