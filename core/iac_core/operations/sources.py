"""Where one operation finds a root's configuration and the values of its variables."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from iac_core.backends.setup import load_encryption
from iac_core.backends.workspaces import current_workspace, data_dir
from iac_core.config.inputs import Inputs
from iac_core.config.loader import Loader
from iac_core.config.module import Module
from iac_core.config.snapshot import Snapshot
from iac_core.diagnostics import DiagnosticError, Diagnostics
from iac_core.encryption.cipher import Encryption
from iac_core.runtime.settings import Settings
from iac_core.state.model import StoredOutput
from iac_core.values.model import Value

if TYPE_CHECKING:
    from iac_core.backends.identity import StateIdentity
    from iac_core.planning.upstream import PlannedOutputs
    from iac_core.plans.model import Plan


class Sources(Struct, frozen=True, dict=True):
    """Each file is read when it is first needed, so that a mistake stops only what uses it."""

    settings: Settings
    overlay: Mapping[str, str] = {}
    """Configuration files that exist only in memory."""
    plan: Plan | None = None
    """A plan whose own files and variables are used in place of those on disk."""
    fallback: Inputs = Inputs({})
    """Values for variables that nothing else gives one."""
    test_variables: Inputs = Inputs({})
    """The variable files of the test directory, which win over all others."""
    upstream: Mapping[StateIdentity, PlannedOutputs] = {}
    """These states are about to change, so a plan reads their planned outputs instead."""
    additions: Module | None = None
    """The query files add these blocks to the root module."""

    @cached_property
    def inputs(self) -> Inputs:
        settings = self.settings
        planned = Inputs.of(self.plan.variables if self.plan else {})
        given = Inputs.collect(settings.folder, settings.environ, settings.variables, self.overlay)
        typed = Inputs.typed(settings.answers).over(self.fallback)
        return self.test_variables.over(planned.over(given.over(typed)))

    @cached_property
    def workspace(self) -> str:
        return current_workspace(self.settings.folder, self.settings.environ)

    @property
    def snapshot(self) -> Snapshot | None:
        return self.plan.snapshot if self.plan else None

    @property
    def data_dir(self) -> Path:
        return data_dir(self.settings.folder, self.settings.environ)

    @property
    def cwd(self) -> Path:
        return self.settings.original_folder or self.settings.folder

    def loader(self, root_folder: str = ".") -> Loader:
        return Loader(
            self.settings.folder,
            inputs=self.inputs,
            workspace=self.workspace,
            original_folder=self.cwd,
            overlay=self.overlay,
            snapshot=self.snapshot,
            root_folder=root_folder,
            additions=self.additions,
        )

    @cached_property
    def encryption(self) -> Encryption:
        """Works in a directory that is not initialised or has errors, so files still open."""
        loader = self.loader()
        block = loader.root(Diagnostics()).encryption
        return load_encryption(
            block, loader.static_context(), self.settings.folder, self.settings.environ
        )

    def read_remote_state(
        self, type: str, config: Value, workspace: str, name: str
    ) -> Mapping[str, StoredOutput]:
        from iac_core.backends.remote_state import read_remote_state

        folder, environ = self.settings.folder, self.settings.environ
        return read_remote_state(folder, environ, type, config, workspace, self.encryption, name)

    def planned_outputs(self, data_source: Value) -> PlannedOutputs | None:
        """Looks a `terraform_remote_state` up in `upstream`, by the state that it leads to."""
        from iac_core.backends.identity import state_identity
        from iac_core.providers.builtin.remote_outputs import reading_of

        folder, environ = self.settings.folder, self.settings.environ
        wanted = reading_of(data_source, "")
        try:
            found = state_identity(
                wanted.backend, wanted.config.items, folder, environ, wanted.workspace
            )
        except DiagnosticError:
            # The read itself says what is wrong with the arguments.
            return None
        return self.upstream.get(found)
