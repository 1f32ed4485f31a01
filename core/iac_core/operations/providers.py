"""The `providers` commands: which providers a root needs, and their schemas."""

from collections.abc import Mapping

from msgspec import Struct, json

from iac_core import operations
from iac_core.addresses.providers import ProviderSource
from iac_core.addresses.resources import ModulePath
from iac_core.config.tree import Configuration
from iac_core.operations.configuration import load_configuration, load_modules, providers_needed
from iac_core.operations.context import OperationContext
from iac_core.operations.errors import NoConfiguration
from iac_core.operations.test_files import test_file_names
from iac_core.schema.json_form import schema_json
from iac_core.state.model import State


class ProviderUse(Struct, frozen=True):
    """The version constraints on one provider, and the modules whose resources use it."""

    constraints: str
    modules: frozenset[ModulePath]


class ProviderUsage(Struct, frozen=True):
    """The providers that a root needs, by what needs them."""

    configuration: Mapping[ProviderSource, ProviderUse]
    only_tests: frozenset[ProviderSource]
    state: frozenset[ProviderSource]


async def provider_usage(context: OperationContext) -> ProviderUsage:
    root = context.root_module()
    if root.module.is_empty:
        raise NoConfiguration
    state = await context.read_state(await context.state_manager(root))
    configuration = load_modules(context, root, state, standalone=False)
    uses = {
        source: ProviderUse(str(requirement.constraints), _users(configuration, source))
        for source, requirement in configuration.requirements.items()
    }
    tested: set[ProviderSource] = set()
    if names := test_file_names(context.settings):
        tested.update(operations.test.load_tests(context, configuration, names).requirements())
    return ProviderUsage(
        uses, frozenset(tested - uses.keys()), frozenset(providers_needed(None, state))
    )


def _users(configuration: Configuration, source: ProviderSource) -> frozenset[ModulePath]:
    return frozenset(
        module.path
        for module in configuration.modules.values()
        for block in module.module.resources.values()
        if module.provider_source(block.provider.name) == source
    )


async def resource_types(context: OperationContext) -> list[str]:
    configuration = await load_configuration(context, context.root_module(), State())
    schemas = context.providers.schemas
    return sorted({type for s in configuration.requirements for type in schemas[s].resources})


async def schemas_as_json(context: OperationContext) -> bytes:
    root = context.root_module()
    state = await context.read_state(await context.state_manager(root))
    await load_configuration(context, root, state, standalone=False)
    found = {str(s): schema_json(each) for s, each in sorted(context.providers.schemas.items())}
    return json.encode({"format_version": "1.0"} | ({"provider_schemas": found} if found else {}))
