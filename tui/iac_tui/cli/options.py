"""Turns flags into the engine's settings and options."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from iac_core.addresses.parsing import parse_instance, parse_target, target_of
from iac_core.addresses.resources import Mode, Target
from iac_core.addresses.scanning import scan
from iac_core.config.inputs import VariableFlag
from iac_core.diagnostics import DiagnosticError
from iac_core.engine.settings import Settings
from iac_core.hcl.files import read_source
from iac_core.hcl.nodes import path_of
from iac_core.plans.model import PlanMode, PlanOptions
from iac_core.values import paths
from iac_tui.cli.flags import Arguments, UsageError
from iac_tui.cli.invocation import Invocation

_USUAL_PARALLELISM = 10


def settings_of(invocation: Invocation, *, state_is_path: bool = True) -> Settings:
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
        parallelism=int(parallelism) or _USUAL_PARALLELISM,
        original_folder=Path(invocation.original_folder),
        state_path=arguments.text("state") if state_is_path else "",
        state_out=arguments.text("state-out"),
        backup=arguments.text("backup"),
        test_directory=_test_directory(arguments),
        provider_log=_provider_log(invocation),
    )


def _test_directory(arguments: Arguments) -> str | None:
    return None if arguments.on("no-tests") else arguments.text("test-directory") or "tests"


def _seconds(text: str) -> float:
    from iac_core.functions.dates import nanoseconds
    from iac_core.hcl.context import FunctionError

    with suppress(FunctionError):
        if not text.startswith("-"):
            return nanoseconds(text) / 1e9
    raise UsageError("-lock-timeout must be a duration with its unit, such as 30s or 2m.")


def _provider_log(invocation: Invocation) -> Callable[[str], None] | None:
    """`TF_LOG` asks for the providers' logs, on standard error or in `TF_LOG_PATH`."""
    environ = invocation.environ
    if (environ.get("TF_LOG_PROVIDER") or environ.get("TF_LOG") or "off").lower() == "off":
        return None

    from iac_tui.present.lines import safe

    if not (path := environ.get("TF_LOG_PATH")):
        return lambda line: invocation.terminal.write_error(f"{safe(line)}\n")
    try:
        file = os.open(Path(invocation.folder, path), os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
    except OSError as problem:
        raise UsageError(f"TF_LOG_PATH cannot be written: {problem.strerror}.") from None

    def append(line: str) -> None:
        with suppress(OSError):
            os.write(file, f"{line}\n".encode(errors="replace"))

    return append


def plan_options(invocation: Invocation, mode: PlanMode = PlanMode.NORMAL) -> PlanOptions:
    """Raises `DiagnosticError` for an address that is not one."""
    arguments = invocation.arguments
    if arguments.on("destroy") and arguments.on("refresh-only"):
        raise UsageError("-destroy and -refresh-only cannot go together.")
    if arguments.on("destroy"):
        mode = PlanMode.DESTROY
    elif arguments.on("refresh-only"):
        mode = PlanMode.REFRESH_ONLY
    targets, excludes = (tuple(_targets(invocation, name)) for name in ("target", "exclude"))
    if targets and excludes:
        raise UsageError("-target and -exclude cannot go together.")
    replaced = tuple(map(parse_instance, arguments.all("replace")))
    for address in replaced:
        if address.resource.mode is not Mode.MANAGED:
            raise UsageError(f"-replace is only for managed resources, which {address} is not.")
    return PlanOptions(
        mode,
        not arguments.is_off("refresh"),
        targets,
        excludes,
        replaced,
        strict_moves=not invocation.wants_app,
        generate_into=arguments.text("generate-config-out"),
    )


def parse_attribute(text: str) -> tuple[Target, paths.Path]:
    """An address, perhaps followed by the way to an attribute."""
    whole = scan(text)
    for length in reversed(range(len(whole.steps))):
        with suppress(DiagnosticError):
            target = target_of(replace(whole, steps=whole.steps[: length + 1]))
            return target, path_of(whole.steps[length + 1 :])
    return parse_target(text), ()


def _targets(invocation: Invocation, flag: str) -> Iterator[Target]:
    yield from map(parse_target, invocation.arguments.all(flag))
    for name in invocation.arguments.all(f"{flag}-file"):
        lines = read_source(Path(invocation.folder, name), name).text.splitlines()
        addresses = [line.strip() for line in lines if line.strip()[:1] not in ("", "#")]
        if not addresses and flag == "target":
            raise UsageError(f"{name} names no target, and so would plan everything.")
        yield from map(parse_target, addresses)
