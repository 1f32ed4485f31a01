"""The operations on a root's workspaces."""

from pathlib import Path

from iac_core import operations
from iac_core.api.launcher import Launcher
from iac_core.runtime.run import Run


class Workspaces:
    """Lists, selects, creates and deletes the workspaces of a root's backend."""

    def __init__(self, launcher: Launcher) -> None:
        self._start = launcher.start

    def current(self) -> Run[str]:
        """Gives the selected workspace, without opening the backend."""
        return self._start(lambda context: operations.workspaces.current(context))

    def names(self) -> Run[list[str]]:
        """Gives every workspace, the default one first."""
        return self._start(lambda context: operations.workspaces.names(context))

    def select(self, name: str, *, or_create: bool = False) -> Run[None]:
        """Makes later operations, here and in OpenTofu, use that workspace."""
        return self._start(
            lambda context: operations.workspaces.select(context, name, or_create=or_create)
        )

    def new(self, name: str, state_file: Path | None = None) -> Run[None]:
        """Creates a workspace, empty or with the state in a file, and selects it."""
        return self._start(lambda context: operations.workspaces.new(context, name, state_file))

    def delete(self, name: str, *, force: bool = False) -> Run[None]:
        """Deletes a workspace with its history. Without `force` it must manage no objects."""
        return self._start(lambda context: operations.workspaces.delete(context, name, force=force))
