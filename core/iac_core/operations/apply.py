"""`apply`: from the checks that the plan still stands to the last write of the state."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from time import monotonic

from msgspec.structs import replace

from iac_core.applying.applier import Applier
from iac_core.backends.recorder import StateRecorder
from iac_core.backends.state_manager import StateManager
from iac_core.config.inputs import Inputs
from iac_core.config.variable_values import final_value
from iac_core.diagnostics import Code, Diagnostics, error
from iac_core.events import Phase
from iac_core.history.store import History
from iac_core.operations.apply_history import record_apply
from iac_core.operations.configuration import environment_of, load_configuration, providers_needed
from iac_core.operations.context import OperationContext
from iac_core.operations.cut_off import finish_refactoring
from iac_core.operations.generated_file import write_generated
from iac_core.operations.loaded_root import LoadedRoot
from iac_core.operations.policy_enforcement import require_permission
from iac_core.operations.review import record_destination
from iac_core.operations.root_module import RootModule, check_variables
from iac_core.plans.model import Plan, PlanMode
from iac_core.plans.results import ApplyResult
from iac_core.plans.secrets import collect_plan_secrets
from iac_core.provisioners.runner import ProvisionerRunner
from iac_core.state.file.codec import digest
from iac_core.state.journal.recovery import after_importing
from iac_core.state.model import State
from iac_core.state.secrets import collect_output_secrets
from iac_core.stopping import Stop
from iac_core.values.model import same


async def apply_plan(context: OperationContext, plan: Plan) -> ApplyResult:
    run, settings, began = context.run, context.settings, monotonic()
    history = History(context.sources.data_dir, context.sources.workspace)
    with context.phase(Phase.APPLY):
        async with _prepared(context, plan) as loaded:
            await require_permission(context, plan)
            state, written = loaded.state, Diagnostics()
            write_generated(settings.folder, plan)
            recorder = StateRecorder(loaded.manager, state, written, context.writing)
            provisioners = ProvisionerRunner(settings.folder, settings.environ)
            environment = environment_of(context, plan.timestamp)
            applier = Applier(loaded.configuration, plan, run, environment, recorder, provisioners)
            check_variables(loaded.root, applier.variables())
            starting = asyncio.create_task(recorder.start(invokes=bool(plan.invocations)))
            try:
                with context.stop.on(Stop.INTERRUPT, provisioners.close):
                    outcomes = await applier.apply(history.estimate, starting)
                if not run.failed:
                    # No later operation may use what an apply has configured.
                    context.providers.begin_closing()
                context.done_with_providers()
            finally:
                await asyncio.wait([starting])
                await recorder.finish()
                run.report(written)
            if not (run.failed or applier.left_undone):
                context.state_stored()
    collect_output_secrets(state, run.secrets)
    stopped = context.stop.reached() and (applier.left_undone or run.failed)
    imported = (outcome.address for outcome in outcomes if outcome.change.importing)
    diagnostics = after_importing(imported, run.diagnostics)
    result = ApplyResult(
        outcomes,
        state.outputs,
        diagnostics,
        state.checks,
        stopped,
        monotonic() - began,
        plan.options.mode,
    )
    record_apply(context, history, loaded, plan, result)
    record_destination(context, history, plan, state, result)
    return result


async def store_refresh(context: OperationContext, plan: Plan) -> ApplyResult:
    async with _prepared(context, plan) as loaded:
        options = replace(plan.options, mode=PlanMode.REFRESH_ONLY)
        refresh = replace(
            plan, options=options, changes=(), invocations=(), outputs=(), verdicts=()
        )
        await require_permission(context, refresh)
        state = loaded.state
        await context.writing(lambda: loaded.manager.write(state))
    context.run.raise_errors()
    collect_output_secrets(state, context.run.secrets)
    return ApplyResult((), state.outputs, context.run.diagnostics, state.checks)


@asynccontextmanager
async def _prepared(context: OperationContext, plan: Plan) -> AsyncIterator[LoadedRoot]:
    """Locks the state and checks the plan against it. Gives a copy of the plan's prior state."""
    if plan.prior_state is None:
        raise error("This plan can only be read", "Apply it with the tool that made it.")
    if plan.errored:
        raise error("Cannot apply an incomplete plan", "Planning failed. Fix that, and plan again.")
    collect_plan_secrets(plan, context.run.secrets)
    await finish_refactoring(context)
    root = context.root_module()
    manager = await context.state_manager(root)
    check_location(manager, plan)
    check_variables_given(context, root, plan)
    async with context.locked(manager, "OperationTypeApply"):
        stored = await context.read_state(manager)
        check_not_stale(stored, plan)
        context.providers.begin_walk(reuse=False)
        configuration = await load_configuration(context, root, stored)
        installed = context.providers.versions(providers_needed(configuration, stored))
        for source, version in plan.provider_versions.items():
            if installed.get(source) != version:
                raise error(
                    "Providers have changed since the plan",
                    f"It was made with {source} {version}, and now {installed.get(source)} is "
                    "installed. Plan again.",
                )
        yield LoadedRoot(root, configuration, manager, plan.prior_state.copy())


def check_not_stale(stored: State, plan: Plan) -> None:
    if digest(stored) != plan.state_digest:
        raise error(
            "Saved plan is stale",
            "The state has changed since this plan was made, so nothing was applied. Plan again.",
            code=Code.STALE_PLAN,
        )


def check_location(manager: StateManager, plan: Plan) -> None:
    if (plan.workspace, plan.backend) != (manager.workspace, manager.description):
        here = f'this is "{manager.workspace}" with {manager.description}'
    elif plan.location_id not in ("", manager.location_id):
        here = "the backend now has another server, port, database or query"
    else:
        return
    raise error(
        "Plan is for another state",
        f'It was made in the workspace "{plan.workspace}" for {plan.backend}, but {here}.',
    )


def check_variables_given(context: OperationContext, root: RootModule, plan: Plan) -> None:
    """Only ephemeral variables, which a plan does not hold, may be given anew."""
    settings = context.settings
    context.run.report(check_variables(root, () if plan.options.mode is PlanMode.DESTROY else None))
    flagged = Inputs.of_flags(settings.folder, settings.variables)
    for name, variable in root.module.variables.items():
        given = flagged.given(variable)
        if given is not None and name in plan.variables:
            values = (
                final_value(variable, v, variable.range) for v in (given, plan.variables[name])
            )
            if not same(*values):
                detail = (
                    f'The plan was made with another value for "{name}". Plan again to change it.'
                )
                raise error("Variable differs from the plan", detail, variable.range)
