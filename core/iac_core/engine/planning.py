"""A plan, from the folder to the finished `Plan`."""

from __future__ import annotations

import asyncio
from time import time
from typing import TYPE_CHECKING

from msgspec.structs import replace

from iac_core.addresses.resources import InstanceAddress, Mode, ObjectAddress
from iac_core.diagnostics import Diagnostic, DiagnosticError, Diagnostics, error
from iac_core.engine.errors import NoConfiguration
from iac_core.engine.generated_file import refuse_existing
from iac_core.engine.job import Job
from iac_core.engine.passes import plan_once
from iac_core.evaluation.imports import ImportRequest
from iac_core.events import Phase
from iac_core.lifecycle.outputs import store_output
from iac_core.planning.preflight import check_options
from iac_core.planning.unmatched_targets import unmatched
from iac_core.plans.model import Plan, PlanMode, PlanOptions
from iac_core.plans.secrets import collect_plan_secrets
from iac_core.refactoring.moves import apply_moves
from iac_core.state.model import State

if TYPE_CHECKING:
    from iac_core.config.tree import Configuration
    from iac_core.engine.generating import Generator


async def make_plan(job: Job, options: PlanOptions, *, reuse_refresh: bool, to_apply: bool) -> Plan:
    """One that reuses a refresh follows an edit, which is no reason to keep a team waiting."""
    site = job.site
    with job.phase(Phase.LOAD):
        check_options(options, site.diagnostics)
        if site.root.is_empty and options.mode is not PlanMode.DESTROY:
            raise NoConfiguration
        if options.generate_into:
            refuse_existing(site.settings.folder, options.generate_into)
        if to_apply or not reuse_refresh:
            job.lock("OperationTypeApply" if to_apply else "OperationTypePlan")
        state = job.state()
        if generator := _generator(job, state, options):
            configuration = await generator.load()
        else:
            configuration = await job.load(state)
            site.require_variables(() if options.mode is PlanMode.DESTROY else None)
        if named := (*options.targets, *options.excludes):
            job.run.report(unmatched(named, configuration, state))
    with job.phase(Phase.PLAN):
        cache_use, began = job.pool.recall(reuse=reuse_refresh), time()
        if generator:
            plan = await generator.plan(configuration)
        else:
            plan, _ = await plan_once(job, configuration, state, options)
    await asyncio.to_thread(site.remote_secrets.learn_stored, state)
    collect_plan_secrets(plan, job.run.secrets)
    return replace(
        plan,
        remote_secrets=tuple(site.remote_secrets.found),
        diagnostics=job.run.diagnostics,
        refreshed_at=cache_use.oldest or began,
        reused_refresh=cache_use.oldest is not None,
    )


def _generator(job: Job, state: State, options: PlanOptions) -> Generator | None:
    """None unless there are imports with no resource block, and a file to write theirs to."""
    root = job.site.root
    if not options.generate_into or options.mode is not PlanMode.NORMAL:
        return None
    if all(block.modules or block.resource in root.resources for block in root.imports):
        return None

    from iac_core.engine.generating import Generator

    return Generator(job, state, options)


async def import_object(job: Job, address: InstanceAddress, id: str) -> tuple[Diagnostic, ...]:
    """Writes the object, with the data sources and the outputs, to the state at once."""
    job.lock("import")
    state = job.state()
    configuration = await job.load(state)
    job.site.require_variables()
    if address.resource.mode is not Mode.MANAGED or not configuration.resource(address.config):
        detail = f"The configuration has no resource {address}. Add its block, then import it."
        raise error("Import target does not exist", detail)
    if ObjectAddress(address) in state.objects:
        detail = f"The state has {address} already. To import another, first `state rm` that one."
        raise error("Resource is already managed", detail)
    pending = _pending_moves(configuration, state)
    if origin := pending.get(address):
        detail = f"The state has {origin}, which the next apply moves to {address}."
        raise error("Resource is already managed", detail)
    if not id:
        raise error("Invalid import id", "The id cannot be empty.")
    options = PlanOptions(PlanMode.REFRESH_ONLY, refresh=False, strict_moves=True)
    plan, _ = await plan_once(job, configuration, state, options, [ImportRequest(address, id)])
    if job.run.failed or plan.prior_state is None:
        raise DiagnosticError(*job.run.diagnostics)
    imported = ObjectAddress(address)
    for found, stored in plan.prior_state.objects.items():
        # A data source stored at its new address would stand in the way of its module's move.
        if found == imported or (found.instance.resource.mode is Mode.DATA and not pending):
            state.objects[found] = stored
    if blocked := set(pending.values()) - set(_pending_moves(configuration, state).values()):
        raise error(
            "Import would block a move",
            f"With {address} in the state, {min(blocked, key=InstanceAddress.order)} could no "
            "longer move. Apply the move first, or use an import block, which is planned with it.",
        )
    blocks = configuration.root.module.outputs
    for output in plan.outputs:
        if output.name in blocks:
            store_output(state, blocks[output.name], output.after)
    job.store.write(state)
    job.store.journal.settle(imported)

    from iac_core.state.journal.recovery import after_importing

    return after_importing([imported], job.run.diagnostics)


def _pending_moves(
    configuration: Configuration, state: State
) -> dict[InstanceAddress, InstanceAddress]:
    return apply_moves(configuration, state.copy(), Diagnostics())
