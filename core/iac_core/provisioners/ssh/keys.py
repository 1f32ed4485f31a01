"""The keys of an SSH login: the user's own, the agent's, and those that the host may have."""

from collections.abc import Sequence
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from typing import TypeAlias

import asyncssh
from asyncssh import SSHKey, SSHKeyPair

from iac_core.diagnostics import DiagnosticError, error
from iac_core.provisioners.connection import Login, SshConnection

KnownHosts: TypeAlias = tuple[list[SSHKey], list[SSHKey], list[SSHKey]] | None
"""These are the trusted hosts, the trusted authorities and the revoked keys. None trusts all."""


def own_keys(login: Login) -> Sequence[SSHKeyPair]:
    """Reads the private key, with its certificate if it has one."""
    if not login.private_key:
        return ()
    try:
        key = asyncssh.import_private_key(login.private_key.strip() + "\n")
    except ValueError:
        rule = "the text of a private key that has no passphrase"
        raise _invalid(login, "private key", rule) from None
    if not login.certificate:
        return asyncssh.load_keypairs([key])
    try:
        certificate = asyncssh.import_certificate(login.certificate.strip())
        return asyncssh.load_keypairs([(key, certificate)])
    except ValueError:
        raise _invalid(login, "certificate", "a certificate of the private key") from None


def trusted_keys(login: Login) -> list[KnownHosts]:
    """Lists what to trust in turn: the key as the host's own, then as its authority's.

    They cannot be trusted at once, since a host shows either its key or its certificate.
    """
    if not login.host_key:
        return [None]
    try:
        key = asyncssh.import_public_key(login.host_key.strip())
    except ValueError:
        raise _invalid(login, "host key", 'a public key, such as "ssh-ed25519 AAAA…"') from None
    return [([key], [], []), ([], [key], [])]


async def agent_keys(
    connection: SshConnection, folder: Path, stack: AsyncExitStack
) -> Sequence[SSHKeyPair]:
    """Lists the agent's keys with `agent_identity` first, since a server allows few attempts."""
    if not connection.agent_socket:
        return ()
    agent = asyncssh.SSHAgentClient(connection.agent_socket)
    stack.callback(agent.close)
    try:
        keys = await agent.get_keys()
    except (OSError, ValueError):
        if connection.target.private_key or connection.target.password:
            return ()
        detail = "SSH_AUTH_SOCK names no agent that answers, and there is no key or password."
        raise error("Cannot reach the SSH agent", detail) from None
    if not (identity := connection.agent_identity):
        return keys
    wanted = _public_key(folder / identity)
    return sorted(
        keys,
        key=lambda key: (
            key.public_data != wanted,
            not (key.get_comment() or "").endswith(identity),
        ),
    )


def _public_key(path: Path) -> bytes | None:
    for candidate in (path, f"{path}.pub"):
        with suppress(OSError, ValueError):
            return asyncssh.read_public_key(candidate).public_data
    return None


def _invalid(login: Login, what: str, rule: str) -> DiagnosticError:
    return error("Invalid connection", f"The {what} for {login.host} must be {rule}.")
