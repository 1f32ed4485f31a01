"""Evaluates provider blocks, and configures their providers."""

from functools import partial
from typing import Protocol

from msgspec.structs import replace

from iac_core.addresses.providers import TERRAFORM_PROVIDER, ProviderAddress, ProviderSource
from iac_core.addresses.resources import InstanceAddress, ObjectAddress
from iac_core.diagnostics import Diagnostics, Range, error
from iac_core.evaluation.expansion import SINGLE, Instances, for_each_instances, not_known
from iac_core.evaluation.graph import Graph, OrphanNode, ProviderNode, ResourceNode
from iac_core.evaluation.provider_functions import ProviderFunctions
from iac_core.evaluation.run_context import RunContext
from iac_core.evaluation.schemas import Schemas, resource_schema
from iac_core.evaluation.scope import InstanceScope, Scope, instance_scope
from iac_core.evaluation.unknowns import Deferrer, UnknownArgument
from iac_core.hcl.body import Body
from iac_core.hcl.eval.context import NO_NAMES, Context
from iac_core.hcl.eval.evaluate import evaluate
from iac_core.hcl.merge import EMPTY_BODY
from iac_core.providers.connection import Connection
from iac_core.providers.protocol import Provider, ProviderDiagnostics
from iac_core.schema import model
from iac_core.schema.decode import decode
from iac_core.schema.places import range_of
from iac_core.schema.references import expressions
from iac_core.values.model import UNKNOWN, Value, is_wholly_known
from iac_core.values.paths import Path
from iac_core.values.rebuild import without_marks


class ProviderHost(Protocol):
    """Supplies a walk with providers and their schemas, and owns their processes."""

    @property
    def schemas(self) -> Schemas: ...

    def any_instance(self, source: ProviderSource) -> Provider:
        """Returns a provider for what needs no configuration: validation and functions."""

    async def configured(
        self, address: ProviderAddress, config: Value, allow_deferral: bool
    ) -> tuple[Provider, ProviderDiagnostics]:
        """Returns a provider with that configuration, validated first."""


class ProviderMocks(Protocol):
    """Supplies the providers that a test puts in place of the real ones."""

    def replaces(self, address: ProviderAddress) -> bool:
        """Tells whether a provider is mocked, so that the real one is not even configured."""

    def provider_for(self, subject: InstanceAddress, address: ProviderAddress) -> Provider | None:
        """Returns the mock for an instance, or None if the real provider serves it."""


def decoded(body: Body, schema: model.BlockSchema, context: Context, run: RunContext) -> Value:
    """Decodes a body to its value, with marks, and raises all its errors at once."""
    diagnostics = Diagnostics()
    latent = context.scope.walk.graph.latent if isinstance(context, InstanceScope) else {}
    value = decode(body, schema, context, diagnostics, latent)
    run.secrets.collect(value)
    diagnostics.raise_errors()
    run.report(diagnostics)
    return value


def place_in(
    body: Body | None, schema: model.BlockSchema, header: Range | None, path: Path
) -> Range | None:
    return range_of(body, schema, path) if body and path else header


class Providers:
    def __init__(
        self, host: ProviderHost, run: RunContext, mocks: ProviderMocks | None, deferrer: Deferrer
    ) -> None:
        self._deferrer = deferrer
        self.host = host
        self._mocks = mocks
        self._run = run
        self._configured: dict[ProviderAddress, Provider] = {}
        self.configurations: dict[ProviderAddress, Value] = {}
        """These carry their marks."""
        self.unsettled: set[ProviderAddress] = set()
        """These providers were configured with unknown values."""

    async def configure(self, node: ProviderNode, scope: Scope, *, check_only: bool) -> None:
        if self._mocks and self._mocks.replaces(node.address):
            # Its functions are the real provider's, which no mock configures.
            self._configured[node.address] = self.host.any_instance(node.address.source)
            return
        block, source = node.block, node.address.source
        schema = self.host.schemas[source].provider
        place = partial(place_in, block.body if block else None, schema, node.range)
        for key, each in _instances(node, scope, check_only=check_only).items():
            body = block.body if block else EMPTY_BODY
            marked = decoded(body, schema, instance_scope(scope, key, each), self._run)
            address, config = replace(node.address, key=key), without_marks(marked)
            self.configurations[address] = marked
            if not is_wholly_known(config):
                written = [expression for _, expression, _ in expressions(body, schema)]
                context, for_each = (
                    instance_scope(scope, key, each),
                    block.for_each if block else None,
                )
                unknown = UnknownArgument("configuration", written, context, for_each)
                if self._deferrer.defer(node, unknown):
                    return
                self.unsettled.add(address)
            if check_only:
                diagnostics = await self.host.any_instance(source).validate_configuration(config)
            else:
                # Given an unknown that no round settles, a provider would defer in every one.
                may_defer = self._deferrer.allowed and address not in self.unsettled
                self._configured[address], diagnostics = await self.host.configured(
                    address, config, may_defer
                )
            self._run.report_from_provider(address, place, diagnostics)

    def functions(self, graph: Graph) -> ProviderFunctions:
        host, needed = self.host, graph.function_providers
        return ProviderFunctions(host.schemas, host.any_instance, self._configured, needed)

    def connect(
        self, node: ResourceNode | OrphanNode, subject: ObjectAddress, address: ProviderAddress
    ) -> Connection:
        provider = self._configured.get(address)
        if self._mocks:
            provider = self._mocks.provider_for(subject.instance, address) or provider
        if provider is None:
            raise error(
                "Provider instance not present",
                f"{subject} needs {address}, which the configuration does not have. An instance "
                "of a provider must outlive its objects: keep it until they have been destroyed.",
                node.range,
            )
        schemas, name = self.host.schemas[address.source], node.address.resource
        if isinstance(node, ResourceNode):
            schema, body = node.schema, node.block.body
        else:
            schema, body = resource_schema(self.host.schemas, address.source, name, None), None
        return Connection(
            subject,
            name.type,
            provider,
            address,
            schema,
            schemas.identities.get(name.type),
            schemas.plans_destroy,
            str(subject)
            if address.source == TERRAFORM_PROVIDER
            else self._meta(node, address.source),
            partial(
                self._run.report_from_provider,
                subject,
                partial(place_in, body, schema.block, node.range),
            ),
        )

    def _meta(self, node: ResourceNode | OrphanNode, source: ProviderSource) -> Value | None:
        body = node.module.meta(source) if node.module.path == node.address.path else None
        if body is None:
            return None
        schema = self.host.schemas[source].provider_meta
        if schema is None:
            detail = f"The provider {source} takes no provider_meta block."
            raise error("Unsupported provider_meta", detail, body.range)
        return decoded(body, schema, NO_NAMES, self._run)


def _instances(node: ProviderNode, scope: Scope, *, check_only: bool) -> Instances:
    block = node.block
    if block is None or block.for_each is None:
        return SINGLE
    if block.instances is not None:
        return dict(block.instances.items())
    instances = for_each_instances(evaluate(block.for_each, scope), block.for_each.range)
    if instances is None and not check_only:
        raise not_known(UnknownArgument("for_each", [block.for_each], scope))
    return {None: UNKNOWN} if instances is None else instances
