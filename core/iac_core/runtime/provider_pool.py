"""Starts, configures and ends the providers' processes.

A provider's configuration is more than its block: it reads files, the environment and tokens that
expire. So each plan and each apply configures a new process, at the provider's place in the walk.
Only a plan that reuses a refresh, and says so, keeps the process of an earlier operation.
"""

from __future__ import annotations

import asyncio
from collections.abc import (
    AsyncIterator,
    Callable,
    Container,
    Coroutine,
    Iterable,
    Iterator,
    Mapping,
    Sequence,
)
from contextlib import asynccontextmanager, contextmanager, suppress
from time import monotonic, time
from typing import TYPE_CHECKING

from msgspec import Struct

from iac_core.addresses.providers import ProviderAddress, ProviderSource
from iac_core.backends.workspaces import data_dir
from iac_core.diagnostics import Diagnostic, DiagnosticError, Diagnostics, collecting, error
from iac_core.install.providers.installed import Installed, InstalledProviders
from iac_core.masking.secrets import Secrets
from iac_core.providers.plugin.process import PluginProcess
from iac_core.providers.protocol import Provider, ProviderDiagnostics, errors_in
from iac_core.runtime.refresh_cache import CacheUse, CachingProvider
from iac_core.runtime.settings import Settings
from iac_core.schema.model import ProviderSchema
from iac_core.values.model import Value, same

if TYPE_CHECKING:
    from iac_core.config.tree import Requirement
    from iac_core.providers.builtin.remote_state import OutputReader

# A provider may read files as it starts, so a spare process does not outwait a person.
_SECONDS_A_SPARE_WAITS = 2


class _Instance(Struct, eq=False):
    source: ProviderSource
    provider: Provider
    process: PluginProcess | None
    address: ProviderAddress | None = None
    config: Value | None = None
    """`config` is None unless the provider has been configured and may be kept."""
    configured_at: float = 0
    is_inherited: bool = False
    """An inherited instance was started for an earlier operation."""
    has_cached_schema: bool = False
    allows_deferral: bool = False
    stopped: bool = False

    @property
    def is_spent(self) -> bool:
        return self.stopped or (self.process is not None and not self.process.is_running)


class PoolUse(Struct, frozen=True):
    """Holds what one operation tells the pool about itself."""

    settings: Settings
    read_remote_state: OutputReader
    report: Callable[[Iterable[Diagnostic]], None]
    apply_follows: bool
    may_repeat: bool
    """The operation starts over if a provider's schema turns out to have changed."""


class ProviderPool:
    """Keeps the providers of one root. It is used only inside `serving`, and by `close`."""

    _use: PoolUse

    def __init__(self, secrets: Secrets, *, cache_reads: bool) -> None:
        self.schemas: dict[ProviderSource, ProviderSchema] = {}
        self._secrets = secrets
        self._caches_reads = cache_reads
        self._catalogue: InstalledProviders | None = None
        self._has_loaded = self._keeps_spares = False
        self._cache_use = CacheUse()
        self._installed: dict[ProviderSource, Installed] = {}
        self._spares: dict[ProviderSource, tuple[Installed, PluginProcess]] = {}
        self._instances: list[_Instance] = []
        self._closing: set[asyncio.Task[None]] = set()
        self._idle_since = 0.0
        self._has_outdated_schema = False
        self._asked: set[ProviderSource] = set()
        """These providers' schemas need no checking again until the next refresh."""

    @contextmanager
    def serving(self, use: PoolUse) -> Iterator[None]:
        """Lends the pool to one operation."""
        if monotonic() - self._idle_since > _SECONDS_A_SPARE_WAITS:
            self._discard_spares()
        self._use, self._cache_use = use, CacheUse()
        self._catalogue, self._has_loaded, self._keeps_spares = None, False, use.apply_follows
        try:
            yield
        finally:
            if not use.apply_follows:
                self._discard_spares()
            self._idle_since = monotonic()
            for instance in self._instances:
                # Only what a plan has configured is of use to a later plan.
                if not (use.may_repeat or instance.is_inherited):
                    instance.config = None
                instance.is_inherited = True

    @asynccontextmanager
    async def sibling(self) -> AsyncIterator[ProviderPool]:
        """Gives the same operation another pool, whose providers it can configure differently."""
        pool = ProviderPool(self._secrets, cache_reads=False)
        try:
            with pool.serving(self._use):
                yield pool
        finally:
            await pool.close()

    def _read_catalogue(self) -> InstalledProviders:
        """Reads the lock file and the overrides, once for each operation."""
        if self._catalogue is None:
            settings = self._use.settings
            folder, environ = settings.folder, settings.environ
            self._catalogue = InstalledProviders(
                folder, data_dir(folder, environ), environ, settings.original_folder or folder
            )
            self._use.report(self._catalogue.warnings)
        return self._catalogue

    def start_early(self) -> None:
        """Lets the locked providers start up while the configuration is being read."""
        installed = self._read_catalogue()
        running = {instance.source for instance in self._instances}
        for source in installed.lock.providers:
            if source not in running and source not in self._spares:
                # If it is wanted after all, `load` says what is wrong with it.
                with suppress(DiagnosticError):
                    found = installed.find(source, None)
                    self._spares[source] = found, self._spawn(found)

    def _renew(self) -> None:
        """Keeps no process that has been configured. Their successors start at once."""
        self._asked.clear()
        for instance in self._instances:
            instance.config = None
            if instance.process and (instance.address or instance.is_inherited):
                self._start_spare(instance.source)

    async def load(self, wanted: Mapping[ProviderSource, Requirement | None]) -> None:
        """Makes an instance and the schema of each provider ready."""
        installed, diagnostics = self._read_catalogue(), Diagnostics()
        for source, requirement in wanted.items():
            with collecting(diagnostics):
                if not source.is_built_in:
                    self._select(source, installed.find(source, requirement))
        diagnostics.raise_errors()
        self._retire([instance for instance in self._instances if instance.is_spent])
        running = {instance.source for instance in self._instances}
        await asyncio.gather(*(self._describe(s) for s in wanted if s not in running))
        self._discard_spares(keep=wanted)
        self._has_loaded = True

    def _select(self, source: ProviderSource, found: Installed) -> None:
        if self._installed.get(source) != found:
            self._retire([i for i in self._instances if i.source == source])
            if source in self._spares and self._spares[source][0] != found:
                self._spares.pop(source)[1].kill()
        self._installed[source] = found

    async def correct_schemas(self) -> bool:
        """After an error, asks each provider whose schema was old. Returns whether any differs."""
        if not self._has_loaded:
            return False
        doubtful = {i.source for i in self._instances if i.process and i.source not in self._asked}
        doubtful -= {
            i.source for i in self._instances if not (i.is_inherited or i.has_cached_schema)
        }
        differs, self._has_outdated_schema = self._has_outdated_schema, False
        for source in doubtful:
            self._asked.add(source)
            with suppress(DiagnosticError):
                instance = await self._start(source, use_cache=False)
                self._retire([instance])
                differs |= await instance.provider.schema() is not self.schemas[source]
        if differs:
            self._retire(self._instances)
        return differs

    def versions(self, sources: Iterable[ProviderSource]) -> dict[str, str]:
        return {str(s): self._installed[s].version for s in sources if s in self._installed}

    def cache_reads(self) -> None:
        """Keeps the providers' answers from now on, if it did not already."""
        if not self._caches_reads:
            self._caches_reads = True
            for instance in self._instances:
                instance.provider = CachingProvider(instance.provider, self._cache_use)

    def begin_walk(self, *, reuse: bool) -> CacheUse:
        """Says whether what follows may be answered from memory."""
        self._cache_use = CacheUse(reuse)
        if not reuse:
            self._renew()
        for instance in self._instances:
            if isinstance(instance.provider, CachingProvider):
                instance.provider.begin(self._cache_use)
        return self._cache_use

    def any_instance(self, source: ProviderSource) -> Provider:
        return next(i.provider for i in self._instances if i.source == source)

    def configured_instances(self) -> dict[ProviderAddress, Provider]:
        """Returns the providers that the latest walk has configured."""
        return {
            i.address: i.provider for i in self._instances if i.address and i.config is not None
        }

    async def configured(
        self, address: ProviderAddress, config: Value, allow_deferral: bool
    ) -> tuple[Provider, ProviderDiagnostics]:
        source = address.source
        old = [instance for instance in self._instances if instance.address == address]
        if old and old[0].allows_deferral == allow_deferral and self._keeps(old[0], config):
            return old[0].provider, ()
        # An operation that configures a provider twice is a test, and will do so again.
        self._keeps_spares |= any(not instance.is_inherited for instance in old)
        unused = [i for i in self._instances if i.source == source and i.address is None]
        instance = next((i for i in unused if not i.is_inherited), None)
        instance = instance or await self._start(source, address)
        instance.address, instance.allows_deferral = address, allow_deferral
        self._retire(old + [i for i in unused if i.is_inherited])
        await self._check_schema(instance)
        if self._keeps_spares and instance.process:
            self._start_spare(source)
        instance.configured_at = time()
        diagnostics = list(await instance.provider.validate_configuration(config))
        if not errors_in(diagnostics):
            diagnostics += await instance.provider.configure(config, allow_deferral)
        if not errors_in(diagnostics) and not instance.stopped:
            instance.config = config
        return instance.provider, diagnostics

    def _keeps(self, instance: _Instance, config: Value) -> bool:
        if instance.config is None or not same(instance.config, config):
            return False
        if instance.process is None:
            return True
        if not instance.is_inherited:
            # The walks of one plan share a process. Those of a test are plans and applies.
            return self._use.may_repeat or self._cache_use.reuse
        if self._cache_use.reuse:
            # Its login is as old as that, even if no answer of its is reused.
            self._cache_use.note_reuse(instance.configured_at)
        return self._cache_use.reuse

    async def _check_schema(self, instance: _Instance) -> None:
        if not (self._use.may_repeat and instance.process):
            return
        if await instance.provider.schema() is not self.schemas[instance.source]:
            self._has_outdated_schema = True
            detail = f"The provider {instance.source} now gives another schema. Planning restarts."
            raise error("Provider's schema has changed", detail)

    def stop(self) -> None:
        """Stops every provider. One that has been stopped stays so, and is not used again."""
        for instance in self._instances:
            instance.config, instance.stopped = None, True
            self._in_background(instance.provider.stop())

    def begin_closing(self) -> None:
        self._discard_spares()
        self._retire(self._instances)

    async def close(self) -> None:
        self.begin_closing()
        await asyncio.gather(*self._closing)

    def _retire(self, instances: Sequence[_Instance]) -> None:
        """Ends instances in the background. Only `close` waits for them."""
        ending = [instance for instance in self._instances if instance in instances]
        self._instances = [kept for kept in self._instances if kept not in ending]
        for instance in ending:
            self._in_background(instance.provider.close())

    def _in_background(self, work: Coroutine[None, None, None]) -> None:
        self._closing.add(task := asyncio.create_task(work))
        task.add_done_callback(self._closing.discard)

    def _start_spare(self, source: ProviderSource) -> None:
        if source not in self._spares:
            self._spares[source] = self._installed[source], self._spawn(self._installed[source])

    def _discard_spares(self, keep: Container[ProviderSource] = ()) -> None:
        for source in [source for source in self._spares if source not in keep]:
            self._spares.pop(source)[1].kill()

    def _spawn(self, installed: Installed) -> PluginProcess:
        settings, log = self._use.settings, self._use.settings.provider_log
        masked = (lambda line: log(self._secrets.mask(line))) if log else None
        return PluginProcess.start(installed.executable, settings.folder, settings.environ, masked)

    async def _describe(self, source: ProviderSource) -> None:
        self.schemas[source] = await (await self._start(source)).provider.schema()

    async def _start(
        self, source: ProviderSource, address: ProviderAddress | None = None, use_cache: bool = True
    ) -> _Instance:
        if source.is_built_in:
            # A configuration with no built-in provider does not pay for loading them.
            from iac_core.providers.builtin.table import built_in

            provider = built_in(
                source,
                self._use.settings.folder,
                lambda *asked: self._use.read_remote_state(*asked),
            )
            return await self._add(_Instance(source, provider, None, address))
        self._start_spare(source)
        installed, process = self._spares.pop(source)

        # The client needs protobuf, which loads here while the process is starting.
        from iac_core.providers.plugin.client import PluginProvider

        plugin = PluginProvider(source, process, installed.checksum, use_cache=use_cache)
        instance = await self._add(_Instance(source, plugin, process, address))
        instance.has_cached_schema = plugin.has_cached_schema
        return instance

    async def _add(self, instance: _Instance) -> _Instance:
        if self._caches_reads:
            instance.provider = CachingProvider(instance.provider, self._cache_use)
        self._instances.append(instance)
        try:
            await instance.provider.schema()
        except DiagnosticError:
            self._retire([instance])
            raise
        return instance
