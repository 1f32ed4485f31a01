"""`login` keeps a token in `credentials.tfrc.json`, or in the configured credentials helper."""

from pathlib import Path
from typing import Protocol

import msgspec
from msgspec import Raw, json

from iac_core import disk
from iac_core.addresses.parsing import normal_host
from iac_core.diagnostics import Diagnostics, error
from iac_core.hcl.body import BodySpec
from iac_core.install.cli_config import CliConfig
from iac_core.install.cli_files import config_files, config_folder, read_config
from iac_core.install.credentials import call_helper, find_helper

_CREDENTIALS = "credentials"


class TokenStore(Protocol):
    """A store keeps one token for each host. Its `str` says where, for the user."""

    def store(self, host: str, token: str) -> None:
        """Replaces the host's credentials."""

    def forget(self, host: str) -> bool:
        """Removes the host's credentials. Returns false if it is known that there were none."""


class CredentialsFile:
    """The file is replaced whole, and keeps everything but the entry that is changed."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def has(self, host: str) -> bool:
        return host in map(normal_host, self._read()[1])

    def store(self, host: str, token: str) -> None:
        self._replace(host, {host: {"token": token}})

    def forget(self, host: str) -> bool:
        if found := self.has(host):
            self._replace(host, {})
        return found

    def _replace(self, host: str, entry: dict[str, object]) -> None:
        document, hosts = self._read()
        others = {name: value for name, value in hosts.items() if normal_host(name) != host}
        data = json.encode({**document, _CREDENTIALS: {**others, **entry}}, order="sorted")
        disk.write_file(self.path, json.format(data, indent=2))

    def _read(self) -> tuple[dict[str, Raw], dict[str, Raw]]:
        """Returns the whole document, and the entries for hosts in it."""
        data = self.path.read_bytes() if self.path.exists() else b""
        try:
            document = json.decode(data.strip() or b"{}", type=dict[str, Raw])
            return document, json.decode(document.get(_CREDENTIALS, b"{}"), type=dict[str, Raw])
        except (msgspec.DecodeError, UnicodeDecodeError) as problem:
            detail = f"{self.path} was left as it is: {problem}."
            raise error("Invalid credentials file", detail) from None

    def __str__(self) -> str:
        return f"the file {self.path}"


class CredentialsHelper:
    def __init__(self, program: Path, config: CliConfig) -> None:
        self._program = program
        self._config = config

    def store(self, host: str, token: str) -> None:
        call_helper(self._program, self._config, "store", host, json.encode({"token": token}))

    def forget(self, host: str) -> bool:
        call_helper(self._program, self._config, "forget", host)
        return True

    def __str__(self) -> str:
        return f'the credentials helper "{self._config.credentials_helper[0]}"'


def store_for(host: str, config: CliConfig) -> TokenStore:
    """Chooses the store that has the host already, and otherwise the helper before the file."""
    file = CredentialsFile(config_folder(config.environ) / "credentials.tfrc.json")
    if file.has(host):
        return file
    for path in config_files(config.environ, config.launched_in):
        if _has_credentials(path, host):
            detail = f"{path} has a credentials block for {host}. Remove that block first."
            raise error(f"Credentials for {host} are manually configured", detail)
    if not config.credentials_helper:
        return file
    if program := find_helper(config):
        return CredentialsHelper(program, config)
    # The user chose a helper so that no token would be written in plain text.
    detail = f"Put terraform-credentials-{config.credentials_helper[0]} in ~/.terraform.d/plugins."
    raise error("Credentials helper not found", detail)


def _has_credentials(path: Path, host: str) -> bool:
    body = read_config(path, _CREDENTIALS)
    if body is None:
        return False
    content, _ = body.partial(BodySpec(blocks={_CREDENTIALS: ("host",)}), Diagnostics())
    return any(normal_host(block.labels[0]) == host for block in content.blocks)
