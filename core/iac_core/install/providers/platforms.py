"""`providers lock` and `providers mirror` fetch the packages of any number of platforms."""

import hashlib
import re
import tempfile
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct, json
from msgspec.structs import replace

from iac_core import disk
from iac_core.addresses.providers import ProviderSource
from iac_core.config.tree import Requirement
from iac_core.config.versions import Version
from iac_core.diagnostics import Diagnostic, DiagnosticError, error
from iac_core.events import Progressed, Sink
from iac_core.install.providers.checksums import contents_checksum
from iac_core.install.providers.lock_file import LockedProvider
from iac_core.install.providers.origins import Origin, ProviderPackage, parse_versions
from iac_core.install.providers.packages import archive_path
from iac_core.install.providers.search import choose_version, first_package
from iac_core.install.providers.unpacking import unpack, verify_folder

_PARALLEL_DOWNLOADS = 4
_ARCHIVE = re.compile(r"terraform-provider-([^_]+)_([^_]+)_([^_]+_[^_]+)\.zip")


class PlatformFetcher(Struct, frozen=True):
    """A fetcher verifies packages as `init` does, and installs none. Its methods block."""

    origins: Mapping[str, Origin]
    """Each platform that is wanted has an origin for its packages."""
    progress: Sink
    report: Callable[[Sequence[Diagnostic]], None]

    def lock(
        self, source: ProviderSource, requirement: Requirement, old: LockedProvider | None
    ) -> LockedProvider:
        """Returns the provider's lock entry, with the checksums of every platform added."""
        with _naming(source, requirement):
            version = self._version(source, requirement, old)
            hashes = self._fetch_all(source, version, None)
        return LockedProvider(
            version, str(requirement.constraints), hashes.union(old.hashes if old else ())
        )

    def mirror(
        self,
        source: ProviderSource,
        requirement: Requirement,
        old: LockedProvider | None,
        into: Path,
    ) -> None:
        """Puts the provider's archive for every platform in a mirror's directory."""
        with _naming(source, requirement):
            self._fetch_all(source, self._version(source, requirement, old), into)

    def _version(
        self, source: ProviderSource, requirement: Requirement, old: LockedProvider | None
    ) -> Version:
        constraints = requirement.constraints
        if old:
            old.check_allowed(constraints)
        origins = list(self.origins.values())
        return choose_version(origins, source, constraints, old.version if old else None)[0]

    def _fetch_all(
        self, source: ProviderSource, version: Version, into: Path | None
    ) -> frozenset[str]:
        packages = {
            platform: first_package([origin], source, version, platform)
            for platform, origin in self.origins.items()
        }
        self.report(next(iter(packages.values())).warnings)

        def fetch(platform: str) -> set[str]:
            self.progress(Progressed(f"Fetching {source} {version} for {platform}"))
            place = archive_path(into, source, version, platform) if into else None
            return self._verify(source, packages[platform], place) | packages[platform].vouched

        with ThreadPoolExecutor(_PARALLEL_DOWNLOADS) as pool:
            return frozenset[str]().union(*pool.map(fetch, packages))

    def _verify(
        self, source: ProviderSource, package: ProviderPackage, keep_at: Path | None
    ) -> set[str]:
        """Returns the package's checksums. Only a verified archive reaches `keep_at`."""
        if isinstance(package.location, Path) and package.location.is_dir():
            return verify_folder(package.location, source, frozenset())
        if keep_at:
            keep_at.parent.mkdir(parents=True, exist_ok=True)
        beside = keep_at.parent if keep_at else None
        with tempfile.TemporaryDirectory(prefix=".fetching-", dir=beside) as scratch:
            archive = Path(scratch, "archive")
            location = package.location

            def progress(done: int, total: int) -> None:
                self.progress(Progressed(f"Downloading {source}", done, total))

            if not isinstance(location, Path):
                location(archive, progress)
            local = replace(package, location=location if isinstance(location, Path) else archive)
            checksums = unpack(local, source, frozenset(), Path(scratch, "package"), progress)
            if keep_at:
                archive.replace(keep_at)
        # As in OpenTofu, a local archive is known only by its contents, since it may be repacked.
        is_local = isinstance(package.location, Path)
        return {each for each in checksums if each.startswith("h1:") or not is_local}


@contextmanager
def _naming(source: ProviderSource, requirement: Requirement) -> Iterator[None]:
    try:
        yield
    except DiagnosticError as failure:
        first = failure.diagnostics[0]
        detail = f"Cannot fetch {source}. {first.detail}"
        raise error(first.summary, detail, requirement.range) from None


def write_indexes(mirror: Path) -> None:
    """Writes the network mirror protocol's JSON files for every archive in a mirror."""
    found = defaultdict[Path, dict[str, dict[str, object]]](dict)
    for path in mirror.glob("*/*/*/terraform-provider-*.zip"):
        name = _ARCHIVE.fullmatch(path.name)
        if name and name[1] == path.parent.name and parse_versions([name[2]]):
            entry = {"hashes": [_archive_contents(path)], "url": path.name}
            found[path.parent].setdefault(name[2], {})[name[3]] = entry
    for folder, versions in found.items():
        for version, archives in versions.items():
            _write_json(folder / f"{version}.json", {"archives": archives})
        _write_json(folder / "index.json", {"versions": {version: {} for version in versions}})


def _write_json(path: Path, document: object) -> None:
    data = json.format(json.encode(document, order="sorted"), indent=2)
    disk.write_file(path, data, durable=False, mode=disk.USUAL)


def _archive_contents(path: Path) -> str:
    digests = {}
    try:
        with zipfile.ZipFile(path) as archive:
            for entry in archive.infolist():
                if not entry.is_dir():
                    with archive.open(entry) as file:
                        digest = hashlib.file_digest(file, "sha256")  # type: ignore[call-overload]
                    digests[entry.filename.encode()] = digest.hexdigest()
    except (zipfile.BadZipFile, zlib.error, EOFError) as problem:
        raise error("Invalid provider package", f"{path} cannot be read: {problem}.") from None
    return contents_checksum(digests)
