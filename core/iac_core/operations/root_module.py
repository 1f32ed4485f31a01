"""The root module with its variables, and the backend that it declares. Every call blocks."""

from collections.abc import Container

from msgspec import Struct

from iac_core.backends.backend import Backend
from iac_core.backends.protocol import PathFlags
from iac_core.backends.setup import connect, open_backend
from iac_core.backends.state_manager import StateManager
from iac_core.config.loader import Loader
from iac_core.config.module import Module
from iac_core.diagnostics import Diagnostic, Diagnostics
from iac_core.encryption.cipher import Encryption
from iac_core.masking.secrets import Secrets
from iac_core.operations.errors import MissingVariables
from iac_core.operations.sources import Sources
from iac_core.state.model import State
from iac_core.state.secrets import collect_output_secrets


class RootModule(Struct, frozen=True):
    """A root's own files, decoded. The modules that it calls are not loaded yet."""

    sources: Sources
    loader: Loader
    module: Module
    warnings: tuple[Diagnostic, ...]


def load_root_module(sources: Sources, secrets: Secrets) -> RootModule:
    """Adds the values of sensitive variables to `secrets` before any error can quote them."""
    loader, diagnostics = sources.loader(sources.settings.config_folder), Diagnostics()
    module = loader.root(diagnostics)
    for variable in module.variables.values():
        if variable.sensitive or variable.ephemeral:
            for value in (sources.inputs.given(variable), variable.default):
                if value is not None:
                    secrets.add_all(value)
    diagnostics.raise_errors()
    return RootModule(sources, loader, module, tuple(diagnostics))


def check_variables(root: RootModule, only: Container[str] | None = None) -> tuple[Diagnostic, ...]:
    """Raises if a required variable, or one of `only`, has no value. Returns any warnings."""
    inputs, diagnostics = root.sources.inputs, Diagnostics()
    inputs.check_declared(root.module, diagnostics)
    diagnostics.raise_errors()
    if missing := [v for v in inputs.missing(root.module) if only is None or v.name in only]:
        raise MissingVariables(missing)
    return tuple(diagnostics)


def backend_of(root: RootModule) -> Backend:
    settings, block = root.sources.settings, root.module.backend
    is_remote = block is not None and block.labels != ("local",)
    if is_remote and settings.state_path and settings.state_path_overrides_backend:
        # Such a file comes from `state pull`, which decrypts.
        flags = PathFlags(settings.state_path, settings.state_out, settings.backup)
        return connect(None, settings.folder, settings.environ, Encryption(), flags)
    return open_backend(
        settings.folder,
        settings.environ,
        block,
        root.module.encryption,
        root.loader.static_context(),
        state_path=settings.state_path,
        state_out=settings.state_out,
        backup=settings.backup,
    )


def recover_state(manager: StateManager, secrets: Secrets, diagnostics: Diagnostics) -> State:
    """Reads the state, with whatever a killed run left in its journal."""
    state = manager.recover(diagnostics)
    collect_output_secrets(state, secrets)
    return state
