"""Looks at a project without changing it: validation, the console, stored objects, the graph."""

import asyncio

from iac_core.addresses.resources import ObjectAddress
from iac_core.diagnostics import Diagnostics, error
from iac_core.engine.job import Job, providers_needed
from iac_core.evaluation.console import ConsoleScope
from iac_core.evaluation.evaluator import Evaluator, Purpose
from iac_core.evaluation.graph import Graph
from iac_core.evaluation.graph_builder import build_graph
from iac_core.evaluation.schemas import Schemas, resource_schema
from iac_core.evaluation.validation import validate
from iac_core.plans.model import Plan
from iac_core.state.model import State
from iac_core.state.objects import decode_object, peek
from iac_core.state.values import StoredValues
from iac_core.values.model import Value


async def graph_of(job: Job, state: State, *, standalone: bool = True) -> Graph:
    configuration, diagnostics = await job.load(state, standalone=standalone), Diagnostics()
    graph = build_graph(configuration, job.pool.schemas, diagnostics)
    job.run.report(diagnostics)
    return graph


async def validate_all(job: Job) -> None:
    graph = await graph_of(job, State(), standalone=False)
    await validate(graph, job.run, job.environment(), set(graph.nodes))
    if tests := job.site.test_files():
        from iac_core.engine.testing_files import validate_tests

        await validate_tests(job, graph.configuration, tests)


async def open_console(job: Job) -> ConsoleScope:
    state = job.state()
    await asyncio.to_thread(job.site.remote_secrets.learn_stored, state)
    graph, stored = await graph_of(job, state), StoredValues(state)
    job.site.inputs.check_declared(job.site.root, job.site.diagnostics)
    job.site.diagnostics.raise_errors()
    return ConsoleScope(
        Evaluator(
            graph,
            job.run,
            job.environment(),
            Purpose.CONSOLE,
            lambda node, module: stored.of(module, node.block.name, node.schema) or None,
        )
    )


async def schemas_of(job: Job, state: State) -> Schemas:
    """Of the providers that the state's objects belong to."""
    await job.pool.load(job.site.installed, providers_needed(None, state))
    return job.pool.schemas


async def object_values(
    job: Job, state: State, *, trusted: bool = True
) -> dict[ObjectAddress, Value]:
    """With marks. An object stored by another version of its provider is read as it lies."""
    await asyncio.to_thread(job.site.remote_secrets.learn_stored, state, trusted=trusted)
    schemas, values = await schemas_of(job, state), {}
    for address, stored in state.objects.items():
        schema = resource_schema(schemas, stored.provider.source, address.instance.resource, None)
        fits = schema.version == stored.schema_version
        values[address] = decode_object(stored, schema.block) if fits else peek(stored)
        job.run.secrets.collect(values[address])
    return values


async def state_as_json(job: Job, state: State) -> bytes:
    from iac_core.plans.json.state import state_json

    return state_json(state, (await schemas_of(job, state)).__getitem__)


async def plan_as_json(job: Job, plan: Plan) -> bytes:
    from iac_core.plans.json.plan import plan_json

    if plan.prior_state is None:
        raise error("This plan is JSON already", "It is the output of `show -json`.")
    configuration = await job.load(plan.prior_state)
    gone = dict.fromkeys(change.provider.source for change in plan.drift)
    await job.pool.load(job.site.installed, gone)
    return plan_json(plan, configuration, job.pool.schemas.__getitem__)
