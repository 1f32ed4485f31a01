"""The provider registry protocol."""

import re
from collections.abc import Sequence
from functools import partial
from urllib.parse import urljoin

from msgspec import Struct

from iac_core.addresses.providers import OPENTOFU_REGISTRY, ProviderSource
from iac_core.config.versions import Version
from iac_core.diagnostics import Diagnostic, Severity, error
from iac_core.install.platform import PLATFORM
from iac_core.install.providers.origins import ProviderPackage, lockable, parse_versions
from iac_core.install.providers.signatures import is_signed
from iac_core.install.registry_client import Registry


class _Listed(Struct, frozen=True):
    version: str


class _Listing(Struct, frozen=True):
    versions: list[_Listed] | None = None
    warnings: list[str] | None = None


class _Key(Struct, frozen=True):
    ascii_armor: str


class _Keys(Struct, frozen=True):
    gpg_public_keys: list[_Key] | None = None


class _Platform(Struct, frozen=True):
    hashes: list[str] | None = None


class _Download(Struct, frozen=True):
    filename: str
    download_url: str
    shasum: str
    shasums_url: str
    shasums_signature_url: str = ""
    protocols: list[str] | None = None
    signing_keys: _Keys | None = None
    packages: dict[str, _Platform] | None = None


class ProviderRegistry:
    """This origin asks the host in each provider's own address."""

    def __init__(self, registry: Registry, platform: str = PLATFORM) -> None:
        self._platform = platform
        self._registry = registry
        self._notices: dict[ProviderSource, list[str]] = {}

    def versions(self, source: ProviderSource) -> Sequence[Version]:
        response = self._registry.get(f"{self._base(source)}/versions")
        if response.status == 404:
            return []
        listing = response.json(_Listing)
        self._notices[source] = listing.warnings or []
        return parse_versions(listed.version for listed in listing.versions or ())

    def package(self, source: ProviderSource, version: Version) -> ProviderPackage | None:
        url = f"{self._base(source)}/{version}/download/{self._platform.replace('_', '/')}"
        response = self._registry.get(url)
        if response.status == 404:
            return None
        download = response.json(_Download)
        majors = {protocol.partition(".")[0] for protocol in download.protocols or ["5"]}
        if not majors & {"5", "6"}:
            detail = f"Version {version} speaks neither protocol 5 nor 6. Choose another version."
            raise error("Incompatible provider version", detail)
        listed = self._fetch(response.url, download.shasums_url)
        notices = [*self._notices.get(source, ())]
        notices += self._check_signature(source, response.url, download, listed)
        checksums = _checksums(listed)
        own = f"zh:{download.shasum.lower()}"
        if checksums.get(download.filename) != own:
            detail = f"The registry's checksum for {download.filename} is not in the signed list."
            raise error("Wrong provider checksum", detail)
        return ProviderPackage(
            partial(self._registry.download, urljoin(response.url, download.download_url)),
            frozenset({own}),
            frozenset(checksums.values()) | self._of_all_platforms(download, own),
            [Diagnostic(Severity.WARNING, f"About the provider {source}", n) for n in notices],
        )

    def _of_all_platforms(self, download: _Download, own: str) -> frozenset[str]:
        """Returns the checksums that OpenTofu's registry lists beside the signed ones."""
        listed = {name: each.hashes or [] for name, each in (download.packages or {}).items()}
        if listed and {h for h in listed.get(self._platform, ()) if h.startswith("zh:")} != {own}:
            detail = f"The registry's list of packages disagrees about {download.filename}."
            raise error("Wrong provider checksum", detail)
        return lockable(checksum for hashes in listed.values() for checksum in hashes)

    def _check_signature(
        self, source: ProviderSource, base: str, download: _Download, listed: bytes
    ) -> list[str]:
        """Returns what the user should be warned of."""
        keys = (download.signing_keys or _Keys()).gpg_public_keys or []
        # OpenTofu's registry lists providers whose authors have given it no key.
        if not keys and source.host == OPENTOFU_REGISTRY and not self._enforces("VALIDATION"):
            return ["The registry has no key for it, so its signature was not checked."]
        signature = self._fetch(base, download.shasums_signature_url) if keys else b""
        armored = [key.ascii_armor for key in keys]
        if not is_signed(
            listed, signature, armored, allow_expired=not self._enforces("EXPIRATION")
        ):
            detail = "Its checksums are not signed by any valid key that the registry lists for it."
            raise error("Wrong provider signature", detail)
        return []

    def _enforces(self, check: str) -> bool:
        return self._registry.environ.get(f"OPENTOFU_ENFORCE_GPG_{check}") == "true"

    def _fetch(self, base: str, url: str) -> bytes:
        return self._registry.get(urljoin(base, url), anonymous=True).checked().data

    def _base(self, source: ProviderSource) -> str:
        service = self._registry.service_url(source.host, "providers.v1")
        return f"{service}{source.namespace}/{source.type}"

    def __str__(self) -> str:
        return "its registry"


def _checksums(listed: bytes) -> dict[str, str]:
    lines = re.findall(r"(?m)^([0-9a-fA-F]{64})\s+\*?(\S+)", listed.decode(errors="replace"))
    return {name: f"zh:{digest.lower()}" for digest, name in lines}
