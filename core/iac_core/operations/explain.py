"""`why`: sets up the explanation of a plan."""

from iac_core.addresses.resources import ObjectAddress
from iac_core.config.inputs import Inputs
from iac_core.diagnostics import error
from iac_core.evaluation.evaluator import Evaluator, Purpose
from iac_core.evaluation.scope import Existing
from iac_core.explain.before_after import BeforeAfter
from iac_core.explain.deferrals import DeferralCauses
from iac_core.explain.definitions import DefinitionIndex
from iac_core.explain.explainer import Explainer
from iac_core.explain.model import Cause, Explanation, Subject
from iac_core.explain.objects import Objects
from iac_core.explain.revisions import Revision
from iac_core.explain.step_values import StepDescriber
from iac_core.operations.configuration import environment_of, load_graph
from iac_core.operations.context import OperationContext
from iac_core.operations.earlier_configuration import EarlierFinder
from iac_core.plans.model import Plan
from iac_core.state.file.codec import digest
from iac_core.values.paths import Path


async def why(context: OperationContext, plan: Plan, subject: Subject, path: Path) -> Explanation:
    return (await explainer_of(context, plan)).why(subject, path)


async def causes(context: OperationContext, plan: Plan) -> dict[ObjectAddress, Cause]:
    return (await explainer_of(context, plan)).causes()


async def explainer_of(context: OperationContext, plan: Plan) -> Explainer:
    memory = context.memory
    if memory.explainer is None or memory.explainer[0] is not plan:
        memory.explainer = plan, await _new_explainer(context, plan)
    return memory.explainer[1]


async def _new_explainer(context: OperationContext, plan: Plan) -> Explainer:
    if plan.prior_state is None:
        detail = (
            "A plan that was read from JSON has no configuration, so its causes cannot be traced."
        )
        raise error("Cannot explain this plan", detail)
    root, settings = context.root_module(), context.settings
    stored = await context.read_state(await context.state_manager(root))
    if digest(stored) != plan.state_digest:
        stored = plan.prior_state
    graph = await load_graph(context, root, plan.prior_state)
    silent = context.run.separate(lambda event: None)
    environment = environment_of(context, plan.timestamp)

    def evaluator(existing: Existing) -> Evaluator:
        return Evaluator(graph, silent, environment, Purpose.INSPECT, existing)

    definitions = DefinitionIndex(graph.configuration, context.providers.schemas, plan.variables)
    # The plan holds the values of its variables, but not the files that gave them.
    inputs = Inputs.collect(settings.folder, settings.environ, settings.variables)
    before_after = BeforeAfter(plan, stored, evaluator)
    today = Revision(definitions, before_after.then)
    earlier = await EarlierFinder(context, plan, stored, today).find(before_after)
    baseline = earlier.baseline
    steps = StepDescriber(plan, before_after, today, earlier.revision, earlier.committed)
    objects = Objects(plan, before_after, definitions, baseline, inputs)
    deferrals = DeferralCauses(plan, before_after, definitions)
    on_record = baseline.exists and baseline.is_exact and not baseline.is_partial
    return Explainer(objects, deferrals, steps, on_record=on_record)
