"""Asks a provider to validate and plan candidate configurations for an imported object."""

from collections.abc import Container, Hashable

from msgspec import Struct
from msgspec.structs import replace

from iac_core.addresses.resources import Mode
from iac_core.genconfig.parts import as_written, survey
from iac_core.genconfig.repair import ProbeResult, repair
from iac_core.genconfig.resource_text import Adopted
from iac_core.lifecycle.objects import validate
from iac_core.lifecycle.plan_change import plan_change
from iac_core.plans.model import Action, Change
from iac_core.providers.connection import Connection
from iac_core.providers.protocol import ProviderDiagnostics, RemoteObject, errors_in
from iac_core.schema.model import BlockSchema
from iac_core.values.model import Value
from iac_core.values.rebuild import without_marks


class ImportRejected(Exception):
    def __init__(self, errors: ProviderDiagnostics) -> None:
        self.errors = errors


def raise_errors(diagnostics: ProviderDiagnostics) -> None:
    if errors := errors_in(diagnostics):
        # The legacy SDK gives its errors in a new order each time.
        raise ImportRejected(
            sorted(errors, key=lambda each: (each.summary, each.detail, str(each.path)))
        )


class _ProviderProbe(Struct, frozen=True):
    """Probes a real provider. Nothing that the provider says here reaches the user."""

    connection: Connection
    found: RemoteObject
    ignored: tuple[str, ...] = ()
    valid: set[Value] = set()
    """The provider has accepted these configurations, and is not asked about them again."""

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
            if config not in self.valid:
                await validate(connection, Mode.MANAGED, config)
                self.valid.add(config)
            decision = await plan_change(connection, prior, config, ignored, is_validated=True)
        except ImportRejected as rejected:
            return ProbeResult(rejected.errors)
        changes = decision.action is not Action.NO_OP and not decision.marks_only
        forcing = sorted({str(path[0]) for path in decision.replace_paths if path})
        return ProbeResult((), without_marks(decision.planned.value), changes, forcing)


def shape(block: BlockSchema, value: Value) -> Hashable:
    """Objects of one type have the same shape if they differ only in the values that they set."""
    parts = survey(as_written(block), without_marks(value))
    return frozenset((part.names, traits.blank) for part, traits in parts)


async def adopt(
    connection: Connection,
    change: Change,
    omitted: Container[str] = (),
    like: Adopted | None = None,
) -> Adopted:
    """Finds an imported object's configuration, without the `omitted` arguments.

    A difference that no argument cures is left to be seen, unless it forces a replacement.
    What worked for `like`, an object of the same shape, is tried first.
    """
    schema, found = as_written(connection.schema.block), without_marks(change.before)
    probe = _ProviderProbe(connection, RemoteObject(found, change.private, change.identity))
    earlier = like.precedents if like else {}
    draft = await repair(schema, found, probe, omitted, earlier.get(()))
    precedents = {probe.ignored: draft.precedent}
    if draft.result.forcing:
        lenient = replace(probe, ignored=tuple(draft.result.forcing))
        kept = await repair(schema, found, lenient, omitted, earlier.get(lenient.ignored))
        precedents[lenient.ignored] = kept.precedent
        if not kept.result.forcing and not kept.result.errors:
            probe, draft = lenient, kept
    if draft.result.forcing:
        change = replace(change, action=Action.DELETE_THEN_CREATE)
    elif draft.result.changes:
        change = replace(change, action=Action.UPDATE, after=draft.result.planned)
    return Adopted(change, schema, draft.config, probe.ignored, draft.result.errors, precedents)
