"""Checks blocks without variables, state or credentials, each once, with all unknown."""

from collections.abc import Collection, Coroutine, Iterable
from functools import partial

from iac_core.addresses.resources import Mode
from iac_core.diagnostics import DiagnosticError, Diagnostics
from iac_core.evaluation.desired import Desired
from iac_core.evaluation.evaluator import Evaluator, Purpose, Surroundings, unknown_frame
from iac_core.evaluation.graph import Graph, Node, ProviderNode, ResourceNode
from iac_core.evaluation.providers import decoded, place_in
from iac_core.evaluation.references import check_steps
from iac_core.evaluation.run import Run
from iac_core.evaluation.walk import in_slots
from iac_core.events import NodeKind
from iac_core.hcl.body import Body, BodySpec
from iac_core.hcl.nodes import AttributeStep
from iac_core.providers import local_exec
from iac_core.values.marks import unmark_deep
from iac_core.values.model import Unknown


async def validate(
    graph: Graph, run: Run, surroundings: Surroundings, nodes: Collection[Node]
) -> None:
    """Reports whatever is wrong with the nodes that the run has not reported already."""
    aside = Run(lambda event: None, run.secrets, run.slots.size, lambda: run.stopping)
    evaluator = Evaluator(graph, aside, surroundings, Purpose.VALIDATE)
    wanted = _with_inputs(nodes)
    resources, providers = [], []
    for node in graph.nodes:
        if node not in wanted or (node.broken and node.kind is not NodeKind.MODULE):
            continue
        if isinstance(node, ResourceNode):
            resources.append(node)
        elif isinstance(node, ProviderNode):
            providers.append(node)
        else:
            evaluator.visit(node)
    for provider in providers:
        if provider in nodes and provider.block and not _is_empty(provider.block.body):
            work = evaluator.visit(provider)
            if isinstance(work, Coroutine):
                await work
    await in_slots(aside, resources, partial(_resource, evaluator))
    run.report_new(aside.diagnostics)


def _with_inputs(nodes: Iterable[Node]) -> set[Node]:
    """A resource is unknown here, so what it needs does not matter to those that read it."""
    found = set(nodes)
    unvisited = list(found)
    while unvisited:
        for need in unvisited.pop().needs:
            if need not in found and need.kind is not NodeKind.RESOURCE:
                found.add(need)
                unvisited.append(need)
    return found


def _is_empty(body: Body) -> bool:
    """An empty provider block may be completed from the environment, so it is not judged."""
    leftovers = Diagnostics()
    body.content(BodySpec(), leftovers)
    return not leftovers.has_errors


async def _resource(evaluator: Evaluator, node: ResourceNode) -> bool:
    run, block = evaluator.run, node.block
    for scope in evaluator.scopes(node.module.path):
        desired = evaluator.desired(node, unknown_frame(scope, block.repetition), None)
        for check in (
            partial(evaluator.instances, block.repetition, scope),
            partial(check_lifecycle, desired),
            desired.check_before,
            partial(desired.check_after, Unknown(node.schema.block.type)),
        ):
            try:
                check()
            except DiagnosticError as failure:
                run.report(failure.diagnostics, node.label)
        try:
            config = unmark_deep(desired.config())[0]
            provider = evaluator.providers.host.any_instance(node.binding.address.source)
            complaints = await provider.validate(block.name.mode, block.name.type, config)
            place = partial(place_in, block.body, node.schema.block, node.range)
            run.heed(node.label, place, complaints)
        except DiagnosticError as failure:
            run.report(failure.diagnostics, node.label)
    return True


def check_lifecycle(desired: Desired) -> None:
    """Finds the mistakes that planning an instance would not come across."""
    block, schema = desired.node.block, desired.node.schema.block
    if block.name.mode is not Mode.MANAGED:
        return
    if not isinstance(block.ignore_changes, str):
        for traversal in block.ignore_changes:
            first = AttributeStep(traversal.range, traversal.root)
            check_steps(schema, (first, *traversal.steps))
            attribute = schema.attributes.get(traversal.root)
            if attribute and attribute.computed and not attribute.optional:
                desired.run.warn(
                    "Needless ignore_changes entry",
                    f'Only the provider sets "{traversal.root}", so there is no change to ignore.',
                    traversal.range,
                )
    for provisioner in block.provisioners:
        frame = desired.frame.with_object(Unknown(schema.type))
        decoded(provisioner.body, local_exec.SCHEMA, frame, desired.run)
