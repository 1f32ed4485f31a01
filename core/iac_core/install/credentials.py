"""The token for a registry's host, from the CLI configuration or its credentials helper."""

from pathlib import Path

import msgspec

from iac_core.children.process import run_helper
from iac_core.diagnostics import error
from iac_core.install.cli_config import CliConfig
from iac_core.install.cli_files import plugin_folders
from iac_core.install.platform import PLATFORM

_HELPER_FAILED = "Credentials helper failed"


class _Credentials(msgspec.Struct, frozen=True):
    token: str = ""


def token_for(host: str, config: CliConfig) -> str:
    """Returns the token, or nothing if the host has none."""
    if host not in config.tokens and config.credentials_helper:
        config.tokens[host] = _ask_helper(host, config)
    token = config.tokens.get(host, "").strip()
    if not (token.isascii() and token.isprintable()):
        raise error("Invalid token", f"The token for {host} has characters that cannot be sent.")
    return token


def find_helper(config: CliConfig) -> Path | None:
    """Returns the program of the configured credentials helper, if it is installed."""
    programs = [f"terraform-credentials-{name}" for name in config.credentials_helper[:1]]
    found = (
        path
        for folder in plugin_folders(config.environ)
        for place in (folder, folder / PLATFORM)
        for path in sorted(place.glob("terraform-credentials-*"))
        if path.name.partition("_v")[0] in programs
    )
    return next(found, None)


def call_helper(
    helper: Path, config: CliConfig, verb: str, host: str, input: bytes | None = None
) -> bytes:
    """Has the helper `get`, `store` or `forget` a host's credentials, and returns its output."""
    command: list[str | Path] = [helper, *config.credentials_helper[1:], verb, host]
    try:
        finished = run_helper(helper.name, command, config.environ, input=input)
    except OSError as problem:
        said = f"{problem.strerror}."
    else:
        if not finished.returncode:
            return finished.stdout
        # By the protocol, what it prints there is a message for the user.
        said = finished.stderr.decode(errors="replace").strip() or "It did not say why."
    raise error(_HELPER_FAILED, f'"{helper.name} {verb} {host}" failed. {said}')


def _ask_helper(host: str, config: CliConfig) -> str:
    helper = find_helper(config)
    if helper is None:
        # One configuration often serves several machines, and public registries need no token.
        return ""
    try:
        answer = call_helper(helper, config, "get", host)
        return msgspec.json.decode(answer, type=_Credentials).token
    except (msgspec.DecodeError, UnicodeDecodeError):
        detail = f'"{helper.name} get {host}" gave no credentials. Run it to see why.'
        raise error(_HELPER_FAILED, detail) from None
