"""Reads a root's state with no event loop or provider, for commands that need nothing else."""

from msgspec import Struct

from iac_core.backends.remote_secrets import RemoteSecrets
from iac_core.diagnostics import Diagnostic, Diagnostics
from iac_core.masking.mask import Mask
from iac_core.masking.secrets import Secrets
from iac_core.operations.errors import masking_errors
from iac_core.operations.root_module import backend_of, load_root_module, recover_state
from iac_core.operations.sources import Sources
from iac_core.runtime.settings import Settings
from iac_core.stack import with_deep_stack
from iac_core.state.model import State


class StoredState(Struct, frozen=True):
    """A state, the warnings that reading it gave, and the mask for its secrets."""

    state: State
    warnings: tuple[Diagnostic, ...]
    mask: Mask


def read_state(settings: Settings, *, to_show: bool = False) -> StoredState:
    """Blocks until it has the state of the selected workspace. It takes no lock.

    `to_show` also reads the states that this one has read, so that the mask has their secrets.
    """
    secrets = Secrets()

    def read() -> StoredState:
        root = load_root_module(Sources(settings), secrets)
        diagnostics = Diagnostics(root.warnings)
        state = recover_state(
            backend_of(root).state_manager(root.sources.workspace), secrets, diagnostics
        )
        if to_show:
            RemoteSecrets(root.sources.read_remote_state, secrets).learn_stored(state)
        return StoredState(state, tuple(diagnostics), secrets)

    with masking_errors(secrets, lambda: ()):
        return with_deep_stack(read)
