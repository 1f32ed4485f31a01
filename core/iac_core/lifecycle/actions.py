"""Plans and invokes one action with its provider."""

from collections.abc import Callable

from iac_core.lifecycle.objects import with_marks
from iac_core.providers.connection import Connection
from iac_core.providers.protocol import Reply
from iac_core.schema.marks import null_write_only
from iac_core.values.marks import marked_paths
from iac_core.values.model import Value
from iac_core.values.rebuild import without_marks


def storable_config(connection: Connection, config: Value) -> Value:
    """Returns the arguments less the write-only ones, with all their sensitive marks."""
    block = connection.schema.block
    kept = null_write_only(block, config)
    return with_marks(block, without_marks(kept), marked_paths(kept))


async def plan_action(connection: Connection, config: Value) -> Value:
    """Lets the provider object to an invocation, and returns the arguments that the plan keeps."""
    connection.report(await connection.provider.plan_action(connection.type, without_marks(config)))
    return storable_config(connection, config)


async def invoke_action(
    connection: Connection, config: Value, progress: Callable[[str], None]
) -> Reply:
    return await connection.provider.invoke_action(connection.type, without_marks(config), progress)
