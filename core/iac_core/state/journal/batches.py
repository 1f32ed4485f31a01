"""Lets concurrent steps share one sync of the journal."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from iac_core.diagnostics import DiagnosticError
from iac_core.state.journal.file import Entry, JournalWriter


class Batches:
    def __init__(self, writer: JournalWriter, failed: Callable[[OSError], None]) -> None:
        self._writer = writer
        self._failed = failed
        self._loop = asyncio.get_running_loop()
        # The journal has its own thread, so that a sync never queues behind other blocking work.
        self._thread = ThreadPoolExecutor(1, "journal")
        self._entries: list[Entry] = []
        self._waiting: list[asyncio.Future[None]] = []
        self._flushing: asyncio.Task[None] | None = None

    def add(self, entry: Entry) -> None:
        """Queues an entry for the next sync."""
        self._entries.append(entry)

    def synced(self) -> asyncio.Future[None]:
        """Returns a future that ends once all entries are on disk, or `failed` was called."""
        future = self._loop.create_future()
        self._waiting.append(future)
        if self._flushing is None:
            self._flushing = self._loop.create_task(self._flush())
        return future

    async def _flush(self) -> None:
        while self._waiting:
            waiting, self._waiting = self._waiting, []
            try:
                await self._write()
            except OSError as problem:
                self._failed(problem)
            except DiagnosticError as problem:
                self._failed(OSError(str(problem)))
            for future in waiting:
                if not future.done():
                    future.set_result(None)
        self._flushing = None

    async def _write(self) -> None:
        if count := len(self._entries):
            await self._loop.run_in_executor(self._thread, self._store, self._entries[:count])
            del self._entries[:count]

    def _store(self, entries: list[Entry]) -> None:
        """Runs off the event loop, since encrypting the entries may take an external program."""
        self._writer.write(entries)
        self._writer.sync()

    async def close(self) -> None:
        if self._flushing:
            await self._flushing
        self._thread.shutdown()
        self._writer.close()
