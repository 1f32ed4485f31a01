"""Asks a provider to validate and plan candidate configurations for an imported object."""

from collections.abc import Container, Sequence

from msgspec import Struct
from msgspec.structs import replace

from iac_core.genconfig.parts import as_written
from iac_core.genconfig.repair import ProbeResult, repair
from iac_core.genconfig.resource_text import Adopted
from iac_core.lifecycle.plan_change import plan_change
from iac_core.plans.model import Action, Change
from iac_core.providers.connection import Connection
from iac_core.providers.protocol import ProviderDiagnostics, RemoteObject, errors_in
from iac_core.values.model import Value
from iac_core.values.rebuild import without_marks


class Rejected(Exception):
    def __init__(self, errors: ProviderDiagnostics) -> None:
        self.errors = errors


def raise_errors(diagnostics: ProviderDiagnostics) -> None:
    if errors := errors_in(diagnostics):
        raise Rejected(errors)


class _ProviderProbe(Struct, frozen=True):
    """Probes a real provider. Nothing that the provider says here reaches the user."""

    connection: Connection
    found: RemoteObject
    ignored: Sequence[str] = ()

    async def keeping(self, config: Value) -> ProbeResult:
        return await self._result(self.found, config)

    async def creating(self, config: Value) -> ProbeResult:
        return await self._result(None, config)

    async def _result(self, prior: RemoteObject | None, config: Value) -> ProbeResult:
        connection, ignored = (
            replace(self.connection, report=raise_errors),
            [(n,) for n in self.ignored],
        )
        try:
            decision = await plan_change(connection, prior, config, ignored)
        except Rejected as rejected:
            return ProbeResult(rejected.errors)
        changes = decision.action is not Action.NO_OP and not decision.marks_only
        forcing = sorted({str(path[0]) for path in decision.replace_paths if path})
        return ProbeResult((), without_marks(decision.planned.value), changes, forcing)


async def adopt(connection: Connection, change: Change, omitted: Container[str] = ()) -> Adopted:
    """Finds an imported object's configuration, without the `omitted` arguments.

    A difference that no argument cures is left to be seen, unless it forces a replacement.
    """
    schema, found = as_written(connection.schema.block), without_marks(change.before)
    probe = _ProviderProbe(connection, RemoteObject(found, change.private, change.identity))
    draft = await repair(schema, found, probe, omitted)
    if draft.result.forcing:
        lenient = replace(probe, ignored=draft.result.forcing)
        kept = await repair(schema, found, lenient, omitted)
        if not kept.result.forcing and not kept.result.errors:
            probe, draft = lenient, kept
    if draft.result.forcing:
        change = replace(change, action=Action.DELETE_THEN_CREATE)
    elif draft.result.changes:
        change = replace(change, action=Action.UPDATE, after=draft.result.planned)
    return Adopted(change, schema, draft.config, probe.ignored, draft.result.errors)
