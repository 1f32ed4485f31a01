"""Plans from the stored state while the real plan still waits for its reads, to show at once.

This plan borrows the real one's providers, and reads nothing: a data source gives its stored
result, or fails. What needs one that fails is left out until the real plan has come to it.
"""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Mapping
from typing import cast

from msgspec.structs import replace

from iac_core.addresses.providers import ProviderAddress, ProviderSource
from iac_core.addresses.resources import ConfigAddress, InstanceAddress, Mode, ObjectAddress
from iac_core.diagnostics import DiagnosticError, Severity
from iac_core.evaluation.run_context import RunContext
from iac_core.evaluation.schemas import Schemas
from iac_core.planning.plan_builder import by_address
from iac_core.planning.planner import PlanInputs, Planner
from iac_core.planning.read_limits import ReadLimits, before_reads
from iac_core.planning.upstream import was_read_with
from iac_core.plans.model import Action, Change, Plan, PlanMode
from iac_core.providers.protocol import (
    Provider,
    ProviderDiagnostic,
    ProviderDiagnostics,
    RemoteObject,
    Reply,
)
from iac_core.schema.model import BlockSchema
from iac_core.state.model import StoredObject
from iac_core.state.objects import decode_object
from iac_core.values.model import Value
from iac_core.values.rebuild import without_marks

_SECONDS_BETWEEN_LOOKS = 0.04
_SECONDS_BETWEEN_UPDATES = 0.25
_NOT_YET = (ProviderDiagnostic(Severity.ERROR, "Not read yet"),)


async def unrefreshed_plans(
    inputs: PlanInputs, real: Planner, run: RunContext, is_over: asyncio.Event
) -> AsyncIterator[Plan]:
    """Gives the plan from the stored state, and again whenever the real one has corrected it.

    Gives nothing if no read keeps the real plan waiting, since it then needs the processor itself.
    """
    earlier: set[object] = set()
    while not earlier & real.limits.in_flight:
        earlier = set(real.limits.in_flight)
        if await _is_set_within(is_over, _SECONDS_BETWEEN_LOOKS):
            return
    aside = run.separate(lambda event: None, lambda: run.stopping or is_over.is_set())
    try:
        first = (await Planner(_without_reads(inputs, real, is_over), aside).plan()).plan
    except DiagnosticError:
        return
    stored, shown = {change.address: change for change in first.changes}, None
    while not aside.stopping:
        found = real.builder
        # The walk that refreshes for a destroy plans changes that the destroy then forgets.
        changes = stored if inputs.options.mode is PlanMode.DESTROY else stored | found.changes
        now = by_address(changes.values()), by_address(found.drift.values())
        if (visible := [c for part in now for c in part if c.action is not Action.NO_OP]) != shown:
            shown = visible
            invoked = tuple(c for c in first.invocations if _still_fires(c, stored, changes))
            yield Plan(
                inputs.options, *now, first.outputs, deferred=first.deferred, invocations=invoked
            )
        await _is_set_within(is_over, _SECONDS_BETWEEN_UPDATES)


def _still_fires(
    invocation: Change, first: Mapping[ObjectAddress, Change], now: Mapping[ObjectAddress, Change]
) -> bool:
    by = invocation.address.trigger
    if by is None:
        return True
    resource = ObjectAddress(by.resource)
    return first[resource].action is now[resource].action


async def _is_set_within(event: asyncio.Event, seconds: float) -> bool:
    try:
        return await asyncio.wait_for(event.wait(), seconds)
    except TimeoutError:
        return False


def _without_reads(inputs: PlanInputs, real: Planner, is_over: asyncio.Event) -> PlanInputs:
    borrowed = _Borrowed(inputs, real.limits, is_over)
    environment = replace(inputs.environment, host=borrowed, mocks=borrowed, on_root_scope=None)
    return replace(inputs, options=replace(inputs.options, refresh=False), environment=environment)


class _Borrowed:
    """Gives each provider once the real plan has configured it, and stands in for every read."""

    def __init__(self, inputs: PlanInputs, real: ReadLimits, is_over: asyncio.Event) -> None:
        self._real = real
        self._is_over = is_over
        self._results: dict[ConfigAddress, list[StoredObject]] = defaultdict(list)
        for address, stored in inputs.state.objects.items():
            if address.instance.resource.mode is Mode.DATA:
                self._results[address.instance.config].append(stored)

    @property
    def schemas(self) -> Schemas:
        return self._real.schemas

    def any_instance(self, source: ProviderSource) -> Provider:
        return self._real.any_instance(source)

    async def configured(
        self, address: ProviderAddress, config: Value, allow_deferral: bool
    ) -> tuple[Provider, ProviderDiagnostics]:
        while address not in self._real.providers:
            if await _is_set_within(self._is_over, _SECONDS_BETWEEN_LOOKS):
                return self.any_instance(address.source), _NOT_YET
        return cast(Provider, _WithoutImports(before_reads(self._real.providers[address]))), ()

    def replaces(self, address: ProviderAddress) -> bool:
        return False

    def provider_for(self, subject: InstanceAddress, address: ProviderAddress) -> Provider | None:
        block = subject.config
        if block.resource.mode in (Mode.MANAGED, Mode.ACTION):
            return None
        schema = self.schemas[address.source].data_sources.get(block.resource.type)
        results = self._results[block] if schema else []
        return cast(Provider, _StoredResults(results, schema.block if schema else None))


class _WithoutImports:
    def __init__(self, provider: Provider) -> None:
        self._provider = provider

    def __getattr__(self, name: str) -> object:
        return getattr(self._provider, name)

    async def import_object(self, type: str, id: str, identity: Value | None) -> Reply:
        return Reply(diagnostics=_NOT_YET)


class _StoredResults:
    """Serves the instances of one data source or ephemeral resource."""

    def __init__(self, results: list[StoredObject], schema: BlockSchema | None) -> None:
        self._results = results
        self._schema = schema

    async def validate(self, mode: Mode, type: str, config: Value) -> ProviderDiagnostics:
        return ()

    async def read_data(self, type: str, config: Value, meta: Value | None) -> Reply:
        assert self._schema is not None
        for position, stored in enumerate(self._results):
            result = without_marks(decode_object(stored, self._schema))
            if was_read_with(config, result):
                # Instances are read in the order in which they are stored, so this stays linear.
                del self._results[position]
                return Reply(RemoteObject(result))
        return Reply(diagnostics=_NOT_YET)

    async def open_ephemeral(self, type: str, config: Value) -> Reply:
        return Reply(diagnostics=_NOT_YET)
