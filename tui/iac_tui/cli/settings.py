"""This module turns flags and environment variables into the engine's settings."""

import os
from collections.abc import Callable
from contextlib import suppress
from enum import Enum, auto
from pathlib import Path

from iac_core import api
from iac_core.api import Settings, VariableFlag
from iac_tui.cli.flags import Arguments, UsageError
from iac_tui.cli.invocation import Invocation
from iac_tui.present.text.lines import safe


class StateFlag(Enum):
    """The flag `-state` means different things to different commands."""

    LOCAL_BACKEND = auto()
    """It moves the local backend's file, and is refused with any other backend."""
    ANY_BACKEND = auto()
    """It names a file to work on, whatever the backend."""
    OWN = auto()
    """The command reads the flag itself."""


def settings_of(
    invocation: Invocation, state_flag: StateFlag = StateFlag.LOCAL_BACKEND
) -> Settings:
    arguments = invocation.arguments
    parallelism = arguments.text("parallelism") or "0"
    if not parallelism.isdecimal():
        raise UsageError("-parallelism must be a whole number.")
    if arguments.text("deprecation") not in ("", "module:all", "module:local", "module:none"):
        raise UsageError("-deprecation must be module:all, module:local or module:none.")
    return Settings(
        Path(invocation.folder),
        invocation.environ,
        tuple(
            VariableFlag(name == "var-file", value)
            for name, value in arguments.given
            if name in ("var", "var-file")
        ),
        lock=not arguments.is_off("lock"),
        lock_timeout=_seconds(timeout) if (timeout := arguments.text("lock-timeout")) else 0.0,
        parallelism=int(parallelism) or None,
        original_folder=Path(invocation.original_folder),
        state_path="" if state_flag is StateFlag.OWN else arguments.text("state"),
        state_path_overrides_backend=state_flag is StateFlag.ANY_BACKEND,
        state_out=arguments.text("state-out"),
        backup=arguments.text("backup"),
        config_folder=_config_folder(invocation),
        test_directory=_test_directory(arguments),
        provider_log=_provider_log(invocation),
    )


def _config_folder(invocation: Invocation) -> str:
    """Returns the directory that `import -config` names. For `show`, that flag is a switch."""
    arguments, folder = invocation.arguments, invocation.folder
    given = "" if arguments.is_switch("config") else arguments.text("config")
    return os.path.relpath(os.path.join(folder, given), folder)


def _test_directory(arguments: Arguments) -> str | None:
    return None if arguments.on("no-tests") else arguments.text("test-directory") or "tests"


def _seconds(text: str) -> float:
    if (seconds := api.duration_seconds(text)) is not None:
        return seconds
    raise UsageError("-lock-timeout must be a duration with its unit, such as 30s or 2m.")


def _provider_log(invocation: Invocation) -> Callable[[str], None] | None:
    """`TF_LOG` asks for the providers' logs, on standard error or in `TF_LOG_PATH`."""
    environ = invocation.environ
    if (environ.get("TF_LOG_PROVIDER") or environ.get("TF_LOG") or "off").lower() == "off":
        return None

    if not (path := environ.get("TF_LOG_PATH")):
        return lambda line: invocation.streams.write_error(f"{safe(line)}\n")
    try:
        file = os.open(Path(invocation.folder, path), os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
    except OSError as problem:
        raise UsageError(f"TF_LOG_PATH cannot be written: {problem.strerror}.") from None

    def append(line: str) -> None:
        with suppress(OSError):
            os.write(file, f"{line}\n".encode(errors="replace"))

    return append
