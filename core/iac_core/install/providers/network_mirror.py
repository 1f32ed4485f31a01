"""The provider network mirror protocol."""

from collections.abc import Sequence
from functools import partial
from urllib.parse import urljoin

from msgspec import Struct

from iac_core.addresses.providers import ProviderSource
from iac_core.config.versions import Version
from iac_core.install.platform import PLATFORM
from iac_core.install.providers.origins import ProviderPackage, lockable, parse_versions
from iac_core.install.registry_client import Registry, shown


class _Index(Struct, frozen=True):
    versions: dict[str, object]


class _Archive(Struct, frozen=True):
    url: str
    hashes: frozenset[str] | None = None


class _Release(Struct, frozen=True):
    archives: dict[str, _Archive]


class NetworkMirror:
    def __init__(
        self, url: str, registry: Registry, platform: str = PLATFORM, *, trusted: bool = False
    ) -> None:
        """A `trusted` mirror's checksums for every platform go into the lock file."""
        self._trusted = trusted
        self._platform = platform
        self._url = url.removesuffix("/")
        self._registry = registry

    def versions(self, source: ProviderSource) -> Sequence[Version]:
        response = self._registry.get(f"{self._url}/{source}/index.json")
        return [] if response.status == 404 else parse_versions(response.json(_Index).versions)

    def package(self, source: ProviderSource, version: Version) -> ProviderPackage | None:
        response = self._registry.get(f"{self._url}/{source}/{version}.json")
        archives = {} if response.status == 404 else response.json(_Release).archives
        archive = archives.get(self._platform)
        if archive is None:
            return None
        download = partial(self._registry.download, urljoin(response.url, archive.url))
        listed = (checksum for each in archives.values() for checksum in each.hashes or ())
        vouched = lockable(listed) if self._trusted else frozenset()
        return ProviderPackage(download, archive.hashes or frozenset(), vouched)

    def __str__(self) -> str:
        return shown(self._url)
