"""Provider packages on disk, laid out as OpenTofu and Terraform lay them out."""

import re
from pathlib import Path

from iac_core.addresses.providers import ProviderSource
from iac_core.config.versions import Version
from iac_core.install.platform import PLATFORM


def package_folder(
    root: Path, source: ProviderSource, version: Version, platform: str = PLATFORM
) -> Path:
    """Returns a package's place in a mirror, the plugin cache or `.terraform/providers`."""
    return root / str(source) / str(version) / platform


def archive_path(root: Path, source: ProviderSource, version: Version, platform: str) -> Path:
    """Returns the place of a packed provider in a mirror."""
    return root / str(source) / f"terraform-provider-{source.type}_{version}_{platform}.zip"


def executable_in(package: Path, source: ProviderSource) -> Path | None:
    pattern = re.compile(rf"terraform-provider-{re.escape(source.type)}([_.].*)?")
    if not package.is_dir():
        return None
    named = (path for path in package.iterdir() if pattern.fullmatch(path.name))
    return min((path for path in named if path.is_file()), default=None)
