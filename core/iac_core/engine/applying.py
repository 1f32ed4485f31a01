"""An apply, from the checks that the plan still stands to the last write of the state."""

from time import monotonic

from iac_core.addresses.resources import Mode
from iac_core.applying.applier import Applier
from iac_core.backends.recorder import StateRecorder
from iac_core.backends.state_manager import StateManager
from iac_core.config.inputs import Inputs
from iac_core.config.tree import Configuration
from iac_core.config.variable_values import final_value
from iac_core.diagnostics import Diagnostics, error
from iac_core.engine.generated_file import write_generated
from iac_core.engine.job import Job, providers_needed
from iac_core.engine.site import Site
from iac_core.events import Phase
from iac_core.explain.baseline import Baseline, fingerprints
from iac_core.explain.definitions import Definitions
from iac_core.history.store import History
from iac_core.plans.model import Plan, PlanMode
from iac_core.plans.results import ApplyResult
from iac_core.provisioners.local_exec import LocalExec
from iac_core.state.file.codec import digest
from iac_core.state.journal.recovery import after_importing
from iac_core.state.model import State
from iac_core.state.secrets import collect_output_secrets
from iac_core.values.model import same


async def apply_plan(job: Job, plan: Plan) -> ApplyResult:
    site, run, began = job.site, job.run, monotonic()
    with job.phase(Phase.APPLY):
        configuration, state = await _prepare(job, plan)
        write_generated(site.settings.folder, plan)
        for change in plan.changes:
            run.secrets.collect(change.before)
            run.secrets.collect(change.after)
        written = Diagnostics()
        recorder = StateRecorder(job.store, state, written)
        local_exec = LocalExec(site.settings.folder, site.settings.environ)
        job.on_hard_stop = local_exec.stop
        environment = job.environment(plan.timestamp)
        applier = Applier(configuration, plan, run, environment, recorder, local_exec)
        site.require_variables(applier.variables())
        history = History(site.data_dir, site.workspace)
        try:
            await recorder.start()
            outcomes = await applier.apply(history.estimate)
        finally:
            await recorder.finish()
            run.report(written)
            job.unlock()
    stopped = job.stop.is_set() and (applier.left_undone or run.failed)
    diagnostics = after_importing(
        (o.address for o in outcomes if o.change.importing), run.diagnostics
    )
    result = ApplyResult(
        outcomes, state.outputs, diagnostics, state.checks, stopped, monotonic() - began
    )
    history.record(plan, result)
    history.set_protected(_protected(configuration, state, history))
    options = plan.options
    is_partial = result.failed or options.targets or options.excludes
    is_whole = options.mode is PlanMode.NORMAL and not is_partial
    earlier = None if is_whole else _earlier_fingerprints(history, plan)
    if is_whole or (earlier is not None and state.objects):
        definitions = Definitions(configuration, job.pool.schemas, plan.variables)
        history.set_baseline(state, fingerprints(definitions, run.secrets, earlier))
    collect_output_secrets(state, run.secrets)
    return result


def _earlier_fingerprints(history: History, plan: Plan) -> dict[str, int] | None:
    """None if there were objects already, and no telling what they were applied with."""
    before = plan.prior_state or State()
    if all(address.instance.resource.mode is not Mode.MANAGED for address in before.objects):
        return {}
    recorded = history.baseline(before)
    return recorded if Baseline(recorded).exists else None


async def keep_refresh(job: Job, plan: Plan) -> ApplyResult:
    """Stores the state that the plan starts from, and makes none of its changes."""
    _, state = await _prepare(job, plan)
    job.store.write(state)
    collect_output_secrets(state, job.run.secrets)
    return ApplyResult((), state.outputs, job.run.diagnostics, state.checks)


async def _prepare(job: Job, plan: Plan) -> tuple[Configuration, State]:
    site = job.site
    if plan.prior_state is None:
        raise error("This plan can only be read", "Apply it with the tool that made it.")
    if plan.errored:
        raise error("Cannot apply an incomplete plan", "Planning failed. Fix that, and plan again.")
    _check_place(job.store, plan)
    _check_variables(site, plan)
    job.lock("OperationTypeApply")
    stored = job.state()
    if digest(stored) != plan.state_digest:
        raise error(
            "Saved plan is stale",
            "The state has changed since this plan was made, so nothing was applied. Plan again.",
        )
    job.pool.recall(reuse=False)
    configuration = await job.load(stored)
    installed = job.pool.versions(providers_needed(configuration, stored))
    for source, version in plan.provider_versions.items():
        if installed.get(source) != version:
            raise error(
                "Providers have changed since the plan",
                f"It was made with {source} {version}, and now {installed.get(source)} is "
                "installed. Plan again.",
            )
    return configuration, plan.prior_state.copy()


def _check_place(store: StateManager, plan: Plan) -> None:
    if (plan.workspace, plan.backend) != (store.workspace, store.description):
        here = f'this is "{store.workspace}" with {store.description}'
    elif plan.location_id not in ("", store.location_id):
        here = "the backend now has another server, port, database or query"
    else:
        return
    raise error(
        "Plan is for another state",
        f'It was made in the workspace "{plan.workspace}" for {plan.backend}, but {here}.',
    )


def _check_variables(site: Site, plan: Plan) -> None:
    """Only ephemeral variables, which a plan does not hold, may be given anew."""
    site.require_variables(() if plan.options.mode is PlanMode.DESTROY else None)
    flagged = Inputs.of_flags(site.settings.folder, site.settings.variables)
    for name, variable in site.root.variables.items():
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


def _protected(configuration: Configuration, state: State, history: History) -> set[str]:
    """A block that is gone keeps its record for as long as it has objects."""
    before, protected = history.protected(), set()
    for address in {address.instance.config for address in state.objects}:
        block = configuration.resource(address)
        if block.prevent_destroy if block else str(address) in before:
            protected.add(str(address))
    return protected
