"""Plans from the stored state while the real plan still waits for its reads, to show at once.

This plan borrows the real one's providers, and reads nothing: a data source gives its stored
result, or fails. What needs one that fails is left out until the real plan has come to it.
"""

import asyncio
from collections import defaultdict
from collections.abc import AsyncGenerator
from functools import partial
from typing import cast

from msgspec.structs import replace

from iac_core.addresses.providers import ProviderAddress, ProviderSource
from iac_core.addresses.resources import ConfigAddress, InstanceAddress, Mode
from iac_core.diagnostics import DiagnosticError, Severity
from iac_core.evaluation.run_context import RunContext
from iac_core.evaluation.schemas import Schemas
from iac_core.planning.planner import PlanInputs, Planner
from iac_core.planning.read_limits import ReadLimits, before_reads
from iac_core.planning.upstream import was_read_with
from iac_core.planning.written_arguments import AskingOnlyOfEdits
from iac_core.plans.model import Action, Plan, PlanMode, by_address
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

_SECONDS_BETWEEN_LOOKS = 0.01
_LOOKS_AT_A_SLOW_CALL = 4
_SECONDS_BETWEEN_UPDATES = 0.25
_NOT_YET = (ProviderDiagnostic(Severity.ERROR, "Not read yet"),)


async def unrefreshed_plans(
    inputs: PlanInputs, real: Planner, run: RunContext, is_over: asyncio.Event
) -> AsyncGenerator[Plan]:
    """Gives the plan from the stored state, and again whenever the real one has corrected it.

    The objects whose arguments were edited come first, before the provider is asked about the rest.
    Gives nothing if no read keeps the real plan waiting, since it then needs the processor itself.
    """
    if not await _reads_keep_waiting(real.limits, is_over):
        return
    plan_aside = partial(_plan_aside, inputs, real, run, is_over)
    if (first := await plan_aside(only_edits=True)) is None:
        return
    whole, shown = asyncio.create_task(plan_aside(only_edits=False)), None
    try:
        while not (run.stopping or is_over.is_set()):
            base = (whole.result() if whole.done() else None) or first
            changes, found = {change.address: change for change in base.changes}, real.builder
            # The walk that refreshes for a destroy plans changes that the destroy then forgets.
            if inputs.options.mode is not PlanMode.DESTROY:
                changes |= found.changes
            now = by_address(changes.values()), by_address(found.drift.values())
            listed = [each for part in now for each in part if each.action is not Action.NO_OP]
            content = listed, base.outputs, base.invocations
            if (listed or whole.done() or shown) and content != shown:
                shown = content
                plan = Plan(inputs.options, now[0], now[1], base.outputs, deferred=base.deferred)
                yield replace(plan, invocations=base.invocations)
            if whole.done():
                await _is_set_within(is_over, _SECONDS_BETWEEN_UPDATES)
            else:
                await asyncio.wait([whole], timeout=_SECONDS_BETWEEN_UPDATES)
    finally:
        await whole


async def _reads_keep_waiting(limits: ReadLimits, is_over: asyncio.Event) -> bool:
    """Waits until one call has been in flight for several looks, or the plan has ended."""
    looks: dict[object, int] = {}
    while not await _is_set_within(is_over, _SECONDS_BETWEEN_LOOKS):
        looks = {call: looks.get(call, 0) + 1 for call in limits.in_flight}
        if _LOOKS_AT_A_SLOW_CALL in looks.values():
            return True
    return False


async def _plan_aside(
    inputs: PlanInputs, real: Planner, run: RunContext, is_over: asyncio.Event, *, only_edits: bool
) -> Plan | None:
    aside = run.separate(lambda event: None, lambda: run.stopping or is_over.is_set())
    borrowed = _Borrowed(inputs, real.limits, is_over, only_edits=only_edits)
    environment = replace(inputs.environment, host=borrowed, mocks=borrowed, on_root_scope=None)
    options = replace(inputs.options, refresh=False)
    try:
        planner = Planner(replace(inputs, options=options, environment=environment), aside)
        return (await planner.plan()).plan
    except DiagnosticError:
        return None


async def _is_set_within(event: asyncio.Event, seconds: float) -> bool:
    try:
        return await asyncio.wait_for(event.wait(), seconds)
    except TimeoutError:
        return False


class _Borrowed:
    """Gives each provider once the real plan has configured it, and stands in for every read."""

    def __init__(
        self, inputs: PlanInputs, real: ReadLimits, is_over: asyncio.Event, *, only_edits: bool
    ) -> None:
        self._only_edits = only_edits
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
        urgent = before_reads(self._real.providers[address], at_once=self._only_edits)
        provider = cast(Provider, _WithoutImports(urgent))
        if self._only_edits:
            provider = cast(Provider, AskingOnlyOfEdits(provider, self.schemas[address.source]))
        return provider, ()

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
