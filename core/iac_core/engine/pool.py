"""The providers' processes: one for each configuration, kept for as long as that stays the same."""

from __future__ import annotations

import asyncio
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from msgspec import Struct

from iac_core.addresses.providers import ProviderAddress, ProviderSource
from iac_core.diagnostics import DiagnosticError, Diagnostics, collecting
from iac_core.engine.remembering import Recollection, Remembering
from iac_core.engine.settings import Settings
from iac_core.install.installed import Installed, InstalledProviders
from iac_core.masking.secrets import Secrets
from iac_core.plugins.process import PluginProcess
from iac_core.providers.protocol import Complaints, Provider, errors_in
from iac_core.schema.model import ProviderSchema
from iac_core.values.model import Value, same

if TYPE_CHECKING:
    from iac_core.config.tree import Requirement
    from iac_core.providers.remote_state import OutputReader


class _Instance(Struct, eq=False):
    source: ProviderSource
    provider: Provider
    process: PluginProcess | None
    address: ProviderAddress | None = None
    config: Value | None = None
    """None until it has been configured, and if that failed."""
    stopped: bool = False

    @property
    def is_spent(self) -> bool:
        return self.stopped or (self.process is not None and not self.process.is_running)


class ProviderPool:
    def __init__(
        self,
        settings: Settings,
        read_remote_state: OutputReader,
        secrets: Secrets,
        *,
        remember: bool,
    ) -> None:
        self.schemas: dict[ProviderSource, ProviderSchema] = {}
        self._settings = settings
        self._secrets = secrets
        self._read_remote_state = read_remote_state
        self._remember = remember
        self._recollection = Recollection()
        self._installed: dict[ProviderSource, Installed] = {}
        self._early: dict[ProviderSource, tuple[Installed, PluginProcess]] = {}
        self._instances: list[_Instance] = []

    def start_early(self, installed: InstalledProviders) -> None:
        """Lets the locked providers start up while the configuration is being read."""
        for source in installed.lock.providers:
            if source not in self._installed and source not in self._early:
                # If it is wanted after all, `load` says what is wrong with it.
                with suppress(DiagnosticError):
                    found = installed.find(source, None)
                    self._early[source] = found, self._spawn(found)

    async def load(
        self, installed: InstalledProviders, wanted: Mapping[ProviderSource, Requirement | None]
    ) -> None:
        """Has an instance and the schema of each provider ready."""
        diagnostics = Diagnostics()
        for source, requirement in wanted.items():
            with collecting(diagnostics):
                if not source.is_built_in:
                    await self._use(source, installed.find(source, requirement))
        diagnostics.raise_errors()
        await self._close([instance for instance in self._instances if instance.is_spent])
        running = {instance.source for instance in self._instances}
        await asyncio.gather(*(self._start(source) for source in wanted if source not in running))
        self._discard_early()

    async def _use(self, source: ProviderSource, found: Installed) -> None:
        if self._installed.get(source) != found:
            await self._close([i for i in self._instances if i.source == source])
        self._installed[source] = found

    def versions(self, sources: Iterable[ProviderSource]) -> dict[str, str]:
        return {str(s): self._installed[s].version for s in sources if s in self._installed}

    def remember(self) -> None:
        """Keeps the providers' answers from now on, if it did not already."""
        if not self._remember:
            self._remember = True
            for instance in self._instances:
                instance.provider = Remembering(instance.provider, self._recollection)

    def recall(self, *, reuse: bool) -> Recollection:
        """Says whether what follows may be answered from memory."""
        self._recollection = Recollection(reuse)
        for instance in self._instances:
            if isinstance(instance.provider, Remembering):
                instance.provider.begin(self._recollection)
        return self._recollection

    def any_instance(self, source: ProviderSource) -> Provider:
        return next(i.provider for i in self._instances if i.source == source)

    async def configured(
        self, address: ProviderAddress, config: Value
    ) -> tuple[Provider, Complaints]:
        old = [instance for instance in self._instances if instance.address == address]
        if old and old[0].config is not None and same(old[0].config, config):
            return old[0].provider, ()
        spare = (i for i in self._instances if i.source == address.source and i.address is None)
        instance = next(spare, None) or await self._start(address.source, address)
        instance.address = address
        await self._close(old)
        complaints = list(await instance.provider.validate_configuration(config))
        if not errors_in(complaints):
            complaints += await instance.provider.configure(config)
        if not errors_in(complaints):
            instance.config = config
        return instance.provider, complaints

    async def stop(self) -> None:
        """A provider that has been stopped stays stopped, so none of these is used again."""
        for instance in self._instances:
            instance.config, instance.stopped = None, True
        await asyncio.gather(*(instance.provider.stop() for instance in self._instances))

    async def close(self) -> None:
        self._discard_early()
        await self._close(self._instances)

    async def _close(self, instances: Sequence[_Instance]) -> None:
        self._instances = [kept for kept in self._instances if kept not in instances]
        await asyncio.gather(*(instance.provider.close() for instance in instances))

    def _discard_early(self) -> None:
        while self._early:
            self._early.popitem()[1][1].kill()

    def _spawn(self, installed: Installed) -> PluginProcess:
        settings, log = self._settings, self._settings.provider_log
        masked = (lambda line: log(self._secrets.mask(line))) if log else None
        return PluginProcess.start(installed.executable, settings.folder, settings.environ, masked)

    async def _start(
        self, source: ProviderSource, address: ProviderAddress | None = None
    ) -> _Instance:
        instance = self._new_instance(source)
        instance.address = address
        self._instances.append(instance)
        try:
            self.schemas[source] = await instance.provider.schema()
        except DiagnosticError:
            await self._close([instance])
            raise
        return instance

    def _new_instance(self, source: ProviderSource) -> _Instance:
        if source.is_built_in:
            from iac_core.providers.builtin import built_in

            provider = built_in(source, self._settings.folder, self._read_remote_state)
            process = None
        else:
            installed = self._installed[source]
            is_started = source in self._early and self._early[source][0] == installed
            process = self._early.pop(source)[1] if is_started else self._spawn(installed)

            from iac_core.plugins.client import PluginProvider

            provider = PluginProvider(source, process, installed.checksum)
        if self._remember:
            provider = Remembering(provider, self._recollection)
        return _Instance(source, provider, process)
