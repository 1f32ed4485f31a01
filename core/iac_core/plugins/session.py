"""Talks to one provider process: connects late, and asks for its schema only if it must."""

import asyncio
import hashlib
from contextlib import suppress
from typing import TYPE_CHECKING

import msgspec
from google.protobuf.message import Message

from iac_core import cache
from iac_core.plugins import methods
from iac_core.plugins import wire_pb2 as wire
from iac_core.plugins.failures import CallError, UnimplementedError
from iac_core.plugins.messages import complaints_of
from iac_core.plugins.methods import Method, Response
from iac_core.plugins.process import PluginProcess, StartError
from iac_core.plugins.schemas import provider_schema
from iac_core.providers.protocol import errors_in
from iac_core.schema.model import ProviderSchema

if TYPE_CHECKING:
    from iac_core.plugins.connection import Connection

_CACHE = "schemas-1"


class _Answers(msgspec.Struct, frozen=True, array_like=True):
    """What a binary says about itself, still encoded."""

    protocol: int
    schemas: bytes
    identities: bytes


class _Description(msgspec.Struct, frozen=True):
    schema: ProviderSchema
    must_be_asked: bool
    """Each process of this provider sets itself up only when it is asked for its schema."""


# Configurations of one provider share a schema, and so whatever is compiled for its types.
_described: dict[str, _Description] = {}


class Session:
    """Its methods raise `CallError`."""

    def __init__(self, process: PluginProcess, checksum: str | None) -> None:
        self._process = process
        self._key = hashlib.sha256(checksum.encode()).hexdigest() if checksum else None
        self._description: _Description | None = None
        self._connection: Connection | None = None
        self._is_set_up = False
        self._was_asked_to_stop = False
        self._setting_up = asyncio.Lock()

    @property
    def schema(self) -> ProviderSchema:
        assert self._description, "describe() comes first"
        return self._description.schema

    async def describe(self) -> ProviderSchema:
        async with self._setting_up:
            self._description = self._description or self._recall() or await self._ask()
        return self.schema

    async def call(self, method: Method[Response], request: Message) -> Response:
        if not self._is_set_up:
            async with self._setting_up:
                connection = await self._connect()
                if self._awaits_question():
                    await connection.call(methods.SCHEMA, wire.Empty())
                self._is_set_up = True
        return await self._connect_blocking().call(method, request)

    def call_blocking(self, method: Method[Response], request: Message) -> Response:
        connection = self._connect_blocking()
        if self._awaits_question():
            connection.call_blocking(methods.SCHEMA, wire.Empty())
        self._is_set_up = True
        return connection.call_blocking(method, request)

    async def stop(self) -> None:
        """A provider that has to be asked twice is ended."""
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

    def _awaits_question(self) -> bool:
        return not self._is_set_up and (not self._description or self._description.must_be_asked)

    async def _connect(self) -> "Connection":
        # gRPC loads while the process starts.
        import iac_core.plugins.connection  # noqa: F401

        with suppress(StartError):
            await asyncio.wrap_future(self._process.endpoint)
        return self._connect_blocking()

    def _connect_blocking(self) -> "Connection":
        if self._connection is None:
            from iac_core.plugins.connection import Connection

            try:
                self._connection = Connection(self._process, self._process.endpoint.result())
            except StartError as problem:
                raise CallError("Provider did not start", str(problem)) from None
        return self._connection

    def _recall(self) -> _Description | None:
        if self._key is None:
            return None
        if self._key not in _described and (data := cache.read(_CACHE, self._key)):
            _described[self._key] = _describe(msgspec.msgpack.decode(data, type=_Answers))
        return _described.get(self._key)

    async def _ask(self) -> _Description:
        connection = await self._connect()
        schemas = await connection.call(methods.SCHEMA, wire.Empty())
        try:
            identities = await connection.call(methods.IDENTITY_SCHEMAS, wire.Empty())
        except UnimplementedError:
            identities = wire.IdentitySchemasResponse()
        if errors := errors_in(complaints_of([*schemas.complaints, *identities.complaints])):
            reason = f"could not give its schema: {errors[0].summary}. {errors[0].detail}"
            raise CallError("Provider has no usable schema", reason)
        self._is_set_up = True
        answers = _Answers(
            connection.protocol, schemas.SerializeToString(), identities.SerializeToString()
        )
        if self._key is None:
            return _describe(answers)
        cache.write(_CACHE, self._key, msgspec.msgpack.encode(answers))
        return _described.setdefault(self._key, _describe(answers))


def _describe(answers: _Answers) -> _Description:
    schemas = wire.SchemaResponse.FromString(answers.schemas)
    identities = wire.IdentitySchemasResponse.FromString(answers.identities)
    schema = provider_schema(answers.protocol, schemas, identities)
    return _Description(schema, not schemas.capabilities.schema_optional)
