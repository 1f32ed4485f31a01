"""`console`."""

from iac_core.addresses.parsing import parse_module
from iac_core.diagnostics import Diagnostics, error
from iac_core.evaluation.console import ConsoleScope
from iac_core.evaluation.evaluator import Evaluator, Purpose
from iac_core.evaluation.planned_objects import PlannedObjects
from iac_core.history.store import History
from iac_core.operations.configuration import environment_of, load_graph
from iac_core.operations.context import OperationContext
from iac_core.plans.model import Plan
from iac_core.state.values import StoredValues
from iac_core.values.model import Value
from iac_core.values.types import Type


async def open_scope(context: OperationContext, module: str, plan: Plan | None) -> ConsoleScope:
    address = parse_module(module)
    evaluator = await (_over_plan(context, plan) if plan else _over_state(context))
    return ConsoleScope(evaluator, address)


async def _over_plan(context: OperationContext, plan: Plan) -> Evaluator:
    if plan.prior_state is None:
        detail = "A plan that was read from JSON does not hold the expressions to evaluate."
        raise error("Cannot open the console", detail)
    await context.learn_remote_secrets(plan.prior_state)
    graph = await load_graph(context, context.root_module(), plan.prior_state)
    planned = PlannedObjects(plan, plan.prior_state)
    deferred = {each.address for each in plan.deferred if each.kind == "resource"}
    return Evaluator(
        graph,
        context.run,
        environment_of(context, plan.timestamp),
        Purpose.INSPECT,
        lambda node, at: None if node.label in deferred else planned.of(node, at),
    )


async def _over_state(context: OperationContext) -> Evaluator:
    root, diagnostics = context.root_module(), Diagnostics()
    state = await context.read_state(await context.state_manager(root))
    await context.learn_remote_secrets(state)
    graph, stored = await load_graph(context, root, state), StoredValues(state)
    root.sources.inputs.check_declared(root.module, diagnostics)
    diagnostics.raise_errors()
    return Evaluator(
        graph,
        context.run,
        environment_of(context),
        Purpose.CONSOLE,
        lambda node, at: stored.of(at, node.block.name, node.schema) or None,
    )


async def evaluate(
    context: OperationContext, scope: ConsoleScope, text: str, remember: bool
) -> Value | Type:
    result = scope.evaluate(text)
    if remember and scope.may_be_kept(text):
        History(context.sources.data_dir, context.sources.workspace).add_expression(text)
    return result


async def complete(scope: ConsoleScope, text: str) -> list[str]:
    return scope.complete(text)
