"""One pass of the planner over a loaded root."""

from collections.abc import Collection, Sequence
from contextlib import nullcontext

from msgspec.structs import replace

from iac_core import operations
from iac_core.addresses.resources import ConfigAddress
from iac_core.destination.providers import provider_places
from iac_core.diagnostics import DiagnosticError, error
from iac_core.evaluation.destroy_inputs import root_variables
from iac_core.evaluation.imports import ImportRequest
from iac_core.evaluation.run_context import RunContext
from iac_core.history.store import History
from iac_core.operations.configuration import environment_of, providers_needed
from iac_core.operations.context import OperationContext
from iac_core.operations.loaded_root import LoadedRoot
from iac_core.operations.root_module import RootModule, check_variables
from iac_core.planning.planner import PlanInputs, Planned, Planner
from iac_core.plans.destination import Destination
from iac_core.plans.model import PlanMode, PlanOptions
from iac_core.stamps import utc_now
from iac_core.state.file.codec import digest
from iac_core.values.marks import mark
from iac_core.values.model import SENSITIVE, Value


async def plan_once(
    context: OperationContext,
    loaded: LoadedRoot,
    options: PlanOptions,
    imports: Sequence[ImportRequest] = (),
    placeholders: Collection[ConfigAddress] = (),
    *,
    show_unrefreshed: bool = False,
    timestamp: str = "",
) -> Planned:
    """Plans, and adds to the plan all that a later apply must check it against."""
    run, sources, timestamp = context.run, loaded.root.sources, timestamp or utc_now()
    configuration, state = loaded.configuration, loaded.state
    protected = History(sources.data_dir, sources.workspace).protected()
    environment = environment_of(context, timestamp)
    upstream = sources.planned_outputs if sources.upstream else None
    inputs = PlanInputs(
        configuration, state, options, environment, protected, imports, placeholders, upstream
    )
    planner = Planner(inputs, run)
    if options.mode is PlanMode.DESTROY and not run.failed:
        check_variables(loaded.root, root_variables(planner.destroy_inputs()))
    shows = show_unrefreshed and options.refresh and options.mode is not PlanMode.REFRESH_ONLY
    async with operations.unrefreshed.showing(context, inputs, planner) if shows else nullcontext():
        planned = await planner.plan()
    report_stop(run)
    _check_apply_order(planned, run)
    manager, environ = loaded.manager, sources.settings.environ
    destination = Destination(
        workspace=sources.workspace,
        state=manager.description,
        server=manager.server,
        location_id=manager.location_id,
        providers=provider_places(planned.plan, planned.provider_configurations, environ),
    )
    plan = replace(
        planned.plan,
        variables={} if run.failed else _variables(loaded.root),
        state_digest=digest(state),
        snapshot=configuration.snapshot,
        provider_versions=context.providers.versions(providers_needed(configuration, state)),
        workspace=sources.workspace,
        backend=loaded.manager.description,
        timestamp=timestamp,
        destination=destination,
        location_id="" if state.lineage else loaded.manager.location_id,
    )
    return replace(planned, plan=plan)


def report_stop(run: RunContext) -> None:
    if run.stopping and not run.failed:
        run.report(error("Planning was stopped", "The plan is not complete.").diagnostics)


def _check_apply_order(planned: Planned, run: RunContext) -> None:
    """Only destroys and actions can close a cycle that the configuration's graph does not have."""
    plan = planned.plan
    may_loop = plan.invocations or any(change.action.destroys for change in plan.changes)
    if not run.failed and plan.prior_state and may_loop:
        from iac_core.applying.apply_graph import build_steps

        try:
            build_steps(planned.graph, plan, plan.prior_state)
        except DiagnosticError as cycle:
            run.report(cycle.diagnostics)


def _variables(root: RootModule) -> dict[str, Value]:
    values = {}
    for name, variable in root.module.variables.items():
        given = root.sources.inputs.given(variable)
        value = variable.default if given is None else given
        if value is not None and not variable.ephemeral:
            values[name] = mark(value, SENSITIVE * variable.sensitive)
    return values
