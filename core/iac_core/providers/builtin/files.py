"""Implements the built-in `files` provider. Paths are relative to the root module's directory."""

import asyncio
from contextlib import suppress
from pathlib import Path

from iac_core.providers.builtin.files_resources import Directory, File, FileData
from iac_core.providers.builtin.in_process import InProcessProvider, provider_error, refusal
from iac_core.providers.protocol import ProviderDiagnostics, RemoteObject, Reply
from iac_core.schema.model import Attribute, BlockSchema
from iac_core.values.model import ObjectValue, Value
from iac_core.values.numbers import Real, compare, to_float
from iac_core.values.types import NUMBER

_LONGEST_DELAY = 3600
_ARGUMENTS = BlockSchema(
    {"delay": Attribute(NUMBER, optional=True, description="Seconds that each change takes.")}
)


class FilesProvider(InProcessProvider):
    def __init__(self, folder: Path) -> None:
        resources = {"files_file": File(folder), "files_folder": Directory(folder)}
        super().__init__(_ARGUMENTS, resources, {"files_file": FileData(folder)}, {})
        self._delay = 0.0
        self._stopped = asyncio.Event()

    async def validate_configuration(self, config: Value) -> ProviderDiagnostics:
        delay = _delay(config)
        if compare(delay, 0) >= 0 and compare(delay, _LONGEST_DELAY) <= 0:
            return ()
        detail = f"It must be from 0 to {_LONGEST_DELAY} seconds."
        return [provider_error("Invalid delay", detail, ("delay",))]

    async def configure(self, config: Value, allow_deferral: bool) -> ProviderDiagnostics:
        diagnostics = await self.validate_configuration(config)
        self._delay = 0 if diagnostics else to_float(_delay(config))
        return diagnostics

    async def apply(
        self, type: str, prior: Value, planned: RemoteObject, config: Value, meta: Value | None
    ) -> Reply:
        if self._delay:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._stopped.wait(), self._delay)
                stopped = refusal("Change was stopped", "Nothing on disk was touched.")
                return Reply(RemoteObject(prior), stopped.diagnostics)
        return await super().apply(type, prior, planned, config, meta)

    async def stop(self) -> None:
        stopped, self._stopped = self._stopped, asyncio.Event()
        stopped.set()


def _delay(config: Value) -> int | Real:
    delay = config.items["delay"] if isinstance(config, ObjectValue) else 0
    return delay if isinstance(delay, int | Real) else 0
