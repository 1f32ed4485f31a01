"""Decides where to look for a provider, and which of its versions to take."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from iac_core.addresses.providers import ProviderSource
from iac_core.config.versions import Constraints, Version
from iac_core.diagnostics import Code, DiagnosticError, error
from iac_core.install.cli_config import CliConfig, InstallationMethod
from iac_core.install.cli_files import plugin_folders
from iac_core.install.platform import PLATFORM
from iac_core.install.providers.filesystem_mirror import FilesystemMirror
from iac_core.install.providers.origins import Origin, ProviderPackage

if TYPE_CHECKING:
    from iac_core.install.registry_client import Registry

_NOT_FOUND = "Provider not found"
_QUERY_FAILED = "Failed to query available provider packages"


class Search:
    """A search imports the origins that speak HTTP only when it needs them."""

    def __init__(self, config: CliConfig, plugin_dirs: Sequence[Path]) -> None:
        self._config = config
        self._plugin_dirs = plugin_dirs

    @cached_property
    def _registry(self) -> "Registry":
        from iac_core.install.registry_client import Registry

        return Registry(self._config)

    def newest(
        self, source: ProviderSource, constraints: Constraints, locked: Version | None
    ) -> tuple[Version, Sequence[Origin]]:
        """Chooses a version among the origins that the CLI configuration has for the provider."""
        return choose_version(self._origins(source), source, constraints, locked)

    def _origins(self, source: ProviderSource) -> Sequence[Origin]:
        config = self._config
        if self._plugin_dirs:
            return [FilesystemMirror(folder) for folder in self._plugin_dirs]
        if config.methods is not None:
            return [
                self._origin(method, source) for method in config.methods if method.covers(source)
            ]
        folders = [config.launched_in / "terraform.d/plugins", *plugin_folders(config.environ)]
        local = [mirror for mirror in map(FilesystemMirror, folders) if mirror.versions(source)]
        return local or [self._origin(InstallationMethod("direct"), source)]

    def _origin(self, method: InstallationMethod, source: ProviderSource) -> Origin:
        match method.kind:
            case "filesystem_mirror":
                return FilesystemMirror(self._config.folder / method.path)
            case "network_mirror":
                from iac_core.install.providers.network_mirror import NetworkMirror

                return NetworkMirror(method.url, self._registry, trusted=method.trust_all_hashes)
            case "oci_mirror":
                from iac_core.install.providers.oci_mirror import OciMirror, configured_address

                return OciMirror(configured_address(method, source), self._registry)
            case _:
                from iac_core.install.providers.registry import ProviderRegistry

                return ProviderRegistry(self._registry)


@contextmanager
def retitled(summary: str) -> Iterator[None]:
    """Gives a failed request the summary by which Terragrunt and Terratest know to try again."""
    try:
        yield
    except DiagnosticError as failure:
        if failure.diagnostics[0].code is not Code.REQUEST_FAILED:
            raise
        raise error(summary, failure.diagnostics[0].detail) from None


def choose_version(
    origins: Sequence[Origin],
    source: ProviderSource,
    constraints: Constraints,
    locked: Version | None,
) -> tuple[Version, Sequence[Origin]]:
    """Returns the locked version, or else the newest allowed, with the origins that offer it."""
    with retitled(_QUERY_FAILED):
        offers = [(origin, origin.versions(source)) for origin in origins]
    offered = {version for _, versions in offers for version in versions}
    places = ", ".join(str(origin) for origin, _ in offers)
    if not offers:
        raise error(_NOT_FOUND, "No method in provider_installation covers it.")
    if not offered:
        raise error(_NOT_FOUND, f"It is not in {places}. Check its source address.")
    if locked and locked not in offered:
        raise error(_NOT_FOUND, f"Its locked version, {locked}, is not in {places}.")
    chosen = locked or max(filter(constraints.allows, offered), default=None)
    if chosen is None:
        wanted = f'version matches "{constraints}"' if constraints else "version is a release"
        raise error(_NOT_FOUND, f"No {wanted}. The newest in {places} is {max(offered)}.")
    return chosen, [origin for origin, versions in offers if chosen in versions]


def first_package(
    origins: Sequence[Origin], source: ProviderSource, version: Version, platform: str = PLATFORM
) -> ProviderPackage:
    for origin in origins:
        with retitled(_QUERY_FAILED):
            if package := origin.package(source, version):
                return package
    raise error(_NOT_FOUND, f"Version {version} has no package for {platform}.")
