"""`console`."""

from iac_core.diagnostics import Diagnostics
from iac_core.evaluation.console import ConsoleScope
from iac_core.evaluation.evaluator import Evaluator, Purpose
from iac_core.history.store import History
from iac_core.operations.configuration import environment_of, load_graph
from iac_core.operations.context import OperationContext
from iac_core.state.values import StoredValues
from iac_core.values.model import Value
from iac_core.values.types import Type


async def open_scope(context: OperationContext) -> ConsoleScope:
    root, diagnostics = context.root_module(), Diagnostics()
    state = await context.read_state(await context.state_manager(root))
    await context.learn_remote_secrets(state)
    graph, stored = await load_graph(context, root, state), StoredValues(state)
    root.sources.inputs.check_declared(root.module, diagnostics)
    diagnostics.raise_errors()
    return ConsoleScope(
        Evaluator(
            graph,
            context.run,
            environment_of(context),
            Purpose.CONSOLE,
            lambda node, module: stored.of(module, node.block.name, node.schema) or None,
        )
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
