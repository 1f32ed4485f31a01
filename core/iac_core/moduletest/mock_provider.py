"""Implements the providers for mocks and overrides, which touch no real object."""

from collections.abc import AsyncGenerator, Callable, Mapping, Sequence
from typing import ClassVar

from msgspec import Struct
from msgspec.structs import replace

from iac_core.addresses.providers import ProviderAddress, ProviderSource
from iac_core.addresses.resources import InstanceAddress, Mode, Target
from iac_core.diagnostics import Severity
from iac_core.evaluation.providers import ProviderHost
from iac_core.moduletest.blocks import Given, Mock, override_for
from iac_core.moduletest.mock_filling import MockFilling
from iac_core.moduletest.mock_values import MockValues, generated_in
from iac_core.providers.builtin.in_process import answer, refusal
from iac_core.providers.protocol import (
    Listed,
    Provider,
    ProviderDiagnostic,
    ProviderDiagnostics,
    RemoteObject,
    Reply,
    StoredData,
    types_of,
)
from iac_core.schema.marks import null_write_only
from iac_core.schema.model import BlockSchema, FunctionSchema, ProviderSchema
from iac_core.values import json_codec
from iac_core.values.model import Null, Unknown, Value
from iac_core.values.paths import at_path

_GIVE_A_VALUE = "Give its attribute a value in a mock_resource, mock_data or override block."


class MockProviders(Struct, frozen=True):
    """Chooses the mock or override, if any, for each block in one run."""

    host: ProviderHost
    mocks: Mapping[ProviderAddress, Mock]
    overrides: Mapping[Target, Given]
    as_terraform: bool = False

    def replaces(self, address: ProviderAddress) -> bool:
        return replace(address, key=None) in self.mocks

    def provider_for(self, subject: InstanceAddress, address: ProviderAddress) -> Provider | None:
        mock, given = (
            self.mocks.get(replace(address, key=None)),
            override_for(self.overrides, subject),
        )
        if mock and not given:
            type = subject.resource.mode, subject.resource.type
            given = override_for(mock.overrides, subject) or mock.defaults.get(type)
        if not mock and not given:
            return None
        values = given.values if given else {}
        if not self.as_terraform:
            return _MockProvider(self.host, address.source, values)
        is_early = given is not None and given.during == "plan"
        return _TerraformMock(self.host, address.source, values, str(subject), is_early)


class _MockProvider(Struct, frozen=True):
    """Mocks one block. The real provider still validates it, which needs no credentials."""

    host: ProviderHost
    source: ProviderSource
    given: Mapping[str, Value]

    _remedy: ClassVar[str] = (
        f"{_GIVE_A_VALUE} If these tests were written for Terraform, where it is unknown in a "
        "plan, add an empty `test {}` block to one of the files."
    )

    def _block(self, mode: Mode, type: str) -> BlockSchema:
        return types_of(self.host.schemas[self.source], mode)[type].block

    def _mock_object(self, mode: Mode, type: str, config: Value) -> Reply:
        return self._composed(MockValues(), self._block(mode, type), config, type)

    def _composed(self, composer: MockValues, block: BlockSchema, base: Value, name: str) -> Reply:
        value = null_write_only(block, composer.compose(block, base, self.given, name))
        return Reply(diagnostics=composer.diagnostics) if composer.diagnostics else answer(value)

    async def schema(self) -> ProviderSchema:
        return self.host.schemas[self.source]

    async def validate_configuration(self, config: Value) -> ProviderDiagnostics:
        return ()

    async def configure(self, config: Value, allow_deferral: bool) -> ProviderDiagnostics:
        return ()

    async def validate(self, mode: Mode, type: str, config: Value) -> ProviderDiagnostics:
        found = await self.host.any_instance(self.source).validate(mode, type, config)
        return [self._with_remedy(each, config) for each in found]

    def _with_remedy(self, diagnostic: ProviderDiagnostic, config: Value) -> ProviderDiagnostic:
        """A provider that refuses a generated string cannot say where that came from."""
        refused = at_path(config, diagnostic.path) if diagnostic.path else None
        if diagnostic.severity is not Severity.ERROR or refused is None:
            return diagnostic
        if not (text := generated_in(refused)):
            return diagnostic
        said = f'A mock generated "{text}". {self._remedy}'
        return replace(diagnostic, detail=f"{diagnostic.detail}\n{said}".lstrip())

    async def upgrade(self, type: str, stored: StoredData) -> Reply:
        """Decodes the object as it is, since a test's state is never older than the provider."""
        return answer(json_codec.decode(stored.json or b"", self._block(Mode.MANAGED, type).type))

    async def move(self, type: str, source: str, source_type: str, stored: StoredData) -> Reply:
        return refusal("Unsupported move", "A mocked or overridden resource cannot change type.")

    async def refresh(self, type: str, current: RemoteObject, meta: Value | None) -> Reply:
        return Reply(current)

    async def plan(
        self, type: str, prior: RemoteObject, proposed: Value, config: Value, meta: Value | None
    ) -> Reply:
        if isinstance(config, Null):
            return answer(proposed)
        return self._mock_object(Mode.MANAGED, type, config)

    async def apply(
        self, type: str, prior: Value, planned: RemoteObject, config: Value, meta: Value | None
    ) -> Reply:
        return Reply(planned)

    async def import_object(self, type: str, id: str, identity: Value | None) -> Reply:
        return refusal("Unsupported import", "A mocked or overridden resource cannot be imported.")

    async def read_data(self, type: str, config: Value, meta: Value | None) -> Reply:
        return self._mock_object(Mode.DATA, type, config)

    async def list_objects(
        self, type: str, config: Value, include_objects: bool, limit: int
    ) -> AsyncGenerator[Listed]:
        yield Listed(diagnostics=refusal("Unsupported list", "A mock lists nothing.").diagnostics)

    async def open_ephemeral(self, type: str, config: Value) -> Reply:
        return self._mock_object(Mode.EPHEMERAL, type, config)

    async def renew_ephemeral(self, type: str, private: bytes) -> Reply:
        return Reply()

    async def close_ephemeral(self, type: str, private: bytes) -> ProviderDiagnostics:
        return ()

    async def plan_action(self, type: str, config: Value) -> ProviderDiagnostics:
        return ()

    async def invoke_action(
        self, type: str, config: Value, progress: Callable[[str], None]
    ) -> Reply:
        return Reply()

    def configured_functions(self) -> Mapping[str, FunctionSchema]:
        return {}

    def call_function(self, name: str, arguments: Sequence[Value]) -> Value:
        return self.host.any_instance(self.source).call_function(name, arguments)

    async def stop(self) -> None:
        """Does nothing, since no call is ever in flight."""

    async def close(self) -> None:
        """Does nothing, since the host closes the real provider."""


class _TerraformMock(_MockProvider, frozen=True):
    """Mocks an instance as Terraform does: the create gives values, and an update keeps them."""

    subject: str
    during_plan: bool

    _remedy: ClassVar[str] = _GIVE_A_VALUE

    def _mock_object(self, mode: Mode, type: str, config: Value) -> Reply:
        filling = MockFilling(Null, known=self.during_plan or mode is not Mode.MANAGED)
        return self._composed(filling, self._block(mode, type), config, self.subject)

    async def plan(
        self, type: str, prior: RemoteObject, proposed: Value, config: Value, meta: Value | None
    ) -> Reply:
        if isinstance(prior.value, Null):
            return self._mock_object(Mode.MANAGED, type, proposed)
        return answer(null_write_only(self._block(Mode.MANAGED, type), proposed))

    async def apply(
        self, type: str, prior: Value, planned: RemoteObject, config: Value, meta: Value | None
    ) -> Reply:
        block = self._block(Mode.MANAGED, type)
        return self._composed(MockFilling(Unknown), block, planned.value, self.subject)
