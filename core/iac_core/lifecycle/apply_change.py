"""Has the provider make a change, and works out what is left afterwards."""

from msgspec import Struct

from iac_core.lifecycle.compatibility import result_problems
from iac_core.lifecycle.objects import with_marks
from iac_core.lifecycle.provider_faults import provider_fault
from iac_core.providers.connection import Connection
from iac_core.providers.protocol import ProviderDiagnostics, RemoteObject, errors_in
from iac_core.schema.marks import null_write_only
from iac_core.values.marks import marked_paths
from iac_core.values.model import Null, Value
from iac_core.values.paths import Path, unknown_as_null, unknown_paths
from iac_core.values.rebuild import without_marks


class AppliedChange(Struct, frozen=True):
    """Holds an apply's result. Record it before reporting errors: a failure may leave an object."""

    object: RemoteObject | None
    diagnostics: ProviderDiagnostics
    lost: bool

    @property
    def failed(self) -> bool:
        return bool(errors_in(self.diagnostics))


async def apply_change(
    connection: Connection, prior: Value, planned: RemoteObject, config: Value
) -> AppliedChange:
    """Applies a change; a null `planned` deletes. The result has marks, and no unknowns."""
    block, wanted = connection.schema.block, without_marks(planned.value)
    given = RemoteObject(wanted, planned.private, planned.identity)
    reply = await connection.provider.apply(
        connection.type, without_marks(prior), given, config, connection.meta
    )
    deleting, value = isinstance(wanted, Null), reply.object.value
    result = AppliedChange(None, reply.diagnostics, reply.lost)
    problems: list[tuple[Path, str]] = [
        (path, "the value is still unknown after apply") for path in unknown_paths(value)
    ]
    value = null_write_only(block, unknown_as_null(value))
    if not result.failed and not problems:
        if deleting != isinstance(value, Null):
            problems = [((), "the object is still there" if deleting else "it gave no object")]
        elif not deleting and not reply.legacy:
            problems = result_problems(block, wanted, value)
    # Terratest tries again when it sees these words.
    faults = provider_fault(
        connection, "Provider produced inconsistent result after apply", problems
    )
    left = None
    if not isinstance(value, Null):
        marked = with_marks(block, value, marked_paths(prior if deleting else planned.value))
        left = RemoteObject(marked, reply.object.private, reply.object.identity)
    return AppliedChange(left, [*reply.diagnostics, *faults], reply.lost)
