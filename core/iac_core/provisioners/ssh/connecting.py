"""Logs in to a host, through its proxy and its bastion, and tries again until the timeout."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

import asyncssh

from iac_core.diagnostics import error
from iac_core.provisioners.connection import Login, SshConnection
from iac_core.provisioners.ssh.host import RemoteHost
from iac_core.provisioners.ssh.keys import agent_keys, own_keys, trusted_keys
from iac_core.provisioners.ssh.proxy import through_proxy

_FIRST_PAUSE = 1.0
_LONGEST_PAUSE = 20.0
_SECONDS_TO_LOG_IN = 30


@asynccontextmanager
async def connected(
    connection: SshConnection, folder: Path, log: Callable[[str], None]
) -> AsyncIterator[RemoteHost]:
    """Raises `DiagnosticError` if the host cannot be reached, or is lost during the block."""
    log(f"Connecting to {_described(connection.target)}")
    if connection.bastion:
        log(f"Using the bastion {_described(connection.bastion)}")
    async with AsyncExitStack() as stack:
        client = await _keep_trying(connection, folder, log, stack)
        log("Connected!")
        try:
            yield RemoteHost(client, connection)
        except (asyncssh.Error, ConnectionError, asyncio.IncompleteReadError) as problem:
            raise error("SSH connection failed", f"{connection.target.host}: {problem}.") from None


async def _keep_trying(
    connection: SshConnection, folder: Path, log: Callable[[str], None], stack: AsyncExitStack
) -> asyncssh.SSHClientConnection:
    """Even a refused login or host key is tried again, since a new machine is still set up."""
    pause, reason = _FIRST_PAUSE, "it did not answer"
    try:
        async with asyncio.timeout(connection.timeout):
            while True:
                try:
                    return await _attempt(connection, folder, stack)
                except (asyncssh.Error, OSError) as problem:
                    reason = _reason(problem)
                await stack.aclose()
                log(f"Cannot connect yet: {reason}")
                await asyncio.sleep(pause)
                pause = min(2 * pause, _LONGEST_PAUSE)
    except TimeoutError:
        raise error(
            "Cannot connect over SSH",
            f"{connection.target.host} was tried for {connection.timeout:g} seconds, and at the "
            f"last attempt {reason}.",
        ) from None


async def _attempt(
    connection: SshConnection, folder: Path, stack: AsyncExitStack
) -> asyncssh.SSHClientConnection:
    """Leaves all that it opens on `stack`."""
    from_agent = await agent_keys(connection, folder, stack)
    bastion = None
    if connection.bastion:
        bastion = await _log_in(connection.bastion, connection, None, from_agent, stack)
    return await _log_in(connection.target, connection, bastion, from_agent, stack)


async def _log_in(
    login: Login,
    connection: SshConnection,
    bastion: asyncssh.SSHClientConnection | None,
    from_agent: Sequence[asyncssh.SSHKeyPair],
    stack: AsyncExitStack,
) -> asyncssh.SSHClientConnection:
    keys, proxy = [*own_keys(login), *from_agent], None if bastion else connection.proxy
    forwards_agent = login is connection.target and bool(from_agent)
    for trusted in trusted_keys(login):
        try:
            client = await asyncssh.connect(
                login.host,
                login.port,
                tunnel=bastion,
                sock=stack.enter_context(await through_proxy(proxy, login)) if proxy else None,
                username=login.user,
                password=login.password or None,
                client_keys=keys or None,
                known_hosts=trusted,
                agent_forwarding=forwards_agent and connection.agent_socket,
                connect_timeout=_SECONDS_TO_LOG_IN,
                keepalive_interval=10,
                keepalive_count_max=12,
                # Only the connection block counts, and nothing in ~/.ssh or the environment does.
                config=None,
                agent_path=None,
                gss_host=None,
                x509_trusted_certs=None,
            )
        except (asyncssh.HostKeyNotVerifiable, asyncssh.KeyExchangeFailed) as problem:
            if trusted is None:
                raise
            mismatch = problem.reason
        else:
            stack.callback(client.close)
            return client
    raise asyncssh.HostKeyNotVerifiable(mismatch)


def _reason(problem: Exception) -> str:
    if isinstance(problem, asyncssh.HostKeyNotVerifiable):
        return f"the host key was not the configured one ({problem})"
    if isinstance(problem, asyncssh.PermissionDenied):
        return f"the login was denied ({problem})"
    return f"the connection failed ({problem})" if str(problem) else "it did not answer"


def _described(login: Login) -> str:
    check = "checking its host key" if login.host_key else "without checking its host key"
    return f"{login.host}, port {login.port}, as {login.user}, {check}"
