"""Opens the gRPC channel to one provider process.

Of the ways to call through grpcio, `grpc.aio` costs half the CPU of the others.
"""

import asyncio
import os
import threading
from collections.abc import AsyncGenerator
from contextlib import suppress
from urllib.parse import quote

from google.protobuf.message import DecodeError, Message

from iac_core.providers.plugin.errors import CallError, UnimplementedError
from iac_core.providers.plugin.methods import Response, RpcMethod
from iac_core.providers.plugin.process import SHUT_DOWN, Endpoint, PluginProcess

# gRPC reads these as it loads. Its fork handlers can hang a child that we spawn, and its log would
# be drawn over the screen. Its newer client I/O passes each answer through one more thread.
os.environ["GRPC_ENABLE_FORK_SUPPORT"] = "0"
os.environ.setdefault("GRPC_VERBOSITY", "NONE")
os.environ.setdefault("GRPC_EXPERIMENTS", "-event_engine_client")

import grpc

_OPTIONS = (
    ("grpc.max_send_message_length", -1),
    ("grpc.max_receive_message_length", -1),
    # A retried apply could create an object twice.
    ("grpc.enable_retries", 0),
    ("grpc.enable_http_proxy", 0),
    ("grpc.enable_channelz", 0),
    ("grpc.minimal_stack", 1),
    ("grpc.http2.bdp_probe", 0),
    ("grpc.http2.lookahead_bytes", 16 << 20),
    ("grpc.default_authority", "localhost"),
)
_SHUTDOWN_SECONDS = 2
_OUTPUT = "/plugin.GRPCStdio/StreamStdio"


class GrpcChannel:
    """Carries calls to one provider process, and raises `CallError` when one fails."""

    def __init__(self, process: PluginProcess, endpoint: Endpoint) -> None:
        self.protocol = endpoint.protocol
        self._process = process
        self._target = f"unix://{quote(os.fsencode(endpoint.socket))}"
        self._channel: grpc.aio.Channel | None = None
        self._blocking_channel: grpc.Channel | None = None
        self._opening = threading.Lock()
        self._output: asyncio.Task[None] | None = None
        self._stubs: dict[object, grpc.aio.UnaryUnaryMultiCallable[bytes, bytes]] = {}
        self._ending = ""

    async def call(self, method: RpcMethod[Response], request: Message) -> Response:
        self._refuse_if_ended()
        stub = self._stubs.get(method)
        if stub is None:
            stub = self._stubs[method] = self._open().unary_unary(method.path(self.protocol))
        try:
            return _parse(method, await stub(request.SerializeToString()))
        except grpc.RpcError as problem:
            raise await asyncio.to_thread(self._explain, method.name, problem) from None

    async def stream(
        self, method: RpcMethod[Response], request: Message
    ) -> AsyncGenerator[Response]:
        """Yields the answers to a streaming call. Closing the generator cancels the call."""
        self._refuse_if_ended()
        stub: grpc.aio.UnaryStreamMultiCallable[bytes, bytes]
        stub = self._open().unary_stream(method.path(self.protocol))
        call = stub(request.SerializeToString())
        try:
            async for data in call:
                yield _parse(method, data)
        except grpc.RpcError as problem:
            raise await asyncio.to_thread(self._explain, method.name, problem) from None
        finally:
            call.cancel()

    def call_blocking(self, method: RpcMethod[Response], request: Message) -> Response:
        self._refuse_if_ended()
        stub: grpc.UnaryUnaryMultiCallable[bytes, bytes]
        stub = self._open_blocking().unary_unary(method.path(self.protocol))
        try:
            return _parse(method, stub(request.SerializeToString()))
        except grpc.RpcError as problem:
            raise self._explain(method.name, problem) from None

    async def close(self) -> None:
        self._ending = SHUT_DOWN
        patience = _SHUTDOWN_SECONDS if await self._ask_to_shut_down() else 0
        await self._open().close()
        if self._blocking_channel:
            self._blocking_channel.close()
        await asyncio.to_thread(self._process.kill, patience)

    async def _ask_to_shut_down(self) -> bool:
        stub: grpc.aio.UnaryUnaryMultiCallable[bytes, bytes]
        stub = self._open().unary_unary("/plugin.GRPCController/Shutdown")
        try:
            await stub(b"", timeout=_SHUTDOWN_SECONDS)
        except grpc.RpcError as problem:
            # One that obeys may hang up without answering.
            return problem.code() is grpc.StatusCode.UNAVAILABLE
        return True

    def _open(self) -> grpc.aio.Channel:
        """Opens the channel only when a coroutine asks, since it belongs to the running loop."""
        if self._channel is None:
            self._channel = grpc.aio.insecure_channel(self._target, _OPTIONS)
            self._output = asyncio.create_task(_drain_output(self._channel))
        return self._channel

    def _open_blocking(self) -> grpc.Channel:
        """A blocking call may hold up the loop, so a thread reads the provider's output as well."""
        with self._opening:
            if self._blocking_channel is None:
                channel = self._blocking_channel = grpc.insecure_channel(self._target, _OPTIONS)
                threading.Thread(target=_drain_blocking, args=(channel,), daemon=True).start()
            return self._blocking_channel

    def _refuse_if_ended(self) -> None:
        if self._ending:
            raise CallError("Provider is not running", self._ending)

    def _explain(self, name: str, problem: grpc.RpcError) -> CallError:
        code = problem.code()
        if code is grpc.StatusCode.UNIMPLEMENTED:
            return UnimplementedError("Provider is too old", f"does not implement {name}.")
        if code is not grpc.StatusCode.UNKNOWN and (ending := self._process.last_words()):
            self._ending = ending
            summary = "Provider was stopped" if ending == SHUT_DOWN else "Provider crashed"
            return CallError(summary, ending, lost=True)
        reason = f"failed in {name} ({code.name}): {problem.details()}"
        return CallError("Provider call failed", reason, lost=True)


async def _drain_output(channel: grpc.aio.Channel) -> None:
    """A provider blocks if what it prints goes unread."""
    stream: grpc.aio.UnaryStreamMultiCallable[bytes, bytes]
    with suppress(grpc.RpcError, grpc.aio.UsageError):
        stream = channel.unary_stream(_OUTPUT)
        async for _ in stream(b""):
            pass


def _drain_blocking(channel: grpc.Channel) -> None:
    stream: grpc.UnaryStreamMultiCallable[bytes, bytes]
    # The channel raises ValueError if it was closed before this thread got its turn.
    with suppress(grpc.RpcError, ValueError):
        stream = channel.unary_stream(_OUTPUT)
        for _ in stream(b""):
            pass


def _parse(method: RpcMethod[Response], data: bytes) -> Response:
    try:
        return method.response.FromString(data)
    except DecodeError:
        reason = f"gave a malformed answer to {method.name}. This is a bug in the provider."
        raise CallError("Invalid answer from provider", reason, lost=True) from None
