"""Defines the one interface to providers, built in or not. Values cross it without marks."""

from collections.abc import AsyncGenerator, Callable, Mapping, Sequence
from typing import Protocol

from msgspec import Struct

from iac_core.addresses.resources import Mode
from iac_core.diagnostics import Code, Severity
from iac_core.schema.model import FunctionSchema, ProviderSchema, ResourceSchema
from iac_core.values.model import NULL, Value
from iac_core.values.paths import Path


class ProviderDiagnostic(Struct, frozen=True):
    """Holds a provider's error or warning. The engine adds its range, and masks it."""

    severity: Severity
    summary: str
    detail: str = ""
    path: Path = ()
    code: Code = Code.GENERAL


ProviderDiagnostics = Sequence[ProviderDiagnostic]


def errors_in(diagnostics: ProviderDiagnostics) -> ProviderDiagnostics:
    return diagnostics and [each for each in diagnostics if each.severity is Severity.ERROR]


def types_of(schema: ProviderSchema, mode: Mode) -> Mapping[str, ResourceSchema]:
    if mode is Mode.MANAGED:
        return schema.resources
    if mode is Mode.ACTION:
        return schema.actions
    return schema.data_sources if mode is Mode.DATA else schema.ephemeral_resources


class RemoteObject(Struct, frozen=True):
    """Holds an object, with the data that its provider wants back whenever it sees it."""

    value: Value
    private: bytes = b""
    identity: Value | None = None


class Reply(Struct, frozen=True):
    """Holds a provider's answer. A call that failed without a result has a null object."""

    object: RemoteObject = RemoteObject(NULL)
    diagnostics: ProviderDiagnostics = ()
    requires_replace: Sequence[Path] = ()
    legacy: bool = False
    """The provider is built on the legacy SDK, whose inconsistencies are tolerated."""
    renew_at: float | None = None
    """An ephemeral resource needs renewing at this time, in seconds since the epoch."""
    lost: bool = False
    """The provider died or the call was cut off, so nobody knows what it did."""


class Listed(Struct, frozen=True):
    """Holds one answer to a list call: an object, if it has an identity, and any diagnostics."""

    object: RemoteObject = RemoteObject(NULL)
    display_name: str = ""
    diagnostics: ProviderDiagnostics = ()


class StoredData(Struct, frozen=True):
    """Represents an object as the state holds it, for a provider to upgrade or move."""

    version: int
    json: bytes | None
    flat: dict[str, str] | None = None
    private: bytes = b""
    identity: bytes | None = None
    identity_version: int = 0


class Provider(Protocol):
    """Answers the provider protocol's calls. A crash is returned as a diagnostic."""

    async def schema(self) -> ProviderSchema:
        """Raises `DiagnosticError`, unlike the rest. It is awaited before any other call."""

    async def validate_configuration(self, config: Value) -> ProviderDiagnostics: ...

    async def configure(self, config: Value, allow_deferral: bool) -> ProviderDiagnostics:
        """With `allow_deferral`, any later read or plan may fail with a `Code.DEFERRED` code."""

    async def validate(self, mode: Mode, type: str, config: Value) -> ProviderDiagnostics: ...

    async def upgrade(self, type: str, stored: StoredData) -> Reply:
        """Returns the object, and its identity, in the current schema."""

    async def move(self, type: str, source: str, source_type: str, stored: StoredData) -> Reply:
        """Turns an object of another type, from the provider `source`, into one of `type`."""

    async def refresh(self, type: str, current: RemoteObject, meta: Value | None) -> Reply: ...

    async def plan(
        self, type: str, prior: RemoteObject, proposed: Value, config: Value, meta: Value | None
    ) -> Reply: ...

    async def apply(
        self, type: str, prior: Value, planned: RemoteObject, config: Value, meta: Value | None
    ) -> Reply: ...

    async def import_object(self, type: str, id: str, identity: Value | None) -> Reply:
        """Returns the one object found by `identity` if there is one, else by `id`."""

    async def read_data(self, type: str, config: Value, meta: Value | None) -> Reply: ...

    def list_objects(
        self, type: str, config: Value, include_objects: bool, limit: int
    ) -> AsyncGenerator[Listed]:
        """Validates `config`, and yields what exists. Closing the generator ends the call."""

    async def open_ephemeral(self, type: str, config: Value) -> Reply: ...

    async def renew_ephemeral(self, type: str, private: bytes) -> Reply: ...

    async def close_ephemeral(self, type: str, private: bytes) -> ProviderDiagnostics: ...

    async def plan_action(self, type: str, config: Value) -> ProviderDiagnostics: ...

    async def invoke_action(
        self, type: str, config: Value, progress: Callable[[str], None]
    ) -> Reply:
        """Runs an action to its end, and passes on each message that it sends meanwhile."""

    def configured_functions(self) -> Mapping[str, FunctionSchema]:
        """Lists the functions that it has once configured. Blocks, and raises `FunctionError`."""

    def call_function(self, name: str, arguments: Sequence[Value]) -> Value:
        """Calls a provider function, and blocks as expressions do. Raises `FunctionError`."""

    async def stop(self) -> None:
        """Asks the provider to end the calls in flight soon."""

    async def close(self) -> None: ...
