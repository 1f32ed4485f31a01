"""`init` for providers: chooses versions, installs them side by side, and writes the lock file."""

import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec

from iac_core.addresses.providers import ProviderSource
from iac_core.config.tree import Requirement
from iac_core.config.versions import Constraints, Version
from iac_core.diagnostics import Diagnostic, DiagnosticError, Diagnostics, error
from iac_core.events import Event, Progressed, Sink
from iac_core.install.cli_config import CliConfig
from iac_core.install.providers.installed import override_warnings
from iac_core.install.providers.lock_file import LockedProvider, LockFile
from iac_core.install.providers.locked_versions import LOCK_FILE
from iac_core.install.providers.origins import Origin
from iac_core.install.providers.packages import executable_in, package_folder
from iac_core.install.providers.search import Search, first_package, retitled
from iac_core.install.providers.unpacking import holds, link, unpack, verify_folder
from iac_core.providers.builtin.table import check_built_in

_PARALLEL_DOWNLOADS = 4
_SECONDS_BETWEEN_REPORTS = 0.1


def install_providers(
    folder: Path,
    data_dir: Path,
    requirements: Mapping[ProviderSource, Requirement],
    cli_config: CliConfig,
    *,
    plugin_dirs: Sequence[str | Path] = (),
    upgrade: bool = False,
    readonly_lock: bool = False,
    sink: Sink,
    diagnostics: Diagnostics,
    give_up: Callable[[], bool] = lambda: False,
) -> None:
    """Installs the providers, and blocks. Other threads call `sink` and `give_up`, in turn.

    `requirements` must cover the state's providers too, since any other leaves the lock file. That
    file changes only if every provider is installed.
    """
    try:
        if upgrade and readonly_lock:
            raise error("Conflicting options", "-upgrade cannot be used with -lockfile=readonly.")
        old = LockFile.read(folder)
        diagnostics.extend(override_warnings(cli_config.dev_overrides))
        search = Search(cli_config, [folder / path for path in plugin_dirs if path])
        report = stoppable(sink, give_up)
        installer = _Installer(folder / data_dir / "providers", cli_config, search, upgrade, report)
        new = installer.install_all(requirements, old.providers, diagnostics)
        if new is None:
            return
        if plugin_dirs:
            _record_plugin_dirs(folder / data_dir, plugin_dirs)
        if new != old.providers and readonly_lock:
            _report_unwritten(old.providers, new, diagnostics)
        elif new != old.providers:
            LockFile(new, old.header).write(folder)
            # Parsed now, it is in the cache for the first plan, which then needs no parser.
            LockFile.read(folder)
    except DiagnosticError as failure:
        diagnostics.extend(failure.diagnostics)
    except OSError as problem:
        diagnostics.error("Cannot record the installed providers", f"{problem}.")


class _Installer:
    def __init__(
        self, root: Path, config: CliConfig, search: Search, upgrade: bool, report: Sink
    ) -> None:
        self._root = root
        self._config = config
        self._search = search
        self._upgrade = upgrade
        self._report = report
        self._warnings: list[Diagnostic] = []

    def install_all(
        self,
        requirements: Mapping[ProviderSource, Requirement],
        locks: Mapping[ProviderSource, LockedProvider],
        diagnostics: Diagnostics,
    ) -> dict[ProviderSource, LockedProvider] | None:
        """Returns each provider's lock entry, or None if any provider failed."""
        with ThreadPoolExecutor(_PARALLEL_DOWNLOADS) as pool:
            jobs = {
                source: pool.submit(self._install, source, wanted.constraints, locks.get(source))
                for source, wanted in sorted(requirements.items())
            }
        diagnostics.extend(self._warnings)
        installed = {}
        for source, job in jobs.items():
            try:
                if locked := job.result():
                    installed[source] = locked
            except DiagnosticError as failure:
                for found in failure.diagnostics:
                    detail = f"Cannot install {source}. {found.detail}"
                    diagnostics.error(found.summary, detail, requirements[source].range)
            except OSError as problem:
                diagnostics.error("Cannot install provider", f"{source}: {problem}.")
        return None if any(job.exception() for job in jobs.values()) else installed

    def _install(
        self, source: ProviderSource, constraints: Constraints, lock: LockedProvider | None
    ) -> LockedProvider | None:
        if source.is_built_in:
            check_built_in(source)
            if constraints:
                raise error("Invalid version constraint", "A built-in provider has no versions.")
            return None
        if source in self._config.dev_overrides:
            return lock
        kept = lock if lock and not self._upgrade else None
        if kept:
            kept.check_allowed(constraints)
        if kept and self._reuse(source, kept.version, kept.hashes):
            return LockedProvider(kept.version, str(constraints), kept.hashes)
        version, origins = self._search.newest(source, constraints, kept.version if kept else None)
        hashes = lock.hashes if lock and lock.version == version else frozenset()
        if not self._reuse(source, version, hashes):
            hashes |= self._fetch(source, version, origins, hashes)
        return LockedProvider(version, str(constraints), hashes)

    def _reuse(self, source: ProviderSource, version: Version, hashes: frozenset[str]) -> bool:
        """Uses an installed or cached package if the lock file vouches for it, and says so."""
        place = package_folder(self._root, source, version)
        for root in filter(None, (self._root, self._config.plugin_cache)):
            found = package_folder(root, source, version)
            if hashes and holds(found, source, hashes):
                link(found, place)
                self._report(Progressed(f"Using {source} {version}"))
                return True
        return False

    def _fetch(
        self,
        source: ProviderSource,
        version: Version,
        origins: Sequence[Origin],
        locked: frozenset[str],
    ) -> set[str]:
        """Installs a package, and returns the checksums to record."""
        task = f"Installing {source} {version}"
        self._report(Progressed(task))
        place = package_folder(self._root, source, version)
        kept = package_folder(self._config.plugin_cache or self._root, source, version)
        if kept != place and self._config.trusts_plugin_cache and executable_in(kept, source):
            link(kept, place)
            return verify_folder(kept, source, frozenset())
        package = first_package(origins, source, version)
        self._warnings += package.warnings
        if isinstance(package.location, Path) and package.location.is_dir():
            kept = package.location
            checksums = verify_folder(kept, source, locked)
        else:
            with retitled("Error installing provider"):
                checksums = unpack(package, source, locked, kept, self._progress(task))
        link(kept, place)
        return checksums | package.vouched

    def _progress(self, task: str) -> Callable[[int, int], None]:
        reported = 0.0

        def progress(done: int, total: int) -> None:
            nonlocal reported
            if done == total or time.monotonic() > reported + _SECONDS_BETWEEN_REPORTS:
                reported = time.monotonic()
                self._report(Progressed(task, done, total))

        return progress


def stoppable(sink: Sink, give_up: Callable[[], bool]) -> Sink:
    """Returns a sink for which each report of progress is also a chance to stop."""
    turn = threading.Lock()

    def report(event: Event) -> None:
        with turn:
            if give_up():
                raise error("Initialisation was stopped", 'Run "iac-tui init" to finish it.')
            sink(event)

    return report


def _record_plugin_dirs(data_dir: Path, plugin_dirs: Sequence[str | Path]) -> None:
    """Records `-plugin-dir` where OpenTofu looks for it. An empty name clears the record."""
    record = data_dir / "plugin_path"
    if named := [str(path) for path in plugin_dirs if path]:
        data_dir.mkdir(parents=True, exist_ok=True)
        record.write_bytes(msgspec.json.format(msgspec.json.encode(named)))
    else:
        record.unlink(missing_ok=True)


def _report_unwritten(
    old: Mapping[ProviderSource, LockedProvider],
    new: Mapping[ProviderSource, LockedProvider],
    diagnostics: Diagnostics,
) -> None:
    remedy = 'Run "iac-tui init" without -lockfile=readonly.'
    if changed := ", ".join(map(str, sorted(old.keys() ^ new.keys()))):
        diagnostics.error(
            "Lock file is out of date", f"{LOCK_FILE} must change for {changed}. {remedy}"
        )
    else:
        detail = f"{LOCK_FILE} lacks checksums or constraints that init found. {remedy}"
        diagnostics.warning("Lock file was not updated", detail)
