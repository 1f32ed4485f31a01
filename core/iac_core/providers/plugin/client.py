"""Puts a provider binary behind the `Provider` interface."""

from collections.abc import AsyncGenerator, Awaitable, Callable, Coroutine, Mapping, Sequence
from contextlib import aclosing
from functools import wraps
from typing import Concatenate, ParamSpec, TypeAlias

from msgspec.structs import replace

from iac_core import LANGUAGE_VERSION
from iac_core.addresses.providers import ProviderSource
from iac_core.addresses.resources import Mode
from iac_core.diagnostics import Severity, error
from iac_core.hcl.eval.context import FunctionError
from iac_core.providers.plugin import methods, wire_pb2 as wire
from iac_core.providers.plugin.errors import CallError
from iac_core.providers.plugin.identities import pack_identity, unpack_identity, upgrade_identity
from iac_core.providers.plugin.messages import (
    diagnostics_of,
    pack,
    path_of,
    raise_if_deferred,
    seconds_of,
    unpack,
)
from iac_core.providers.plugin.process import PluginProcess
from iac_core.providers.plugin.schemas import function_schemas
from iac_core.providers.plugin.session import PluginSession
from iac_core.providers.protocol import (
    Listed,
    ProviderDiagnostic,
    ProviderDiagnostics,
    RemoteObject,
    Reply,
    StoredData,
    errors_in,
    types_of,
)
from iac_core.schema.model import FunctionSchema, ProviderSchema
from iac_core.values.model import NULL, Value, null
from iac_core.values.types import Type

P = ParamSpec("P")
_Answer: TypeAlias = (
    wire.MoveResponse
    | wire.RefreshResponse
    | wire.PlanResponse
    | wire.ApplyResponse
    | wire.Imported
)

_VALIDATE = {
    Mode.MANAGED: methods.VALIDATE_RESOURCE,
    Mode.DATA: methods.VALIDATE_DATA,
    Mode.EPHEMERAL: methods.VALIDATE_EPHEMERAL,
    Mode.ACTION: methods.VALIDATE_ACTION,
}


def _replying(
    method: Callable[Concatenate["PluginProvider", P], Awaitable[Reply]],
) -> Callable[Concatenate["PluginProvider", P], Coroutine[None, None, Reply]]:
    @wraps(method)
    async def guarded(self: "PluginProvider", /, *args: P.args, **kwargs: P.kwargs) -> Reply:
        try:
            return await method(self, *args, **kwargs)
        except CallError as problem:
            return Reply(diagnostics=[self.diagnostic_for(problem)], lost=problem.lost)

    return guarded


def _failure_as_diagnostic(
    method: Callable[Concatenate["PluginProvider", P], Awaitable[ProviderDiagnostics]],
) -> Callable[Concatenate["PluginProvider", P], Coroutine[None, None, ProviderDiagnostics]]:
    @wraps(method)
    async def guarded(
        self: "PluginProvider", /, *args: P.args, **kwargs: P.kwargs
    ) -> ProviderDiagnostics:
        try:
            return await method(self, *args, **kwargs)
        except CallError as problem:
            return [self.diagnostic_for(problem)]

    return guarded


class PluginProvider:
    def __init__(
        self,
        source: ProviderSource,
        process: PluginProcess,
        checksum: str | None,
        *,
        use_cache: bool = True,
    ) -> None:
        """Without a `checksum` of the binary, its schema is never cached."""
        self._source = source
        self._capabilities = wire.ClientCapabilities(write_only=True)
        self._session = PluginSession(process, checksum, use_cache)
        self._configured_functions: Mapping[str, FunctionSchema] = {}

    @property
    def has_cached_schema(self) -> bool:
        return not self._session.was_asked_for_schema

    def diagnostic_for(self, problem: CallError) -> ProviderDiagnostic:
        detail = f"The provider {self._source} {problem.reason}"
        return ProviderDiagnostic(Severity.ERROR, problem.summary, detail, code=problem.code)

    async def schema(self) -> ProviderSchema:
        try:
            return await self._session.describe()
        except CallError as problem:
            raise error(problem.summary, self.diagnostic_for(problem).detail) from None

    @_failure_as_diagnostic
    async def validate_configuration(self, config: Value) -> ProviderDiagnostics:
        packed = pack(config, self._session.schema.provider.type)
        request = wire.ValidateProviderRequest(config=packed)
        response = await self._session.call(methods.VALIDATE_PROVIDER, request)
        return diagnostics_of(response.diagnostics)

    @_failure_as_diagnostic
    async def configure(self, config: Value, allow_deferral: bool) -> ProviderDiagnostics:
        self._capabilities.deferral_allowed = allow_deferral
        request = wire.ConfigureRequest(
            version=LANGUAGE_VERSION,
            config=pack(config, self._session.schema.provider.type),
            capabilities=self._capabilities,
        )
        return diagnostics_of((await self._session.call(methods.CONFIGURE, request)).diagnostics)

    @_failure_as_diagnostic
    async def validate(self, mode: Mode, type: str, config: Value) -> ProviderDiagnostics:
        packed = pack(config, types_of(self._session.schema, mode)[type].block.type)
        request = wire.ConfigRequest(type=type, config=packed, capabilities=self._capabilities)
        return diagnostics_of((await self._session.call(_VALIDATE[mode], request)).diagnostics)

    @_replying
    async def upgrade(self, type: str, stored: StoredData) -> Reply:
        state = wire.Stored(json=stored.json, flat=stored.flat)
        request = wire.UpgradeRequest(type=type, version=stored.version, stored=state)
        response = await self._session.call(methods.UPGRADE, request)
        value = unpack(response.state, self._type(type))
        identity, more = await upgrade_identity(self._session, type, stored)
        diagnostics = diagnostics_of([*response.diagnostics, *more])
        return Reply(RemoteObject(value, stored.private, identity), diagnostics)

    @_replying
    async def move(self, type: str, source: str, source_type: str, stored: StoredData) -> Reply:
        if not self._session.schema.moves_state:
            reason = f"cannot turn a {source_type} into a {type}: it does not support such moves."
            raise CallError("Unsupported move between types", reason)
        request = wire.MoveRequest(
            source_provider=source,
            source_type=source_type,
            version=stored.version,
            stored=wire.Stored(json=stored.json, flat=stored.flat),
            type=type,
            private=stored.private,
            identity=wire.Stored(json=stored.identity) if stored.identity else None,
            identity_version=stored.identity_version,
        )
        response = await self._session.call(methods.MOVE, request)
        return Reply(self._object(type, response), diagnostics_of(response.diagnostics))

    @_replying
    async def refresh(self, type: str, current: RemoteObject, meta: Value | None) -> Reply:
        request = wire.RefreshRequest(
            type=type,
            state=pack(current.value, self._type(type)),
            private=current.private,
            meta=self._pack_meta(meta),
            capabilities=self._capabilities,
            identity=pack_identity(self._session, type, current.identity),
        )
        response = await self._session.call(methods.REFRESH, request)
        raise_if_deferred(response)
        return Reply(self._object(type, response), diagnostics_of(response.diagnostics))

    @_replying
    async def plan(
        self, type: str, prior: RemoteObject, proposed: Value, config: Value, meta: Value | None
    ) -> Reply:
        shape = self._type(type)
        request = wire.PlanRequest(
            type=type,
            prior=pack(prior.value, shape),
            proposed=pack(proposed, shape),
            config=pack(config, shape),
            private=prior.private,
            meta=self._pack_meta(meta),
            capabilities=self._capabilities,
            identity=pack_identity(self._session, type, prior.identity),
        )
        response = await self._session.call(methods.PLAN, request)
        raise_if_deferred(response)
        return Reply(
            self._object(type, response),
            diagnostics_of(response.diagnostics),
            [path_of(path) for path in response.requires_replace],
            response.legacy,
        )

    @_replying
    async def apply(
        self, type: str, prior: Value, planned: RemoteObject, config: Value, meta: Value | None
    ) -> Reply:
        shape = self._type(type)
        request = wire.ApplyRequest(
            type=type,
            prior=pack(prior, shape),
            planned=pack(planned.value, shape),
            config=pack(config, shape),
            private=planned.private,
            meta=self._pack_meta(meta),
            identity=pack_identity(self._session, type, planned.identity),
        )
        response = await self._session.call(methods.APPLY, request)
        diagnostics = diagnostics_of(response.diagnostics)
        made = RemoteObject(NULL)
        try:
            # A faulty identity must not cost the state its record of an object that now exists.
            made = RemoteObject(unpack(response.state, shape), response.private)
            made = replace(made, identity=self._identity(type, response))
        except CallError as problem:
            diagnostics = [*diagnostics, self.diagnostic_for(problem)]
            return Reply(made, diagnostics, lost=made.value is NULL)
        return Reply(made, diagnostics, legacy=response.legacy)

    @_replying
    async def import_object(self, type: str, id: str, identity: Value | None) -> Reply:
        packed = pack_identity(self._session, type, identity)
        request = wire.ImportRequest(
            type=type, id="" if packed else id, capabilities=self._capabilities, identity=packed
        )
        response = await self._session.call(methods.IMPORT, request)
        raise_if_deferred(response)
        diagnostics = diagnostics_of(response.diagnostics)
        if errors_in(diagnostics):
            return Reply(diagnostics=diagnostics)
        found = [imported for imported in response.objects if imported.type == type]
        if len(found) != 1:
            reason = f"found {len(found)} objects of type {type}, where an import needs just one."
            raise CallError("Cannot import", reason)
        if others := sorted({imported.type for imported in response.objects} - {type}):
            detail = f"Import these with blocks of their own: {', '.join(others)}."
            left = ProviderDiagnostic(Severity.WARNING, "Related objects were not imported", detail)
            diagnostics = [*diagnostics, left]
        return Reply(self._object(type, found[0]), diagnostics)

    @_replying
    async def read_data(self, type: str, config: Value, meta: Value | None) -> Reply:
        shape = self._session.schema.data_sources[type].block.type
        request = wire.ReadDataRequest(
            type=type,
            config=pack(config, shape),
            meta=self._pack_meta(meta),
            capabilities=self._capabilities,
        )
        response = await self._session.call(methods.READ_DATA, request)
        raise_if_deferred(response)
        found = RemoteObject(unpack(response.state, shape))
        return Reply(found, diagnostics_of(response.diagnostics))

    async def list_objects(
        self, type: str, config: Value, include_objects: bool, limit: int
    ) -> AsyncGenerator[Listed]:
        try:
            packed = pack(config, self._session.schema.lists[type].block.type)
            check = wire.ValidateListRequest(type=type, config=packed)
            checked = await self._session.call(methods.VALIDATE_LIST, check)
            if diagnostics := diagnostics_of(checked.diagnostics):
                yield Listed(diagnostics=diagnostics)
            if errors_in(diagnostics):
                return
            request = wire.ListRequest(
                type=type, config=packed, include_object=include_objects, limit=limit
            )
            async with aclosing(await self._session.stream(methods.LIST, request)) as events:
                async for event in events:
                    yield self._listed(type, event)
        except CallError as problem:
            yield Listed(diagnostics=[self.diagnostic_for(problem)])

    def _listed(self, type: str, event: wire.ListEvent) -> Listed:
        found = RemoteObject(
            unpack(event.state, self._type(type)), b"", self._identity(type, event)
        )
        if found.identity is None and not event.diagnostics:
            reason = f"has a bug: it listed a {type} without its identity."
            raise CallError("Invalid answer from provider", reason)
        return Listed(found, event.display_name, diagnostics_of(event.diagnostics))

    @_replying
    async def open_ephemeral(self, type: str, config: Value) -> Reply:
        shape = self._session.schema.ephemeral_resources[type].block.type
        packed = pack(config, shape)
        request = wire.ConfigRequest(type=type, config=packed, capabilities=self._capabilities)
        response = await self._session.call(methods.OPEN, request)
        raise_if_deferred(response)
        return Reply(
            RemoteObject(unpack(response.state, shape), response.private),
            diagnostics_of(response.diagnostics),
            renew_at=seconds_of(response.renew_at),
        )

    @_replying
    async def renew_ephemeral(self, type: str, private: bytes) -> Reply:
        request = wire.LeaseRequest(type=type, private=private)
        response = await self._session.call(methods.RENEW, request)
        return Reply(
            RemoteObject(NULL, response.private),
            diagnostics_of(response.diagnostics),
            renew_at=seconds_of(response.renew_at),
        )

    @_failure_as_diagnostic
    async def close_ephemeral(self, type: str, private: bytes) -> ProviderDiagnostics:
        request = wire.LeaseRequest(type=type, private=private)
        return diagnostics_of((await self._session.call(methods.CLOSE, request)).diagnostics)

    @_failure_as_diagnostic
    async def plan_action(self, type: str, config: Value) -> ProviderDiagnostics:
        response = await self._session.call(methods.PLAN_ACTION, self._action_request(type, config))
        raise_if_deferred(response)
        return diagnostics_of(response.diagnostics)

    @_replying
    async def invoke_action(
        self, type: str, config: Value, progress: Callable[[str], None]
    ) -> Reply:
        request = self._action_request(type, config)
        async with aclosing(await self._session.stream(methods.INVOKE_ACTION, request)) as events:
            async for event in events:
                if event.HasField("completed"):
                    return Reply(diagnostics=diagnostics_of(event.completed.diagnostics))
                progress(event.progress.message)
        reason = "has a bug: it never said how the action ended."
        raise CallError("Invalid answer from provider", reason, lost=True)

    def _action_request(self, type: str, config: Value) -> wire.ConfigRequest:
        packed = pack(config, self._session.schema.actions[type].block.type)
        return wire.ConfigRequest(type=type, config=packed, capabilities=self._capabilities)

    def configured_functions(self) -> Mapping[str, FunctionSchema]:
        try:
            response = self._session.call_blocking(methods.FUNCTIONS, wire.Empty())
        except CallError as problem:
            raise FunctionError(self.diagnostic_for(problem).detail) from None
        for refusal in errors_in(diagnostics_of(response.diagnostics)):
            raise FunctionError(f"{refusal.summary}. {refusal.detail}".strip())
        self._configured_functions = function_schemas(response)
        return self._configured_functions

    def call_function(self, name: str, arguments: Sequence[Value]) -> Value:
        function = self._session.schema.functions.get(name) or self._configured_functions[name]
        types = [parameter.type for parameter in function.parameters]
        if function.variadic:
            types += [function.variadic.type] * (len(arguments) - len(types))
        try:
            request = wire.CallRequest(name=name, arguments=list(map(pack, arguments, types)))
            response = self._session.call_blocking(methods.CALL_FUNCTION, request)
            if not response.HasField("error"):
                return unpack(response.result, function.returns)
        except CallError as problem:
            raise FunctionError(self.diagnostic_for(problem).detail) from None
        refusal = response.error
        at_fault = refusal.HasField("argument") and 0 <= refusal.argument < len(arguments)
        raise FunctionError(refusal.text, refusal.argument if at_fault else None)

    async def stop(self) -> None:
        await self._session.stop()

    async def close(self) -> None:
        await self._session.close()

    def _type(self, type: str) -> Type:
        return self._session.schema.resources[type].block.type

    def _object(self, type: str, answer: _Answer) -> RemoteObject:
        value = unpack(answer.state, self._type(type))
        return RemoteObject(value, answer.private, self._identity(type, answer))

    def _identity(self, type: str, answer: _Answer | wire.ListEvent) -> Value | None:
        has_identity = answer.HasField("identity")
        return unpack_identity(self._session, type, answer.identity.data) if has_identity else None

    def _pack_meta(self, meta: Value | None) -> wire.Packed | None:
        block = self._session.schema.provider_meta
        return pack(null(block.type) if meta is None else meta, block.type) if block else None
