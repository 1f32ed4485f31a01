"""Holds what the built-in providers share, so each type says only what is particular to it."""

from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Callable, Mapping, Sequence
from typing import ClassVar

from iac_core.addresses.resources import Mode
from iac_core.diagnostics import Severity
from iac_core.hcl.eval.context import FunctionError
from iac_core.providers.protocol import (
    Listed,
    ProviderDiagnostic,
    ProviderDiagnostics,
    RemoteObject,
    Reply,
    StoredData,
)
from iac_core.schema.model import BlockSchema, FunctionSchema, ProviderSchema, ResourceSchema
from iac_core.schema.objects import empty_value
from iac_core.values import json_codec
from iac_core.values.errors import CodecError
from iac_core.values.model import Null, ObjectValue, Value
from iac_core.values.paths import Path


def provider_error(summary: str, detail: str = "", path: Path = ()) -> ProviderDiagnostic:
    return ProviderDiagnostic(Severity.ERROR, summary, detail, path)


def refusal(summary: str, detail: str = "", path: Path = ()) -> Reply:
    return Reply(diagnostics=[provider_error(summary, detail, path)])


def answer(value: Value) -> Reply:
    return Reply(RemoteObject(value))


class BuiltInType:
    """Represents a type of resource or data source."""

    block: ClassVar[BlockSchema]

    def validate(self, config: ObjectValue) -> ProviderDiagnostics:
        return ()

    async def read(self, known: ObjectValue) -> Reply:
        """Refreshes an object, or reads a data source from its configuration."""
        return answer(known)

    def build(self, **attributes: Value) -> ObjectValue:
        """Returns an object in which whatever is not given is null."""
        return ObjectValue(empty_value(self.block).items | attributes)

    def load(self, stored: StoredData) -> Reply:
        try:
            return answer(json_codec.decode(stored.json or b"", self.block.type))
        except CodecError as problem:
            return refusal("Invalid object in the state", f"It cannot be read: {problem}.")


class ManagedType(BuiltInType, ABC):
    """Implements a managed resource type. None stands for an object that does not exist."""

    @abstractmethod
    def plan(self, prior: ObjectValue | None, proposed: ObjectValue) -> Reply: ...

    @abstractmethod
    async def apply(self, prior: ObjectValue | None, planned: ObjectValue | None) -> Reply: ...

    @abstractmethod
    def find(self, id: str) -> Reply: ...

    def adopt(self, source_type: str, stored: StoredData) -> Reply:
        return refusal("Unsupported move between types", f"This cannot be made from {source_type}.")


class InProcessProvider:
    def __init__(
        self,
        arguments: BlockSchema,
        resources: Mapping[str, ManagedType],
        data_sources: Mapping[str, BuiltInType],
        functions: Mapping[str, FunctionSchema],
    ) -> None:
        self._resources = resources
        self._data_sources = data_sources
        self._schema = ProviderSchema(
            arguments,
            {name: ResourceSchema(kind.block) for name, kind in resources.items()},
            {name: ResourceSchema(kind.block) for name, kind in data_sources.items()},
            functions=functions,
            moves_state=True,
        )

    async def schema(self) -> ProviderSchema:
        return self._schema

    async def validate_configuration(self, config: Value) -> ProviderDiagnostics:
        return ()

    async def configure(self, config: Value, allow_deferral: bool) -> ProviderDiagnostics:
        return ()

    async def validate(self, mode: Mode, type: str, config: Value) -> ProviderDiagnostics:
        kind = self._resources[type] if mode is Mode.MANAGED else self._data_sources[type]
        if not isinstance(config, ObjectValue):
            return ()
        read_only = [
            provider_error("Read-only attribute", f'Only the provider sets "{name}".', (name,))
            for name, attribute in kind.block.attributes.items()
            if attribute.computed
            and not (attribute.optional or isinstance(config.items[name], Null))
        ]
        return read_only or kind.validate(config)

    async def upgrade(self, type: str, stored: StoredData) -> Reply:
        return self._resources[type].load(stored)

    async def move(self, type: str, source: str, source_type: str, stored: StoredData) -> Reply:
        return self._resources[type].adopt(source_type, stored)

    async def refresh(self, type: str, current: RemoteObject, meta: Value | None) -> Reply:
        if isinstance(current.value, ObjectValue):
            return await self._resources[type].read(current.value)
        return Reply(current)

    async def plan(
        self, type: str, prior: RemoteObject, proposed: Value, config: Value, meta: Value | None
    ) -> Reply:
        if isinstance(proposed, ObjectValue):
            return self._resources[type].plan(_existing(prior.value), proposed)
        return answer(proposed)

    async def apply(
        self, type: str, prior: Value, planned: RemoteObject, config: Value, meta: Value | None
    ) -> Reply:
        return await self._resources[type].apply(_existing(prior), _existing(planned.value))

    async def import_object(self, type: str, id: str, identity: Value | None) -> Reply:
        return self._resources[type].find(id)

    async def read_data(self, type: str, config: Value, meta: Value | None) -> Reply:
        assert isinstance(config, ObjectValue)
        return await self._data_sources[type].read(config)

    async def list_objects(
        self, type: str, config: Value, include_objects: bool, limit: int
    ) -> AsyncGenerator[Listed]:
        yield Listed(diagnostics=[provider_error("Unsupported list", f"{type} cannot be listed.")])

    async def open_ephemeral(self, type: str, config: Value) -> Reply:
        return refusal("Unknown ephemeral resource type", f"This provider has no {type}.")

    async def renew_ephemeral(self, type: str, private: bytes) -> Reply:
        return Reply()

    async def close_ephemeral(self, type: str, private: bytes) -> ProviderDiagnostics:
        return ()

    async def plan_action(self, type: str, config: Value) -> ProviderDiagnostics:
        return [provider_error("Unknown action type", f"This provider has no {type}.")]

    async def invoke_action(
        self, type: str, config: Value, progress: Callable[[str], None]
    ) -> Reply:
        return Reply(diagnostics=await self.plan_action(type, config))

    def configured_functions(self) -> Mapping[str, FunctionSchema]:
        return {}

    def call_function(self, name: str, arguments: Sequence[Value]) -> Value:
        raise FunctionError("this provider has no functions")

    async def stop(self) -> None:
        """Does nothing, since a built-in provider's calls end promptly by themselves."""

    async def close(self) -> None:
        """Does nothing, since a built-in provider holds nothing open."""


def _existing(value: Value) -> ObjectValue | None:
    return value if isinstance(value, ObjectValue) else None
