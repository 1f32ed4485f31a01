"""A project's folder as one run finds it: its variables, root module, backend and installations."""

from __future__ import annotations

from collections.abc import Container, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from iac_core.addresses.providers import OPENTOFU_REGISTRY, TERRAFORM_REGISTRY
from iac_core.backends.backend import Backend
from iac_core.backends.remote_secrets import Outputs, RemoteSecrets
from iac_core.backends.setup import load_encryption, open_backend
from iac_core.backends.state_manager import StateManager
from iac_core.backends.workspaces import current_workspace, data_dir
from iac_core.config.inputs import Inputs
from iac_core.config.loader import Loader, ModuleLocator
from iac_core.config.module import Module
from iac_core.config.tree import Configuration
from iac_core.diagnostics import Diagnostics
from iac_core.encryption.cipher import Encryption
from iac_core.engine.errors import MissingVariables
from iac_core.engine.settings import Settings
from iac_core.masking.secrets import Secrets
from iac_core.state.model import State
from iac_core.state.secrets import collect_output_secrets
from iac_core.values.model import Value

if TYPE_CHECKING:
    from iac_core.install.providers.installed import InstalledProviders
    from iac_core.plans.model import Plan


class Site:
    """Reads each thing when it is first asked for. Warnings gather in `diagnostics`."""

    def __init__(
        self,
        settings: Settings,
        secrets: Secrets,
        *,
        overlay: Mapping[str, str] = {},
        plan: Plan | None = None,
    ) -> None:
        """A `plan` brings its own configuration and variables."""
        self.settings = settings
        self.diagnostics = Diagnostics()
        self.data_dir = data_dir(settings.folder, settings.environ)
        self.workspace = current_workspace(settings.folder, settings.environ)
        self.cwd = settings.original_folder or settings.folder
        self._secrets = secrets
        self._overlay = overlay
        self._snapshot = plan.snapshot if plan else None
        self._planned = Inputs.of(plan.variables if plan else {})

    def with_files(self, files: Mapping[str, str], values: Mapping[str, Value] = {}) -> Site:
        """The same, with more files in memory, and `values` for variables that are given none."""
        site = Site(self.settings, self._secrets, overlay={**self._overlay, **files})
        site.inputs, site.installed = self.inputs.over(Inputs.of(values)), self.installed
        site.remote_secrets = self.remote_secrets
        # What was said of a place in a file is said again when that file is read.
        site.diagnostics.extend(each for each in self.diagnostics if each.range is None)
        return site

    @cached_property
    def inputs(self) -> Inputs:
        settings = self.settings
        given = Inputs.collect(settings.folder, settings.environ, settings.variables)
        return self._planned.over(given.over(Inputs.typed(settings.answers)))

    @cached_property
    def loader(self) -> Loader:
        return self.loader_at(".")

    def loader_at(self, root_folder: str) -> Loader:
        return Loader(
            self.settings.folder,
            inputs=self.inputs,
            workspace=self.workspace,
            original_folder=self.cwd,
            overlay=self._overlay,
            snapshot=self._snapshot,
            root_folder=root_folder,
        )

    @cached_property
    def root(self) -> Module:
        root = self.loader.root(self.diagnostics)
        for variable in root.variables.values():
            if variable.sensitive or variable.ephemeral:
                given = self.inputs.given(variable)
                for value in (given, variable.default):
                    if value is not None:
                        self._secrets.add_all(value)
        self.diagnostics.raise_errors()
        return root

    @cached_property
    def backend(self) -> Backend:
        settings, root = self.settings, self.root
        return open_backend(
            settings.folder,
            settings.environ,
            root.backend,
            root.encryption,
            self.loader.static_context(),
            state_path=settings.state_path,
            state_out=settings.state_out,
            backup=settings.backup,
        )

    @cached_property
    def encryption(self) -> Encryption:
        """A file can be read with it in a folder that is not initialised, or has mistakes."""
        block = self.loader.root(Diagnostics()).encryption
        return load_encryption(block, self.settings.environ, self.loader.static_context())

    @cached_property
    def store(self) -> StateManager:
        return self.backend.store(self.workspace)

    def state(self, store: StateManager) -> State:
        """With whatever a killed run left in its journal."""
        state = store.recover(self.diagnostics)
        collect_output_secrets(state, self._secrets)
        return state

    @cached_property
    def remote_secrets(self) -> RemoteSecrets:
        def read(type: str, config: Value, workspace: str, name: str) -> Outputs:
            from iac_core.backends.remote_state import read_remote_state

            folder, environ = self.settings.folder, self.settings.environ
            return read_remote_state(
                folder, environ, type, config, workspace, self.encryption, name
            )

        return RemoteSecrets(read, self._secrets)

    @cached_property
    def installed(self) -> InstalledProviders:
        from iac_core.install.providers.installed import InstalledProviders

        settings = self.settings
        installed = InstalledProviders(settings.folder, self.data_dir, settings.environ, self.cwd)
        self.diagnostics.extend(installed.warnings)
        return installed

    def test_files(self) -> list[str]:
        from iac_core.moduletest.discovery import find_test_files

        directory = self.settings.test_directory
        return [] if directory is None else find_test_files(self.settings.folder, directory)

    def require_variables(self, only: Container[str] | None = None) -> None:
        self.inputs.check_declared(self.root, self.diagnostics)
        self.diagnostics.raise_errors()
        if missing := [v for v in self.inputs.missing(self.root) if only is None or v.name in only]:
            raise MissingVariables(missing)

    def configuration(
        self, state: State, modules: ModuleLocator | None = None, *, standalone: bool = True
    ) -> Configuration:
        from iac_core.install.modules.installer import InstalledModules

        _ = self.root  # Learns the secrets among its variables first.
        configuration = self.loader.load(
            modules or InstalledModules(self.settings.folder, self.data_dir),
            self.default_host(state),
            self.diagnostics,
            standalone=standalone,
        )
        if self.diagnostics.has_errors and self.loader.wanted:
            raise MissingVariables(self.loader.wanted)
        self.diagnostics.raise_errors()
        return configuration

    def default_host(self, state: State) -> str:
        """A folder that Terraform has been used in stays usable with Terraform."""
        if self._snapshot:
            return self._snapshot.default_host
        hosts = {source.host for source in self.installed.lock.providers}
        hosts |= {stored.provider.source.host for stored in state.objects.values()}
        only_terraform = TERRAFORM_REGISTRY in hosts and OPENTOFU_REGISTRY not in hosts
        return TERRAFORM_REGISTRY if only_terraform else OPENTOFU_REGISTRY
