"""Checks blocks without variables, state or credentials, each once, with all unknown."""

from collections.abc import Callable, Collection, Coroutine
from functools import partial

from iac_core.config.imports import imported_block
from iac_core.diagnostics import DiagnosticError
from iac_core.evaluation.conditions import conditions_of
from iac_core.evaluation.evaluator import EvalEnvironment, Evaluator, Purpose, unknown_instance
from iac_core.evaluation.graph import CheckNode, Graph, Node, ProviderNode, ResourceNode
from iac_core.evaluation.imports import check_import
from iac_core.evaluation.prevent_destroy import prevents_destroy
from iac_core.evaluation.providers import place_in
from iac_core.evaluation.provisioners import evaluate_provisioner
from iac_core.evaluation.run_context import RunContext
from iac_core.evaluation.trigger_paths import misspelt_triggers
from iac_core.evaluation.walk import in_slots
from iac_core.events import NodeKind
from iac_core.graphs import reachable
from iac_core.hcl.eval.evaluate import evaluate
from iac_core.values.rebuild import without_marks


async def validate(
    graph: Graph, run: RunContext, environment: EvalEnvironment, nodes: Collection[Node]
) -> None:
    """Reports whatever is wrong with the nodes that the run has not reported already."""
    aside = run.separate(lambda event: None)
    evaluator = Evaluator(graph, aside, environment, Purpose.VALIDATE)
    wanted = reachable(nodes, _inputs)
    resources, providers = [], []
    for node in graph.nodes:
        if node not in wanted:
            continue
        if isinstance(node, ResourceNode):
            resources.append(node)
        elif isinstance(node, ProviderNode):
            providers.append(node)
        elif isinstance(node, CheckNode):
            _check(evaluator, node)
        else:
            evaluator.visit(node)
    for provider in providers:
        # An empty provider block may be completed from the environment, so it is not validated.
        if provider in nodes and provider.block and not provider.block.is_empty:
            work = evaluator.visit(provider)
            if isinstance(work, Coroutine):
                await work
    for block in graph.configuration.root.module.imports:
        target = graph.resources.get(imported_block(block))
        if target and target in nodes:
            _reporting(aside, target, partial(check_import, block, evaluator.root))
    await in_slots(aside, resources, partial(_resource, evaluator))
    run.report_new(aside.diagnostics)
    run.report(misspelt_triggers(graph))


def _inputs(node: Node) -> list[Node]:
    """A resource is unknown here, so what it needs does not matter to those that read it."""
    return [need for need in node.needs if need.kind is not NodeKind.RESOURCE]


def _reporting(run: RunContext, node: Node, check: Callable[[], object]) -> None:
    try:
        check()
    except DiagnosticError as failure:
        run.report(failure.diagnostics, node.label)


def _check(evaluator: Evaluator, node: CheckNode) -> None:
    for scope in evaluator.scopes(node.module.path):
        for assertion in node.block.assertions:
            _reporting(evaluator.run, node, partial(evaluate, assertion.error_message, scope))


async def _resource(evaluator: Evaluator, node: ResourceNode) -> bool:
    """Validates a resource. Its conditions need not hold, since it may have no instances."""
    run, block = evaluator.run, node.block
    for scope in evaluator.scopes(node.module.path):
        block_scope = unknown_instance(scope, block.repetition)
        _reporting(run, node, partial(evaluator.instances, block.repetition, scope))
        if not isinstance(block.prevent_destroy, bool):
            _reporting(run, node, partial(prevents_destroy, block.prevent_destroy, scope))
        for condition in conditions_of(node):
            for expression in (condition.condition, condition.error_message):
                _reporting(run, node, partial(evaluate, expression, block_scope))
        for provisioner in block.provisioners:
            _reporting(run, node, partial(evaluate_provisioner, provisioner, block_scope, run))
        try:
            config = without_marks(evaluator.desired(node, block_scope, None).config())
            provider = evaluator.providers.host.any_instance(node.binding.address.source)
            diagnostics = await provider.validate(block.name.mode, block.name.type, config)
            place = partial(place_in, block.body, node.schema.block, node.range)
            run.report_from_provider(node.label, place, diagnostics)
        except DiagnosticError as failure:
            run.report(failure.diagnostics, node.label)
    return True
