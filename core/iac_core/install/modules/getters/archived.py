"""Modules in archives, with the `archive` and `checksum` options that any address may have."""

import hashlib
from pathlib import Path

from iac_core.diagnostics import error
from iac_core.install.archives import extract
from iac_core.install.modules.getters.protocol import Fetch
from iac_core.install.modules.sources import ModulePackage
from iac_core.install.registry_client import shown

ARCHIVE_OPTIONS = ("archive", "checksum")
_FORMATS = ("zip", "tar.gz", "tgz", "tar.bz2", "tbz2", "tar.tbz2", "tar.xz", "txz")
_DIGESTS = {32: "md5", 40: "sha1", 64: "sha256", 128: "sha512"}


def is_archive(package: ModulePackage) -> bool:
    format = package.options.get("archive")
    if format is None:
        return package.url.partition("#")[0].endswith(tuple(f".{each}" for each in _FORMATS))
    if format not in (*_FORMATS, "false"):
        raise error(
            "Unsupported archive format", f"{format!r} is not one of: {', '.join(_FORMATS)}."
        )
    return format != "false"


def download_path(fetch: Fetch) -> Path:
    """Returns the scratch file to download an archive to."""
    return fetch.into.with_name("archive")


def unpack(archive: Path, fetch: Fetch) -> None:
    if checksum := fetch.package.options.get("checksum"):
        _verify(archive, checksum, fetch.package)
    extract(archive, fetch.into)


def _verify(archive: Path, checksum: str, package: ModulePackage) -> None:
    named, _, expected = checksum.lower().rpartition(":")
    algorithm = _DIGESTS.get(len(expected))
    if algorithm is None or named not in ("", algorithm):
        raise error(
            "Unsupported checksum",
            f"Write it as TYPE:HEX, where the type is one of: {', '.join(_DIGESTS.values())}.",
        )
    with archive.open("rb") as file:
        actual = hashlib.file_digest(file, algorithm).hexdigest()
    if actual != expected:
        raise error(
            "Checksum mismatch",
            f"{shown(package.url)} has the {algorithm} checksum {actual}, not {expected}.",
        )
