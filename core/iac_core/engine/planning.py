"""A plan, from the folder to the finished `Plan`."""

from collections.abc import Sequence
from time import gmtime, strftime, time

from msgspec.structs import replace

from iac_core.addresses.resources import InstanceAddress, Mode, ObjectAddress
from iac_core.config.tree import Configuration
from iac_core.diagnostics import DiagnosticError, error
from iac_core.engine.errors import NoConfiguration
from iac_core.engine.job import Job, providers_needed
from iac_core.engine.site import Site
from iac_core.evaluation.imports import ImportRequest
from iac_core.events import Phase
from iac_core.planning.planner import Planner
from iac_core.planning.preflight import check_options
from iac_core.plans.history import History
from iac_core.plans.model import Plan, PlanMode, PlanOptions
from iac_core.state.file import digest
from iac_core.state.model import State
from iac_core.values.marks import mark
from iac_core.values.model import SENSITIVE, Value


async def make_plan(job: Job, options: PlanOptions, *, reuse_refresh: bool) -> Plan:
    site = job.site
    with job.phase(Phase.LOAD):
        check_options(options, site.diagnostics)
        if site.root.is_empty and options.mode is not PlanMode.DESTROY:
            raise NoConfiguration
        job.lock("OperationTypePlan")
        state = job.state()
        configuration = await job.load(state)
        site.require_variables()
    with job.phase(Phase.PLAN):
        recollection, began = job.pool.recall(reuse=reuse_refresh), time()
        plan = await _plan(job, configuration, state, options)
    return replace(
        plan,
        diagnostics=job.run.diagnostics,
        refreshed_at=recollection.oldest or began,
        reused_refresh=recollection.oldest is not None,
    )


async def _plan(
    job: Job,
    configuration: Configuration,
    state: State,
    options: PlanOptions,
    imports: Sequence[ImportRequest] = (),
) -> Plan:
    site, run = job.site, job.run
    run.report(site.diagnostics)
    timestamp = strftime("%Y-%m-%dT%H:%M:%SZ", gmtime())
    protected = History(site.data_dir, site.workspace).protected()
    planner = Planner(configuration, state, options, run, job.surroundings(timestamp), protected)
    plan = await planner.plan(imports)
    if run.stopping and not run.failed:
        run.report(error("Planning was stopped", "The plan is not complete.").diagnostics)
    if not run.failed and plan.prior_state and any(c.action.destroys for c in plan.changes):
        from iac_core.applying.building import build_steps

        try:
            build_steps(planner.graph, plan, plan.prior_state)
        except DiagnosticError as cycle:
            run.report(cycle.diagnostics)
    return replace(
        plan,
        variables={} if run.failed else _variables(site),
        state_digest=digest(state),
        snapshot=configuration.snapshot,
        provider_versions=job.pool.versions(providers_needed(configuration, state)),
        workspace=site.workspace,
        backend=job.store.description,
        timestamp=timestamp,
    )


def _variables(site: Site) -> dict[str, Value]:
    values = {}
    for name, variable in site.root.variables.items():
        given = site.inputs.given(variable)
        value = variable.default if given is None else given
        if value is not None and not variable.ephemeral:
            values[name] = mark(value, SENSITIVE * variable.sensitive)
    return values


async def import_object(job: Job, address: InstanceAddress, id: str) -> None:
    """Writes the object, and the outputs that read it, to the state at once."""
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
    if not id:
        raise error("Invalid import id", "The id cannot be empty.")
    options = PlanOptions(PlanMode.REFRESH_ONLY, refresh=False, strict_moves=True)
    plan = await _plan(job, configuration, state, options, [ImportRequest(address, id)])
    if job.run.failed or plan.prior_state is None:
        raise DiagnosticError(*job.run.diagnostics)
    imported = ObjectAddress(address)
    state.objects[imported] = plan.prior_state.objects[imported]
    state.outputs = plan.prior_state.outputs
    job.store.write(state)
