"""Opens ephemeral resources for one run, renews them while it lasts, and closes them at its end."""

import asyncio
from collections.abc import Callable, Iterable
from contextlib import suppress
from time import time

from iac_core.addresses.resources import Mode
from iac_core.diagnostics import Diagnostic, DiagnosticError
from iac_core.lifecycle.objects import validate, with_marks
from iac_core.providers.connection import Connection
from iac_core.providers.protocol import Reply
from iac_core.values.marks import mark, marked_paths
from iac_core.values.model import EPHEMERAL, Value
from iac_core.values.rebuild import without_marks


class EphemeralResources:
    def __init__(self, report: Callable[[Iterable[Diagnostic]], None]) -> None:
        self._report = report
        self._held: list[tuple[asyncio.Event, asyncio.Task[None]]] = []

    async def open(self, connection: Connection, config: Value) -> Value:
        await validate(connection, Mode.EPHEMERAL, config)
        reply = await connection.provider.open_ephemeral(connection.type, without_marks(config))
        connection.report(reply.diagnostics)
        over = asyncio.Event()
        self._held.append((over, asyncio.create_task(self._hold(connection, reply, over))))
        value = with_marks(connection.schema.block, reply.object.value, marked_paths(config))
        return mark(value, EPHEMERAL)

    async def close(self) -> None:
        """Closes the last opened first, since it may have been opened through an earlier one."""
        while self._held:
            over, renewing = self._held.pop()
            over.set()
            await renewing

    async def _hold(self, connection: Connection, reply: Reply, over: asyncio.Event) -> None:
        provider, private, due = connection.provider, reply.object.private, reply.renew_at
        while not over.is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(over.wait(), None if due is None else due - time())
            if not over.is_set():
                reply = await provider.renew_ephemeral(connection.type, private)
                private, due = reply.object.private or private, reply.renew_at
                self._report_reply(connection, reply)
        self._report_reply(
            connection, Reply(diagnostics=await provider.close_ephemeral(connection.type, private))
        )

    def _report_reply(self, connection: Connection, reply: Reply) -> None:
        try:
            connection.report(reply.diagnostics)
        except DiagnosticError as failure:
            self._report(failure.diagnostics)
