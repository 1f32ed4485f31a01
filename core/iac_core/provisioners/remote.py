"""What the provisioners that work over a connection share. Only their runs need the `ssh` extra."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

from iac_core.diagnostics import error
from iac_core.extras import needing_extra
from iac_core.provisioners.connection import check_type, read_connection
from iac_core.provisioners.protocol import ProvisionerRun
from iac_core.values.model import Null, ObjectValue, is_wholly_known

if TYPE_CHECKING:
    from iac_core.provisioners.ssh.host import RemoteHost


def check_ssh_installed() -> None:
    with needing_extra("ssh", "A provisioner that connects over SSH"):
        if find_spec("asyncssh") is None:
            raise ModuleNotFoundError(name="asyncssh")


def check_remote(
    config: ObjectValue, connection: ObjectValue | None, alternatives: Sequence[str]
) -> None:
    """Checks the connection's type, and that exactly one of the `alternatives` is set."""
    if connection is not None:
        check_type(connection)
    given = [config.items[n] for n in alternatives if not isinstance(config.items[n], Null)]
    # An unknown value may yet turn out to be null.
    if not given or sum(map(is_wholly_known, given)) > 1:
        names = ", ".join(f'"{name}"' for name in alternatives)
        raise error("Invalid provisioner", f"Exactly one of these must be set: {names}.")


@asynccontextmanager
async def remote_host(invocation: ProvisionerRun) -> AsyncIterator["RemoteHost"]:
    """Connects, and disconnects when the block ends, which hangs up on whatever still runs."""
    assert invocation.connection is not None
    connection = read_connection(invocation.connection, invocation.environ)
    # The library takes long to load, and other operations are in flight.
    await asyncio.to_thread(import_module, "asyncssh")
    from iac_core.provisioners.ssh.connecting import connected

    async with connected(connection, invocation.folder, invocation.log) as host:
        yield host
