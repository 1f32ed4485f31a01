"""Talks to one provider process: connects late, and asks for its schema only if it must."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import suppress
from typing import TYPE_CHECKING

from google.protobuf.message import Message

from iac_core.providers.plugin import methods, wire_pb2 as wire
from iac_core.providers.plugin.errors import CallError, UnimplementedError
from iac_core.providers.plugin.messages import diagnostics_of
from iac_core.providers.plugin.methods import Response, RpcMethod
from iac_core.providers.plugin.process import PluginProcess, StartError
from iac_core.providers.plugin.schema_cache import cache_key, cached_schema, keep_schema
from iac_core.providers.protocol import errors_in
from iac_core.schema.model import ProviderSchema

if TYPE_CHECKING:
    from iac_core.providers.plugin.channel import GrpcChannel

# A process that hangs must not hold up those of other roots for long.
_SECONDS_FOR_ANOTHERS_SCHEMA = 5
_being_asked: dict[tuple[asyncio.AbstractEventLoop, str], asyncio.Event] = {}


class PluginSession:
    """Talks to one provider process. Its methods raise `CallError`."""

    def __init__(self, process: PluginProcess, checksum: str | None, use_cache: bool) -> None:
        self._use_cache = use_cache
        self._process = process
        self._key = cache_key(checksum, process.environ) if checksum else None
        self._schema: ProviderSchema | None = None
        self._connection: GrpcChannel | None = None
        self._was_asked_to_stop = False
        self._describing = asyncio.Lock()
        self.was_asked_for_schema = False

    @property
    def schema(self) -> ProviderSchema:
        assert self._schema, "describe() comes first"
        return self._schema

    async def describe(self) -> ProviderSchema:
        async with self._describing:
            if self._key and self._use_cache and not self._schema:
                self._schema = cached_schema(self._key) or await self._ask_first(self._key)
            self._schema = self._schema or await self._ask()
        return self.schema

    async def call(self, method: RpcMethod[Response], request: Message) -> Response:
        return await (self._connection or await self._connect()).call(method, request)

    async def stream(
        self, method: RpcMethod[Response], request: Message
    ) -> AsyncGenerator[Response]:
        """Starts a streaming call. The caller closes the generator that this returns."""
        return (self._connection or await self._connect()).stream(method, request)

    def call_blocking(self, method: RpcMethod[Response], request: Message) -> Response:
        return self._connect_blocking().call_blocking(method, request)

    async def stop(self) -> None:
        """Asks the provider to stop, and kills it if it has been asked before."""
        was_asked, self._was_asked_to_stop = self._was_asked_to_stop, True
        if was_asked:
            await asyncio.to_thread(self._process.kill)
        elif self._connection:
            with suppress(CallError):
                await self._connection.call(methods.STOP, wire.Empty())
        elif not self._process.endpoint.done():
            # It is stuck starting, and so has no work to lose.
            self._process.kill()

    async def close(self) -> None:
        if self._connection:
            await self._connection.close()
        else:
            self._process.kill()

    async def _connect(self) -> "GrpcChannel":
        # gRPC is slow to load, so it is imported here, while the process starts.
        import iac_core.providers.plugin.channel  # noqa: F401

        with suppress(StartError):
            await asyncio.wrap_future(self._process.endpoint)
        return self._connect_blocking()

    def _connect_blocking(self) -> "GrpcChannel":
        if self._connection is None:
            # A cached schema needs no connection, and so no gRPC.
            from iac_core.providers.plugin.channel import GrpcChannel

            try:
                self._connection = GrpcChannel(self._process, self._process.endpoint.result())
            except StartError as problem:
                raise CallError("Provider did not start", str(problem)) from None
        return self._connection

    async def _ask_first(self, key: str) -> ProviderSchema | None:
        """Of the processes that start together, one is asked, and the rest try the cache after it.

        Giving its schema more than doubles the memory of a large provider.
        """
        place = asyncio.get_running_loop(), key
        if answered := _being_asked.get(place):
            with suppress(TimeoutError):
                await asyncio.wait_for(answered.wait(), _SECONDS_FOR_ANOTHERS_SCHEMA)
            return cached_schema(key)
        _being_asked[place] = asyncio.Event()
        try:
            return await self._ask()
        finally:
            _being_asked.pop(place).set()

    async def _ask(self) -> ProviderSchema:
        connection, self.was_asked_for_schema = await self._connect(), True
        schemas = await connection.call(methods.SCHEMA, wire.Empty())
        try:
            identities = await connection.call(methods.IDENTITY_SCHEMAS, wire.Empty())
        except UnimplementedError:
            identities = wire.IdentitySchemasResponse()
        if errors := errors_in(diagnostics_of([*schemas.diagnostics, *identities.diagnostics])):
            reason = f"could not give its schema: {errors[0].summary}. {errors[0].detail}"
            raise CallError("Provider has no usable schema", reason)
        return keep_schema(self._key, connection.protocol, schemas, identities)
