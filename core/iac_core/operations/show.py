"""`show`: plans, states and configurations decoded with their providers' schemas."""

from msgspec import json

from iac_core.addresses.resources import ObjectAddress
from iac_core.config.tree import ModuleNode
from iac_core.diagnostics import error, raising
from iac_core.evaluation.schemas import Schemas, resource_schema
from iac_core.operations.configuration import default_host, load_configuration, providers_needed
from iac_core.operations.context import OperationContext
from iac_core.operations.errors import NoConfiguration
from iac_core.plans.json.configuration import configuration_json, single_module_json
from iac_core.plans.json.plan import plan_json
from iac_core.plans.json.state import state_json
from iac_core.plans.model import Plan
from iac_core.state.model import State
from iac_core.state.objects import decode_object, peek
from iac_core.values.model import Value


async def _schemas_of(context: OperationContext, state: State) -> Schemas:
    await context.load_providers(providers_needed(None, state))
    return context.providers.schemas


async def object_values(
    context: OperationContext, state: State, *, trusted: bool
) -> dict[ObjectAddress, Value]:
    """An object that another version of its provider stored is read without a schema."""
    await context.learn_remote_secrets(state, trusted=trusted)
    schemas, values = await _schemas_of(context, state), {}
    for address, stored in state.objects.items():
        schema = resource_schema(schemas, stored.provider.source, address.instance.resource, None)
        fits = schema.version == stored.schema_version
        values[address] = decode_object(stored, schema.block) if fits else peek(stored)
        context.run.secrets.collect(values[address])
    return values


async def state_as_json(context: OperationContext, state: State) -> bytes:
    return state_json(state, (await _schemas_of(context, state)).__getitem__)


async def plan_as_json(context: OperationContext, plan: Plan) -> bytes:
    if plan.prior_state is None:
        raise error("This plan is JSON already", "It is the output of `show -json`.")
    root = context.root_module()
    configuration = await load_configuration(context, root, plan.prior_state)
    await context.load_providers(dict.fromkeys(change.provider.source for change in plan.drift))
    return plan_json(plan, configuration, context.providers.schemas.__getitem__)


async def configuration_as_json(context: OperationContext) -> bytes:
    root = context.root_module()
    if root.module.is_empty:
        raise NoConfiguration
    configuration = await load_configuration(context, root, State(), standalone=False)
    return json.encode(configuration_json(configuration, context.providers.schemas.__getitem__))


async def module_as_json(context: OperationContext, directory: str) -> bytes:
    with raising() as diagnostics:
        module = context.sources.loader(directory).root(diagnostics)
    if module.is_empty:
        raise NoConfiguration
    node = ModuleNode(module, default_host(context.sources, State()))
    return json.encode(single_module_json(node))
