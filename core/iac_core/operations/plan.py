"""`plan`: from a root's directory to the finished `Plan`."""

from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from time import time

from msgspec.structs import replace

from iac_core import operations
from iac_core.backends.state_manager import StateManager
from iac_core.diagnostics import Diagnostics
from iac_core.events import Phase
from iac_core.operations.context import OperationContext
from iac_core.operations.cut_off import finish_refactoring
from iac_core.operations.errors import NoConfiguration
from iac_core.operations.generated_file import refuse_existing
from iac_core.operations.loaded_root import load_for_planning
from iac_core.operations.planning_pass import plan_once
from iac_core.operations.requests import PlanRequest
from iac_core.operations.review import Checkouts, for_review
from iac_core.operations.root_module import RootModule
from iac_core.planning.preflight import check_options
from iac_core.planning.unmatched_targets import unmatched
from iac_core.plans.model import Plan, PlanMode
from iac_core.plans.secrets import collect_plan_secrets
from iac_core.state.model import State


async def plan_root(
    context: OperationContext,
    request: PlanRequest,
    *,
    alone: bool = True,
    checkouts: Checkouts | None = None,
) -> Plan:
    """Makes a plan that someone is to review, so it has its destination and its verdicts."""
    shared = {} if checkouts is None else checkouts
    return await for_review(context, lambda own: bare_plan(own, request, alone=alone), shared)


async def bare_plan(context: OperationContext, request: PlanRequest, *, alone: bool = True) -> Plan:
    """Plans one root. Takes no lock when it reuses a refresh.

    A root that is planned `alone` looks for the other roots that read the outputs it alters.
    """
    keep = request.keep_lock
    promised = [value for each in context.sources.upstream.values() for value in each.secrets]
    for secret in promised:
        context.run.secrets.add_unmarked(secret)
    await finish_refactoring(context)
    async with AsyncExitStack() as lock:
        with context.phase(Phase.LOAD):
            root = context.root_module()
            _check_request(context, root, request)
            manager = await context.state_manager(root)
            if keep or not request.reuse_refresh:
                operation = "OperationTypeApply" if keep else "OperationTypePlan"
                await lock.enter_async_context(context.locked(manager, operation, keep=keep))
            state = request.state.copy() if request.state else await context.read_state(manager)
            make_plan = await _load(context, root, manager, state, request)
        with context.phase(Phase.PLAN):
            cache, began = context.providers.begin_walk(reuse=request.reuse_refresh), time()
            plan = await make_plan()
            imported = [change.address for change in plan.changes if change.importing]
            if imported and plan.prior_state and not context.run.failed:
                await operations.related.note_related(
                    context, imported, plan.prior_state, root.module
                )
            if alone and plan.altered_outputs and not context.run.failed:
                await _warn_of_readers(context, plan)
        context.done_with_providers()
    await context.learn_remote_secrets(state)
    collect_plan_secrets(plan, context.run.secrets)
    return replace(
        plan,
        diagnostics=context.run.diagnostics,
        remote_secrets=(*context.remote_states.found, *promised),
        generate_config_out=request.generate_config_out,
        refreshed_at=cache.oldest or began,
        reused_refresh=cache.oldest is not None,
    )


async def _warn_of_readers(context: OperationContext, plan: Plan) -> None:
    from iac_core.repository.readers import warnings_for_lone_root

    folder, environ, flags = (
        context.settings.folder,
        context.settings.environ,
        context.settings.variables,
    )
    context.run.report(
        await context.reading(lambda: warnings_for_lone_root(plan, folder, environ, flags))
    )


def _check_request(context: OperationContext, root: RootModule, request: PlanRequest) -> None:
    mode, diagnostics = request.options.mode, Diagnostics()
    check_options(request.options, diagnostics)
    if request.generate_config_out and mode is not PlanMode.NORMAL:
        detail = f"-generate-config-out cannot go with -{mode.value}."
        diagnostics.error("Incompatible options", detail)
    diagnostics.raise_errors()
    context.run.report(diagnostics)
    if root.module.is_empty and mode is not PlanMode.DESTROY:
        raise NoConfiguration
    if request.generate_config_out:
        refuse_existing(context.settings.folder, request.generate_config_out)


async def _load(
    context: OperationContext,
    root: RootModule,
    manager: StateManager,
    state: State,
    request: PlanRequest,
) -> Callable[[], Awaitable[Plan]]:
    """Loads the configuration, and gives the function that plans it."""
    options, module = request.options, root.module
    generates = request.generate_config_out and any(
        not block.modules and block.resource not in module.resources for block in module.imports
    )
    if generates:
        first = await operations.generate_config.load_first_pass(context, root, manager, state)
        loaded = first.loaded
    else:
        loaded = await load_for_planning(context, root, manager, state, options.mode)
    if named := (*options.targets, *options.excludes):
        context.run.report(unmatched(named, loaded.configuration, state))

    async def plan() -> Plan:
        if generates:
            return await operations.generate_config.plan_with_generated(context, first, request)
        shows, at = request.show_unrefreshed, request.timestamp
        planned = await plan_once(context, loaded, options, show_unrefreshed=shows, timestamp=at)
        return planned.plan

    return plan
