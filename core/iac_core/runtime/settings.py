"""What a caller chooses for a root, whatever the operation."""

from collections.abc import Callable, Mapping
from os import environ
from pathlib import Path

from msgspec import Struct, field

from iac_core.config.variable_flag import VariableFlag


class Settings(Struct, frozen=True):
    """A root's directory, and the flags and environment that its operations run with."""

    folder: Path
    environ: Mapping[str, str] = field(default_factory=environ.copy)
    variables: tuple[VariableFlag, ...] = ()
    """`-var` and `-var-file`, in their order."""
    answers: Mapping[str, str] = {}
    """The text that a user typed for variables that had no value."""
    lock: bool = True
    lock_timeout: float = 0.0
    parallelism: int = 10
    original_folder: Path | None = None
    """The directory where the command began, if `-chdir` took it elsewhere."""
    state_path: str = ""
    state_out: str = ""
    backup: str = ""
    state_path_overrides_backend: bool = False
    """Beside a remote backend, `state_path` names an unencrypted file to use in its place."""
    config_folder: str = "."
    """The root module's files are here, relative to `folder`, which holds everything else."""
    test_directory: str | None = "tests"
    """With None, not even the test files beside the configuration are read."""
    provider_log: Callable[[str], None] | None = None
    """Takes each line of the providers' own logs, less the secrets that are known by then."""
