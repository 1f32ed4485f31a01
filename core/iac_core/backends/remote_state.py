"""This module reads the outputs of another root's state, for `terraform_remote_state`."""

from collections.abc import Mapping
from pathlib import Path

from iac_core.backends.declaration import Declaration
from iac_core.backends.setup import connect
from iac_core.diagnostics import error
from iac_core.encryption.cipher import Encryption
from iac_core.state.model import StoredOutput
from iac_core.values.model import MappingValue, Null, Value


def read_remote_state(
    folder: Path,
    environ: Mapping[str, str],
    type: str,
    config: Value,
    workspace: str,
    encryption: Encryption | None = None,
    name: str = "",
) -> Mapping[str, StoredOutput]:
    """`name` is the data source's, after the path of its module."""
    if not isinstance(config, MappingValue | Null):
        raise error("Invalid settings", '"config" must be an object of the backend\'s arguments.')
    declaration = Declaration.of(type, config.items if isinstance(config, MappingValue) else {})
    encryption = encryption or Encryption()
    cipher = encryption.remote.get(name.removeprefix("module."), encryption.remote_default)
    manager = connect(declaration, folder, environ, Encryption(state=cipher)).state_manager(
        workspace
    )
    if (outputs := manager.outputs()) is None:
        raise error(
            "Remote state not found",
            f'There is no state for the workspace "{workspace}" at {manager.description}.',
        )
    return outputs
