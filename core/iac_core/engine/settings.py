"""What a user chooses for a run. It is light to import."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

if TYPE_CHECKING:
    from iac_core.config.inputs import VariableFlag


class Settings(Struct, frozen=True):
    folder: Path
    environ: Mapping[str, str]
    variables: tuple[VariableFlag, ...] = ()
    answers: Mapping[str, str] = {}
    """Text typed in for variables that had no value."""
    lock: bool = True
    lock_timeout: float = 0.0
    parallelism: int = 10
    original_folder: Path | None = None
    """Where the command began, if `-chdir` took it elsewhere."""
    state_path: str = ""
    state_out: str = ""
    backup: str = ""
    test_directory: str | None = "tests"
    """With None, not even the test files beside the configuration are read."""
    provider_log: Callable[[str], None] | None = None
    """Takes the providers' own logs, less the secrets that are known by then."""


class SuiteOptions(Struct, frozen=True):
    only: tuple[str, ...] = ()
    """The test files to play, if not all."""
    verbose: bool = False
    """Keep the plan or the state of each run, to show."""


class InitOptions(Struct, frozen=True):
    plugin_dirs: tuple[str, ...] = ()
    upgrade: bool = False
    readonly_lock: bool = False
    get_modules: bool = True
    providers: bool = True
    backend: bool = True
    backend_config: tuple[str, ...] = ()
    migrate_state: bool = False
    force_copy: bool = False
    reconfigure: bool = False
    confirm: Callable[[str], bool] | None = None
    """Asks the user a question, if there is one to ask."""
