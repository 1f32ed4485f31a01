"""The operations that open, save and describe plans, states and configurations."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from iac_core import operations
from iac_core.api.launcher import Launcher
from iac_core.runtime.run import Run

if TYPE_CHECKING:
    from iac_core.plans.model import Plan
    from iac_core.state.model import State


class Documents:
    """Saved plans and state files, and the JSON of `show -json`. That JSON holds secrets."""

    def __init__(self, launcher: Launcher) -> None:
        self._start = launcher.start

    def save_plan(self, plan: Plan, path: Path) -> Run[None]:
        """Writes a plan file, encrypted if the configuration asks for that."""
        return self._start(
            lambda context: operations.files.save_plan(context, plan, path), plan=plan
        )

    def open_plan(self, path: Path) -> Run[Plan]:
        """Reads a saved plan, or any tool's `show -json` output, which cannot be applied."""
        return self._start(lambda context: operations.files.open_plan(context, path))

    def open_plan_or_state(self, path: Path) -> Run[Plan | State]:
        """Reads a file that may be either a plan or a state."""
        return self._start(lambda context: operations.files.open_plan_or_state(context, path))

    def plan_json(self, plan: Plan) -> Run[bytes]:
        """Gives a plan in OpenTofu's JSON format."""
        return self._start(lambda context: operations.show.plan_as_json(context, plan), plan=plan)

    def state_json(self, state: State) -> Run[bytes]:
        """Gives a state in OpenTofu's JSON format."""
        return self._start(lambda context: operations.show.state_as_json(context, state))

    def configuration_json(self) -> Run[bytes]:
        """Gives the root's configuration, as `show -config -json` prints it."""
        return self._start(lambda context: operations.show.configuration_as_json(context))

    def module_json(self, directory: str) -> Run[bytes]:
        """Gives one module's declarations, as `show -module` prints them. It needs no `init`."""
        return self._start(lambda context: operations.show.module_as_json(context, directory))

    def schemas_json(self) -> Run[bytes]:
        """Gives the providers' schemas, as `providers schema -json` prints them."""
        return self._start(lambda context: operations.providers.schemas_as_json(context))
