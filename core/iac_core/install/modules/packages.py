"""Puts the packages that modules come in under the data folder, one copy for each call."""

import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from iac_core.diagnostics import error
from iac_core.events import Progressed, Sink
from iac_core.install.archives import extract
from iac_core.install.cli_config import CliConfig
from iac_core.install.credentials import token_for
from iac_core.install.modules.getters.protocol import Fetch
from iac_core.install.modules.getters.table import getter_for
from iac_core.install.modules.registry import ModuleRegistry
from iac_core.install.modules.sources import ModulePackage, RemoteSource
from iac_core.install.registry_client import Registry

_MOST_REFERRALS = 10


class Packages:
    def __init__(self, folder: Path, cli_config: CliConfig, sink: Sink) -> None:
        self._folder = folder
        self._http = Registry(cli_config)
        self._sink = sink
        self._fetched: dict[ModulePackage, Path] = {}
        self.registry = ModuleRegistry(self._http)

    def install(self, key: str, source: RemoteSource, before_replacing: Callable[[], None]) -> Path:
        """Returns the module's directory. If fetching fails, what was installed stays as it was."""
        if "/" in key or not key.strip(".") or key == "modules.json":
            raise error("Invalid module name", f"A module cannot be installed as {key!r}.")
        place = self._folder / key
        self._folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self._folder, prefix=".fetching-") as scratch:
            fetched = self._fetch(key, source.package, Path(scratch), _MOST_REFERRALS)
            inside = _subfolder(fetched, source.subfolder).relative_to(fetched)
            before_replacing()
            if place.is_symlink() or place.exists():
                place.rename(Path(scratch, "replaced"))
            fetched.rename(place)
        self._fetched[source.package] = place
        return place / inside

    def _fetch(self, key: str, package: ModulePackage, scratch: Path, referrals: int) -> Path:
        into = scratch / "package"

        def progress(done: int, total: int) -> None:
            self._sink(Progressed(f"Downloading module {key}", done, total))

        if package in self._fetched and not self._fetched[package].is_symlink():
            shutil.copytree(self._fetched[package], into, symlinks=True)
        elif package.token_host is not None:
            token = package.token_host and token_for(package.token_host, self._http.config)
            headers = {"Authorization": f"Bearer {token}"} if token else {}
            self._http.download(
                str(RemoteSource(package, "")), scratch / "archive", progress, headers
            )
            extract(scratch / "archive", into)
        elif named := getter_for(package.kind)(Fetch(package, into, self._http, progress)):
            if not referrals:
                raise error("Cannot fetch module", "Its address redirects too many times.")
            whole = self._fetch(key, named.package, scratch, referrals - 1)
            return _subfolder(whole, named.subfolder)
        return into


def _subfolder(package: Path, pattern: str) -> Path:
    """Finds a directory of the package. Registries write `*` for the one at an archive's top."""
    if pattern in ("", "."):
        return package
    found = [path for path in package.glob(pattern.replace("**", "*")) if path.is_dir()]
    if len(found) != 1:
        how_many = "more than one directory that matches" if found else "no directory"
        raise error("Module subdirectory not found", f"The package has {how_many} {pattern!r}.")
    return found[0]
