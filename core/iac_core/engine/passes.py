"""One pass of the planner over a loaded configuration."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from iac_core.addresses.resources import ConfigAddress
from iac_core.config.tree import Configuration
from iac_core.diagnostics import DiagnosticError, error
from iac_core.engine.job import Job, providers_needed
from iac_core.engine.site import Site
from iac_core.evaluation.destroy_inputs import root_variables
from iac_core.evaluation.imports import ImportRequest
from iac_core.evaluation.run_context import RunContext
from iac_core.history.store import History
from iac_core.planning.planner import Planner
from iac_core.plans.model import Plan, PlanMode, PlanOptions
from iac_core.stamps import utc_now
from iac_core.state.file.codec import digest
from iac_core.state.model import State
from iac_core.values.marks import mark
from iac_core.values.model import SENSITIVE, Value


async def plan_once(
    job: Job,
    configuration: Configuration,
    state: State,
    options: PlanOptions,
    imports: Sequence[ImportRequest] = (),
    unwritten: Collection[ConfigAddress] = (),
) -> tuple[Plan, Planner]:
    site, run = job.site, job.run
    run.report(site.diagnostics)
    timestamp = utc_now()
    protected = History(site.data_dir, site.workspace).protected()
    environment = job.environment(timestamp)
    planner = Planner(configuration, state, options, run, environment, protected, unwritten)
    if options.mode is PlanMode.DESTROY and not run.failed:
        site.require_variables(root_variables(planner.destroy_inputs()))
    plan = await planner.plan(imports)
    report_stop(run)
    if not run.failed and plan.prior_state and any(c.action.destroys for c in plan.changes):
        from iac_core.applying.apply_graph import build_steps

        try:
            build_steps(planner.graph, plan, plan.prior_state)
        except DiagnosticError as cycle:
            run.report(cycle.diagnostics)
    plan = replace(
        plan,
        variables={} if run.failed else _variables(site),
        state_digest=digest(state),
        snapshot=configuration.snapshot,
        provider_versions=job.pool.versions(providers_needed(configuration, state)),
        workspace=site.workspace,
        backend=job.store.description,
        timestamp=timestamp,
        location_id="" if state.lineage else job.store.location_id,
    )
    return plan, planner


def report_stop(run: RunContext) -> None:
    if run.stopping and not run.failed:
        run.report(error("Planning was stopped", "The plan is not complete.").diagnostics)


def _variables(site: Site) -> dict[str, Value]:
    values = {}
    for name, variable in site.root.variables.items():
        given = site.inputs.given(variable)
        value = variable.default if given is None else given
        if value is not None and not variable.ephemeral:
            values[name] = mark(value, SENSITIVE * variable.sensitive)
    return values
