"""The two kinds of checksum in a lock file."""

import base64
import hashlib
import os
import time
from collections.abc import Mapping
from pathlib import Path

from iac_core import cache

_CACHE = "checksums"
_SECOND = 1_000_000_000


def archive_checksum(archive: Path) -> str:
    return f"zh:{_file_digest(archive)}"


def folder_checksum(folder: Path) -> str:
    """Returns Go's "h1" hash, which does not depend on how the files were packed."""
    names = [os.fsencode(p.relative_to(folder)) for p in folder.rglob("*") if not p.is_dir()]
    return contents_checksum({name: _file_digest(folder / os.fsdecode(name)) for name in names})


def contents_checksum(digests: Mapping[bytes, str]) -> str:
    """Returns the "h1" hash of files, given the SHA-256 digest of each by its name."""
    listing = b"".join(b"%s  %s\n" % (digests[name].encode(), name) for name in sorted(digests))
    return f"h1:{base64.b64encode(hashlib.sha256(listing).digest()).decode()}"


def _file_digest(path: Path) -> str:
    """A provider can be over a gigabyte, so a file is read again only if its identity changes."""
    with path.open("rb") as file:
        s = os.fstat(file.fileno())
        identity = cache.file_identity(s)
        if known := cache.read(_CACHE, identity):
            return known.decode()
        # A file written again within one tick of its file system's clock keeps its identity.
        tick = _SECOND // 50 if s.st_ctime_ns % _SECOND else 2 * _SECOND
        is_settled = time.time_ns() > s.st_ctime_ns + tick
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    if is_settled:
        cache.write(_CACHE, identity, digest.encode())
    return digest
