"""The refactorings of a root's source files."""

from __future__ import annotations

from collections.abc import Callable, Coroutine, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from iac_core import operations
from iac_core.api.launcher import Launcher
from iac_core.runtime.run import Channel, Run

if TYPE_CHECKING:
    from iac_core.operations.refactor.model import Candidates, Refactoring
    from iac_core.operations.refactor.scope import RefactorRuntime
    from iac_core.runtime.settings import Settings

_T = TypeVar("_T")


class Refactorings:
    """Proposes edits, which only `write` makes.

    Each proposal is proved by plans of every root that reads an edited file. If `only` has
    patterns, the other roots that match none of them are left unproved.
    """

    def __init__(self, launcher: Launcher) -> None:
        self._launcher = launcher

    def candidates(self) -> Run[Candidates]:
        """Lists what can be renamed or moved, and the roots that it could move to."""
        return self._propose(lambda runtime: operations.refactor.candidates.candidates(runtime))

    def rename(self, old: str, new: str, *, only: Sequence[str] = ()) -> Run[Refactoring]:
        """Renames a resource, data source, module call, variable, local value or output."""
        return self._propose(
            lambda runtime: operations.refactor.rename.rename(runtime, old, new, only)
        )

    def moved(self, *, only: Sequence[str] = ()) -> Run[Refactoring]:
        """Adds `moved` blocks for the objects that the plan would destroy and create again."""
        return self._propose(lambda runtime: operations.refactor.moved.moved(runtime, only))

    def move(self, address: str, root: str, *, only: Sequence[str] = ()) -> Run[Refactoring]:
        """Takes a resource or module call to the root with that name, or in that directory."""
        return self._propose(
            lambda runtime: operations.refactor.move.move(runtime, address, root, only)
        )

    def keep_drift(
        self, address: str, *, ignore: bool = False, only: Sequence[str] = ()
    ) -> Run[Refactoring]:
        """Writes an outside change into its literal, or else, or with `ignore`, ignores it."""
        return self._propose(
            lambda runtime: operations.refactor.keep_drift.keep_drift(
                runtime, address, only, ignore
            )
        )

    def undo(self, *, only: Sequence[str] = ()) -> Run[Refactoring]:
        """Takes back the latest refactoring that was started in this root."""
        return self._propose(lambda runtime: operations.refactor.undo.undo(runtime, only))

    def write(self, refactoring: Refactoring) -> Run[None]:
        """Makes the edits, and moves any objects. Refuses if a file or a state has changed."""
        return self._launcher.start(
            lambda context: operations.refactor.writing.write(context, refactoring)
        )

    def settings_after(self, refactoring: Refactoring) -> Settings:
        """Gives the root's settings with a renamed variable's value under its new name."""
        return operations.refactor.rename.settings_after(self._launcher.settings, refactoring)

    def _propose(self, work: Callable[[RefactorRuntime], Coroutine[Any, Any, _T]]) -> Run[_T]:
        settings, seat = self._launcher.settings, self._launcher.seat
        shared = seat.shared

        async def propose(channel: Channel) -> _T:
            sources, sink = operations.sources.Sources(settings), channel.sink(seat.name)
            await seat.runner.perform(
                operations.cut_off.finish_refactoring, sources, sink, channel.stop
            )
            runtime = operations.refactor.scope.RefactorRuntime(
                settings,
                channel,
                seat.runner if shared.cache_reads else None,
                lambda: operations.runner.RootRunner(
                    shared.secrets, shared.budget, cache_reads=True
                ),
                shared.budget.size,
                shared.secrets,
            )
            with operations.errors.masking_errors(shared.secrets, tuple):
                return await work(runtime)

        return shared.start(propose)
