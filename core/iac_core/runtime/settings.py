"""Defines what a caller chooses for a root, whatever the operation."""

from collections.abc import Callable, Mapping
from os import environ
from pathlib import Path

from msgspec import Struct, field

from iac_core.config.variable_flag import VariableFlag


class Settings(Struct, frozen=True):
    """Holds a root's directory, and the flags and environment that its operations run with."""

    folder: Path
    environ: Mapping[str, str] = field(default_factory=environ.copy)
    variables: tuple[VariableFlag, ...] = ()
    """`variables` holds the `-var` and `-var-file` options, in their order."""
    answers: Mapping[str, str] = {}
    """`answers` holds the text that a user typed for variables that had no value."""
    lock: bool = True
    lock_timeout: float = 0.0
    parallelism: int | None = None
    """This caps the operations in flight. Without it, changes stay at 10 and reads may widen."""
    original_folder: Path | None = None
    """`original_folder` is the directory where the command began, if `-chdir` took it elsewhere."""
    state_path: str = ""
    state_out: str = ""
    backup: str = ""
    state_path_overrides_backend: bool = False
    """Beside a remote backend, `state_path` names an unencrypted file to use in its place."""
    config_folder: str = "."
    """The root module's files are here, relative to `folder`, which holds everything else."""
    test_directory: str | None = "tests"
    """If this is None, not even the test files beside the configuration are read."""
    provider_log: Callable[[str], None] | None = None
    """`provider_log` takes each line of the providers' logs, less the secrets known by then."""
    within: tuple[Path, str] | None = None
    """`Roots` sets this to the repository's top and the root's name there."""
