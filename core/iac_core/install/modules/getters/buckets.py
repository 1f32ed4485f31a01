"""Modules in a cloud's bucket: one object that is an archive, or all objects under a prefix."""

from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import Protocol

from iac_core.diagnostics import DiagnosticError, error
from iac_core.install.archives import MAX_BYTES, MAX_ENTRIES
from iac_core.install.modules.getters.archived import download_path, is_archive, unpack
from iac_core.install.modules.getters.protocol import Fetch
from iac_core.install.registry_client import shown


class ModuleBucket(Protocol):
    """The objects of one bucket. Its methods raise `OSError`."""

    def names(self, prefix: str) -> Iterable[str]:
        """Lists the names of the objects that start with the prefix."""

    def read(self, name: str, version: str) -> Iterable[bytes]:
        """Yields an object's content. An empty `version` means the newest."""


def get_from_bucket(fetch: Fetch, bucket: ModuleBucket, path: str, version: str) -> None:
    try:
        if is_archive(fetch.package):
            _save(fetch, bucket.read(path, version), download_path(fetch), 0)
            unpack(download_path(fetch), fetch)
        elif version or "checksum" in fetch.package.options:
            raise cannot_fetch(fetch, "a version or a checksum can only be given for an archive")
        else:
            _copy_prefix(fetch, bucket, path and path.removesuffix("/") + "/")
    except OSError as problem:
        raise cannot_fetch(fetch, str(problem)) from None


def _copy_prefix(fetch: Fetch, bucket: ModuleBucket, prefix: str) -> None:
    size = count = 0
    for name in bucket.names(prefix):
        if name.endswith("/"):
            continue
        inside = PurePosixPath(name.removeprefix(prefix).lstrip("/"))
        if ".." in inside.parts or "\0" in name:
            raise cannot_fetch(fetch, f"the object {name!r} leads outside the module")
        if (count := count + 1) > MAX_ENTRIES:
            raise cannot_fetch(fetch, f"it has more than {MAX_ENTRIES} objects")
        (fetch.into / inside).parent.mkdir(parents=True, exist_ok=True)
        size = _save(fetch, bucket.read(name, ""), fetch.into / inside, size)
    if not count:
        raise cannot_fetch(
            fetch, "no object has that prefix. If it is an archive, add ?archive=zip"
        )


def _save(fetch: Fetch, chunks: Iterable[bytes], to: Path, size: int) -> int:
    """Adds the size of what it writes to the package's `size` so far, and returns the sum."""
    with to.open("wb") as file:
        for chunk in chunks:
            if (size := size + file.write(chunk)) > MAX_BYTES:
                raise cannot_fetch(fetch, f"it holds more than {MAX_BYTES >> 30} GiB")
            fetch.progress(size, 0)
    return size


def cannot_fetch(fetch: Fetch, reason: str) -> DiagnosticError:
    return error("Cannot fetch module", f"{shown(fetch.package.url)}: {reason.removesuffix('.')}.")
