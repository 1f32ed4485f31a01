"""Finds providers' functions, and the configured provider that a call needs, if any.

A function in the schema is called on an unconfigured provider, as in Terraform, so it may be used
in that provider's own block. OpenTofu also has calls that name an alias, and functions that a
provider offers only once it is configured. Those wait for the provider.
"""

from collections.abc import Callable, Mapping
from functools import partial

from iac_core.addresses.providers import ProviderAddress, ProviderSource
from iac_core.config.blocks import ProviderReference
from iac_core.config.tree import Configuration, ModuleNode
from iac_core.diagnostics import did_you_mean, error
from iac_core.evaluation.schemas import Schemas
from iac_core.functions.definitions import Parameter
from iac_core.functions.wrapper import from_schema
from iac_core.hcl.eval.context import Function, FunctionError
from iac_core.hcl.nodes import Call
from iac_core.providers.protocol import Provider
from iac_core.schema import model
from iac_core.values.model import UNKNOWN


def configuration_for(
    call: Call, module: ModuleNode, configuration: Configuration, schemas: Schemas
) -> ProviderAddress | None:
    """Returns the provider block that must be configured before the call."""
    _, provider, *alias, name = call.name.split("::")
    if not module.declares_provider(provider):
        return None
    if not alias and name in schemas[module.provider_source(provider)].functions:
        return None
    binding = module.binding(ProviderReference(provider, call.name_range, "::".join(alias)))
    if binding.key is not None:
        detail = "A function cannot be called on one instance of a provider with for_each."
        raise error("Unsupported function provider", detail, call.name_range)
    return binding.address if binding.address in configuration.provider_blocks else None


class ProviderFunctions:
    def __init__(
        self,
        schemas: Schemas,
        unconfigured: Callable[[ProviderSource], Provider],
        configured: Mapping[ProviderAddress, Provider],
        needed: Mapping[tuple[ModuleNode, str], ProviderAddress],
    ) -> None:
        """`needed` has the provider of each call that waits for one, by its module and name."""
        self._schemas = schemas
        self._unconfigured = unconfigured
        self._configured = configured
        self._needed = needed
        self._found: dict[tuple[ProviderSource | ProviderAddress, str], Function] = {}

    def lookup(self, module: ModuleNode, call: Call) -> Function:
        _, provider, *_, name = call.name.split("::")
        if not module.declares_provider(provider):
            raise error(
                "Unknown function provider",
                f'To call its functions, name "{provider}" in this module\'s required_providers.',
                call.name_range,
            )
        source = module.provider_source(provider)
        address = self._needed.get((module, call.name))
        if address and address not in self._configured:
            # Validation and the console configure no provider.
            if name not in self._schemas[source].functions:
                return lambda _: UNKNOWN
            address = None
        key = address or source, name
        if key not in self._found:
            self._found[key] = self._function(source, address, name, call)
        return self._found[key]

    def _function(
        self, source: ProviderSource, address: ProviderAddress | None, name: str, call: Call
    ) -> Function:
        functions = self._schemas[source].functions
        provider: Callable[[], Provider] = partial(self._unconfigured, source)
        if address:
            provider = partial(self._configured.__getitem__, address)
        if address and name not in functions:
            try:
                functions = provider().configured_functions()
            except FunctionError as failure:
                raise error("Unknown function", failure.message, call.name_range) from None
        if name not in functions:
            detail = f'{source} has no function "{name}".{did_you_mean(name, functions)}'
            raise error("Unknown function", detail, call.name_range)
        schema = functions[name]
        return from_schema(
            [_parameter(parameter) for parameter in schema.parameters],
            _parameter(schema.variadic) if schema.variadic else None,
            schema.returns,
            lambda arguments: provider().call_function(name, arguments),
        )


def _parameter(parameter: model.FunctionParameter) -> Parameter:
    return Parameter(
        parameter.name,
        parameter.type,
        allow_null=parameter.allow_null,
        allow_unknown=parameter.allow_unknown,
    )
