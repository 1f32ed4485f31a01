"""Finds the folder of each called module: where `init` put it or, in `init`, by installing it."""

import os
import posixpath
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote

from iac_core.addresses.providers import OPENTOFU_REGISTRY, TERRAFORM_REGISTRY
from iac_core.addresses.resources import ModulePath, path_prefix
from iac_core.config.versions import Constraints, Version
from iac_core.diagnostics import Code, Range, error, pointing_at
from iac_core.events import Progressed, Sink
from iac_core.install.modules.manifest import Record, read_manifest, write_manifest
from iac_core.install.modules.sources import (
    LocalSource,
    ModuleSource,
    RegistrySource,
    RemoteSource,
    parse_module_source,
    without_credentials,
)

if TYPE_CHECKING:
    from iac_core.install.cli_config import CliConfig
    from iac_core.install.modules.packages import Packages


def _parse(text: str, version: Constraints | None, default_host: str) -> ModuleSource:
    source = parse_module_source(text, default_host)
    if version is not None and not isinstance(source, RegistrySource):
        raise error(
            "Version for a module that is not from a registry",
            'Remove the "version" argument. In a git source, ?ref= chooses a revision.',
        )
    return source


def _fault(record: Record | None, text: str, version: Constraints | None, root: Path) -> str:
    """Says why the recorded module will not do, or nothing if it will."""
    if record is None:
        return "is not installed yet"
    # Either peer may have installed it, from its own default registry.
    spellings = (parse_module_source(text, h) for h in (OPENTOFU_REGISTRY, TERRAFORM_REGISTRY))
    if unquote(record.source) not in (unquote(str(source)) for source in (text, *spellings)):
        return "was installed from another source"
    if version and not _allows(version, record.version):
        return f"is installed in version {record.version}, which {version} rules out"
    return "" if (root / record.dir).is_dir() else f"is missing from {record.dir}"


def _allows(constraints: Constraints, version: str) -> bool:
    try:
        return constraints.allows(Version.parse(version), open_major=True)
    except ValueError:
        return False


class InstalledModules:
    installs = False

    def __init__(self, folder: Path, data_dir: Path) -> None:
        self._folder = folder
        self._data_dir = folder / data_dir

    @cached_property
    def _records(self) -> dict[str, Record]:
        return read_manifest(self._data_dir)

    def locate(
        self,
        path: ModulePath,
        source: str,
        version: Constraints | None,
        parent_folder: str,
        range: Range,
    ) -> str:
        key = ".".join(path)
        with pointing_at(range):
            _parse(source, version, OPENTOFU_REGISTRY)
            if fault := _fault(self._records.get(key), source, version, self._folder):
                name = path_prefix(path)[:-1]
                raise error(
                    "Module not installed",
                    f'{name} {fault}. Run "iac-tui init".',
                    code=Code.NOT_INITIALISED,
                )
        return posixpath.normpath(self._records[key].dir)


class ModuleInstaller:
    installs = True

    def __init__(
        self,
        folder: Path,
        data_dir: Path,
        cli_config: "CliConfig",
        *,
        upgrade: bool,
        sink: Sink,
        default_host: str = OPENTOFU_REGISTRY,
    ) -> None:
        self._folder = folder
        self._data_dir = folder / data_dir
        self._cli_config = cli_config
        self._upgrade = upgrade
        self._sink = sink
        self._default_host = default_host
        self._records = read_manifest(self._data_dir)

    @cached_property
    def _packages(self) -> "Packages":
        # Most folders call only local modules, and need no HTTP client.
        from iac_core.install.modules.packages import Packages

        return Packages(self._data_dir / "modules", self._cli_config, self._sink)

    def locate(
        self,
        path: ModulePath,
        source: str,
        version: Constraints | None,
        parent_folder: str,
        range: Range,
    ) -> str:
        key = ".".join(path)
        with pointing_at(range):
            parsed = _parse(source, version, self._default_host)
            if isinstance(parsed, LocalSource):
                folder = self._local_folder(parent_folder, parsed)
                self._records[key] = Record(key=key, source=str(parsed), dir=folder)
            elif self._upgrade or _fault(self._records.get(key), source, version, self._folder):
                self._install(key, parsed, version or Constraints())
        return posixpath.normpath(self._records[key].dir)

    def save(self) -> None:
        if self._records:
            write_manifest(self._data_dir, self._records)

    def _local_folder(self, parent_folder: str, source: LocalSource) -> str:
        """Returns the directory with its links followed, as OpenTofu has it in `path.module`."""
        written = posixpath.normpath(posixpath.join(parent_folder, source.path))
        real = os.path.realpath(self._folder / written)
        if not os.path.isdir(real):
            raise error("Unreadable module directory", f"There is no directory {written}.")
        return real if os.path.isabs(written) else os.path.relpath(real, self._folder.resolve())

    def _install(
        self, key: str, source: RegistrySource | RemoteSource, wanted: Constraints
    ) -> None:
        if isinstance(source, RegistrySource):
            chosen, remote = self._packages.registry.resolve(source, wanted)
            version = str(chosen)
        else:
            version, remote = "", source
        shown = f"{without_credentials(str(source))} {version}".strip()
        self._sink(Progressed(f"Installing module {key} from {shown}"))
        folder = self._packages.install(key, remote, before_replacing=lambda: self._forget(key))
        if folder.is_relative_to(self._folder):
            folder = folder.relative_to(self._folder)
        self._records[key] = Record(key=key, source=str(source), version=version, dir=str(folder))

    def _forget(self, key: str) -> None:
        """Drops a module's record, so that a crash leaves none that describes other files."""
        if self._records.pop(key, None):
            write_manifest(self._data_dir, self._records)
