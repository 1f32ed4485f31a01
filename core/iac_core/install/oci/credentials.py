"""The credentials for an OCI repository, from the CLI configuration or from Docker's files."""

import sys
from collections.abc import Iterator
from pathlib import Path

import msgspec
from msgspec import Struct

from iac_core.children.process import run_helper
from iac_core.diagnostics import error, reported
from iac_core.install.cli_config import CliConfig, OciCredentials
from iac_core.install.cli_files import home

_NONE = OciCredentials()


class _Auth(Struct, frozen=True):
    auth: bytes = b""


class _DockerFile(Struct, frozen=True, rename="camel"):
    auths: dict[str, _Auth | None] | None = None
    cred_helpers: dict[str, str] | None = None
    creds_store: str = ""


class _HelperAnswer(Struct, frozen=True, rename="pascal"):
    username: str
    secret: str


def credentials_for(host: str, repository: str, config: CliConfig) -> OciCredentials:
    """Chooses those of the longest matching prefix, and among equals the first that is found."""
    address = f"{host}/{repository}/"
    matching = [
        (prefix, credentials)
        for prefix, credentials in _candidates(config)
        if not prefix or address.startswith(f"{prefix}/")
    ]
    _, chosen = max(matching, key=lambda found: len(found[0]), default=("", _NONE))
    helper = chosen.docker_credentials_helper
    return _ask_helper(helper, host, config) if helper else chosen


def _candidates(config: CliConfig) -> Iterator[tuple[str, OciCredentials]]:
    """Yields each prefix with its credentials. The empty prefix matches every repository."""
    yield from config.oci_credentials.items()
    if helper := config.oci_defaults.docker_credentials_helper:
        yield "", OciCredentials(docker_credentials_helper=helper)
    for file in map(_read, _docker_files(config)):
        for prefix, entry in (file.auths or {}).items():
            if prefix and entry and entry.auth:
                username, _, password = entry.auth.decode(errors="replace").partition(":")
                yield prefix, OciCredentials(username, password)
        for host, helper in ({"": file.creds_store} | (file.cred_helpers or {})).items():
            if helper:
                yield host, OciCredentials(docker_credentials_helper=helper)


def _docker_files(config: CliConfig) -> list[Path]:
    defaults, environ = config.oci_defaults, config.environ
    if not defaults.discover_ambient_credentials:
        return []
    if defaults.docker_style_config_files is not None:
        return [*map(Path, defaults.docker_style_config_files)]
    user = home(environ)
    first = user / ".config" if sys.platform == "darwin" else environ.get("XDG_RUNTIME_DIR")
    parents = filter(None, (first, environ.get("XDG_CONFIG_HOME") or user / ".config"))
    paths = [Path(parent, "containers/auth.json") for parent in parents]
    return [p for p in (*paths, user / ".docker/config.json", user / ".dockercfg") if p.is_file()]


def _read(path: Path) -> _DockerFile:
    try:
        with reported("read the OCI credentials", str(path)):
            return msgspec.json.decode(path.read_bytes(), type=_DockerFile)
    except (msgspec.DecodeError, UnicodeDecodeError):
        detail = f"{path} is not a Docker-style configuration file."
        raise error("Cannot read the OCI credentials", detail) from None


def _ask_helper(name: str, host: str, config: CliConfig) -> OciCredentials:
    program = f"docker-credential-{name}"
    with reported("run the credentials helper", program):
        server = f"https://{host}".encode()
        done = run_helper(program, [program, "get"], config.environ, input=server)
    if done.returncode and b"credentials not found" in done.stdout:
        return _NONE
    try:
        answer = msgspec.json.decode(done.stdout, type=_HelperAnswer)
    except (msgspec.DecodeError, UnicodeDecodeError):
        detail = f'"{program} get" gave no credentials for {host}. Run it to see why.'
        raise error("Credentials helper failed", detail) from None
    if answer.username == "<token>":
        return OciCredentials(refresh_token=answer.secret)
    return OciCredentials(answer.username, answer.secret)
