"""A folder of providers, unpacked or in zip archives."""

from collections.abc import Sequence
from pathlib import Path

from iac_core.addresses.providers import ProviderSource
from iac_core.config.versions import Version
from iac_core.install.platform import PLATFORM
from iac_core.install.providers.origins import ProviderPackage, parse_versions
from iac_core.install.providers.packages import archive_path, package_folder


class FilesystemMirror:
    def __init__(self, root: Path, platform: str = PLATFORM) -> None:
        self._platform = platform
        self._root = root

    def versions(self, source: ProviderSource) -> Sequence[Version]:
        folder = self._root / str(source)
        prefix, suffix = f"terraform-provider-{source.type}_", f"_{self._platform}.zip"
        names = [path.name for path in folder.iterdir()] if folder.is_dir() else []
        named = parse_versions(name.removeprefix(prefix).removesuffix(suffix) for name in names)
        return [version for version in named if self.package(source, version)]

    def package(self, source: ProviderSource, version: Version) -> ProviderPackage | None:
        unpacked = package_folder(self._root, source, version, self._platform)
        if unpacked.is_dir():
            return ProviderPackage(unpacked)
        packed = archive_path(self._root, source, version, self._platform)
        return ProviderPackage(packed) if packed.is_file() else None

    def __str__(self) -> str:
        return str(self._root)
