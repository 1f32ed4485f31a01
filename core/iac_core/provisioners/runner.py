"""Runs the provisioners of one operation, and stops them together."""

import asyncio
from collections.abc import Callable, Mapping
from pathlib import Path

from iac_core.diagnostics import error
from iac_core.provisioners.protocol import ProvisionerRun, ProvisionerType
from iac_core.values.model import ObjectValue


class ProvisionerRunner:
    def __init__(self, folder: Path, environ: Mapping[str, str]) -> None:
        self._folder = folder
        self._environ = environ
        self._running: set[asyncio.Task[None]] = set()
        self._is_closed = False

    async def run(
        self,
        provisioner: ProvisionerType,
        config: ObjectValue,
        connection: ObjectValue | None,
        log: Callable[[str], None],
        name: str,
    ) -> None:
        """Raises `DiagnosticError` if the provisioner fails or is stopped."""
        if self._is_closed:
            raise error("Provisioner was stopped", "It had not started yet.")
        invocation = ProvisionerRun(config, connection, self._folder, self._environ, log, name)
        self._running.add(task := asyncio.create_task(provisioner.run(invocation)))
        try:
            await task
        except asyncio.CancelledError:
            if (caller := asyncio.current_task()) and caller.cancelling():
                raise
            raise error("Provisioner was stopped", "It may have done only part.") from None
        finally:
            self._running.discard(task)

    def close(self) -> None:
        """Ends the provisioners that are running, and refuses those that are yet to start."""
        self._is_closed = True
        for task in self._running:
            task.cancel()
