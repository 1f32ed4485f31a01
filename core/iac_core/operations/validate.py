"""`validate`."""

from iac_core import operations
from iac_core.diagnostics import Diagnostic, Diagnostics
from iac_core.evaluation.validation import validate
from iac_core.operations.configuration import environment_of, load_graph
from iac_core.operations.context import OperationContext
from iac_core.operations.test_files import test_file_names
from iac_core.planning.preflight import check_provider_keys
from iac_core.state.model import State


async def validate_root(context: OperationContext) -> tuple[Diagnostic, ...]:
    root = context.root_module()
    graph = await load_graph(context, root, State(), standalone=False)
    diagnostics = Diagnostics()
    check_provider_keys(graph.configuration, diagnostics)
    context.run.report(diagnostics)
    await validate(graph, context.run, environment_of(context), set(graph.nodes))
    if names := test_file_names(context.settings):
        await operations.test.validate_tests(context, graph.configuration, names)
    return context.run.diagnostics
