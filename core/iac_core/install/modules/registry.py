"""The module registry protocol."""

from urllib.parse import urljoin

from msgspec import Struct

from iac_core.config.versions import Constraints, Version
from iac_core.diagnostics import error
from iac_core.install.modules.sources import (
    ModulePackage,
    RegistrySource,
    RemoteSource,
    join_subfolders,
    parse_remote_source,
)
from iac_core.install.registry_client import Registry

LOCATION_HEADER = "X-Terraform-Get"


class _Release(Struct):
    version: str


class _Module(Struct):
    versions: list[_Release] | None = None


class _Listing(Struct):
    modules: list[_Module]


class _Download(Struct):
    location: str = ""
    use_registry_credentials: bool | None = None


class ModuleRegistry:
    """The client asks each question once, however many blocks call the module."""

    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._versions: dict[str, dict[Version, str]] = {}
        self._locations: dict[str, RemoteSource] = {}

    def resolve(self, source: RegistrySource, wanted: Constraints) -> tuple[Version, RemoteSource]:
        """Returns the newest version that is allowed, and where to get it."""
        name = f"{source.host}/{source.name}"
        url = self._registry.service_url(source.host, "modules.v1") + source.name
        if url not in self._versions:
            self._versions[url] = self._list(name, f"{url}/versions")
        versions = self._versions[url]
        version = max((v for v in versions if wanted.allows(v, open_major=True)), default=None)
        if version is None:
            newest = f"Its newest is {max(versions)}." if versions else "It has none at all."
            raise error(
                "No suitable module version",
                f"{name} has no release that matches {wanted or 'any version'}. {newest}",
            )
        download = f"{url}/{versions[version]}/download"
        if download not in self._locations:
            self._locations[download] = self._locate(source.host, name, download)
        found = self._locations[download]
        subfolder = join_subfolders(found.subfolder, source.subfolder)
        return version, RemoteSource(found.package, subfolder)

    def _list(self, name: str, url: str) -> dict[Version, str]:
        response = self._registry.get(url)
        if response.status == 404:
            raise error(
                "Module not found",
                f'The registry has no module {name}. If it is a directory, start it with "./".',
            )
        versions = {}
        for module in response.json(_Listing).modules[:1]:
            for release in module.versions or ():
                try:
                    versions[Version.parse(release.version)] = release.version
                except ValueError:
                    # No constraint could choose it.
                    continue
        return versions

    def _locate(self, host: str, name: str, url: str) -> RemoteSource:
        response = self._registry.get(url).checked()
        download = response.json(_Download) if response.data else _Download()
        location = download.location or response.headers.get(LOCATION_HEADER, "")
        if not location:
            raise error("Invalid answer from server", f"The registry does not say where {name} is.")
        if download.use_registry_credentials is None:
            return redirected(response.url, location)
        address, _, query = urljoin(response.url, location).partition("?")
        token_host = host if download.use_registry_credentials else ""
        if token_host and url.startswith("https:") and not address.startswith("https:"):
            detail = f"The registry wants its token sent to an insecure address for {name}."
            raise error("Invalid answer from server", detail)
        return RemoteSource(ModulePackage("", address, query, token_host), "")


def redirected(url: str, location: str) -> RemoteSource:
    """Parses the source that the server at `url` has named."""
    if location.startswith(("/", "./", "../")):
        # Joining would collapse the two slashes before a subfolder.
        path, mark, query = location.partition("?")
        package, slashes, subfolder = path[1:].partition("//")
        location = urljoin(url, path[0] + package) + slashes + subfolder + mark + query
    source = parse_remote_source(location)
    if source.package.kind == "file":
        raise error(
            "Invalid answer from server", "It names a directory of this machine as a module."
        )
    return source
