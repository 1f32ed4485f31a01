"""The token for a registry's host, from the CLI configuration or its credentials helper."""

import subprocess

import msgspec

from iac_core.children.process import run_helper
from iac_core.diagnostics import error
from iac_core.install.cli_config import CliConfig
from iac_core.install.cli_files import plugin_folders
from iac_core.install.platform import PLATFORM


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


def _ask_helper(host: str, config: CliConfig) -> str:
    name, *arguments = config.credentials_helper
    program = f"terraform-credentials-{name}"
    found = [
        path
        for folder in plugin_folders(config.environ)
        for place in (folder, folder / PLATFORM)
        for path in sorted(place.glob("terraform-credentials-*"))
        if path.name.partition("_v")[0] == program
    ]
    if not found:
        # One configuration often serves several machines, and public registries need no token.
        return ""
    try:
        finished = run_helper(program, [found[0], *arguments, "get", host], config.environ)
        finished.check_returncode()
        return msgspec.json.decode(finished.stdout, type=_Credentials).token
    except subprocess.CalledProcessError as failure:
        # By the protocol, what it prints there is a message for the user.
        said = failure.stderr.decode(errors="replace").strip() or "It did not say why."
    except (OSError, msgspec.DecodeError, UnicodeDecodeError):
        said = "Run it to see why."
    raise error("Credentials helper failed", f'"{program} get {host}" gave no credentials. {said}')
