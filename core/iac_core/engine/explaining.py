"""Sets up the explanation of a plan."""

from iac_core.config.inputs import Inputs
from iac_core.diagnostics import error
from iac_core.engine.inspecting import graph_of
from iac_core.engine.job import Job
from iac_core.evaluation.evaluator import Evaluator, Purpose
from iac_core.evaluation.run_context import RunContext
from iac_core.evaluation.scope import Existing
from iac_core.explain.baseline import Baseline
from iac_core.explain.before_after import BeforeAfter
from iac_core.explain.definitions import Definitions
from iac_core.explain.explainer import Explainer
from iac_core.explain.objects import Objects
from iac_core.history.store import History
from iac_core.plans.model import Plan
from iac_core.state.file.codec import digest


async def explainer_of(job: Job, plan: Plan) -> Explainer:
    if plan.prior_state is None:
        detail = "A plan that was read from JSON does not hold the expressions to follow."
        raise error("There is no saying why", detail)
    site, stored = job.site, job.state()
    if digest(stored) != plan.state_digest:
        stored = plan.prior_state
    graph = await graph_of(job, plan.prior_state)
    silent = RunContext(lambda event: None, job.run.secrets, 1, job.stop.is_set)

    def evaluator(existing: Existing) -> Evaluator:
        return Evaluator(graph, silent, job.environment(plan.timestamp), Purpose.INSPECT, existing)

    baseline = Baseline(History(site.data_dir, site.workspace).baseline(stored))
    definitions = Definitions(graph.configuration, job.pool.schemas, plan.variables)
    # The plan holds the values of its variables, but not the files that gave them.
    settings = site.settings
    inputs = Inputs.collect(settings.folder, settings.environ, settings.variables)
    objects = Objects(plan, BeforeAfter(plan, stored, evaluator), definitions, baseline, inputs)
    return Explainer(objects, on_record=baseline.exists and not baseline.is_partial)
