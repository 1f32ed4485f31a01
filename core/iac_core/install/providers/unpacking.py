"""Puts a provider's package in its place, once its checksums have been verified."""

import fcntl
import tempfile
from collections.abc import Callable, Iterator, Set
from contextlib import contextmanager
from pathlib import Path

from iac_core.addresses.providers import ProviderSource
from iac_core.diagnostics import error
from iac_core.disk import remove_path
from iac_core.install.providers.checksums import archive_checksum, folder_checksum
from iac_core.install.providers.locked_versions import LOCK_FILE
from iac_core.install.providers.origins import ProviderPackage
from iac_core.install.providers.packages import executable_in

_WRONG = "Wrong provider checksum"


def holds(folder: Path, source: ProviderSource, checksums: Set[str]) -> bool:
    return executable_in(folder, source) is not None and folder_checksum(folder) in checksums


def link(folder: Path, at: Path) -> None:
    """Links to a package that is already unpacked, as OpenTofu does."""
    if at.resolve() != folder.resolve():
        at.parent.mkdir(parents=True, exist_ok=True)
        remove_path(at)
        at.symlink_to(folder.resolve(), target_is_directory=True)


def verify_folder(folder: Path, source: ProviderSource, locked: Set[str]) -> set[str]:
    _executable(folder, source)
    checksums = {folder_checksum(folder)}
    _check_locked(checksums, locked)
    return checksums


def unpack(
    package: ProviderPackage,
    source: ProviderSource,
    locked: Set[str],
    at: Path,
    progress: Callable[[int, int], None],
) -> set[str]:
    """Unpacks a package and returns its checksums. A failure leaves `at` as it was."""
    from iac_core.install.archives import extract

    at.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".unpacking-", dir=at.parent) as scratch:
        archive, unpacked = Path(scratch, "archive"), Path(scratch, "package")
        if isinstance(package.location, Path):
            archive = package.location
        else:
            package.location(archive, progress)
        checksums = {archive_checksum(archive)}
        # Only a checksum of the contents makes it necessary to open an unverified archive.
        if not any(checksum.startswith("h1:") for checksum in package.expected):
            _check_expected(checksums, package.expected)
        extract(archive, unpacked)
        _executable(unpacked, source).chmod(0o755)
        checksums.add(folder_checksum(unpacked))
        _check_expected(checksums, package.expected)
        _check_locked(checksums, locked)
        with _exclusive(at):
            # In a shared cache, another run may be using an identical package.
            if not holds(at, source, checksums):
                remove_path(at)
                unpacked.rename(at)
    return checksums


def _executable(folder: Path, source: ProviderSource) -> Path:
    executable = executable_in(folder, source)
    if executable is None:
        detail = f"It holds no program named terraform-provider-{source.type}."
        raise error("Invalid provider package", detail)
    return executable


def _check_expected(checksums: Set[str], expected: Set[str]) -> None:
    if expected and not checksums & expected:
        raise error(_WRONG, "What was downloaded does not have the checksum that was published.")


def _check_locked(checksums: Set[str], locked: Set[str]) -> None:
    if locked and not checksums & locked:
        raise error(
            _WRONG,
            f"Its package matches no checksum in {LOCK_FILE}. "
            "If those were recorded only for another "
            "platform and you trust this package, remove the provider's block from that file.",
        )


@contextmanager
def _exclusive(folder: Path) -> Iterator[None]:
    """Locks a package's directory, through the same file as OpenTofu."""
    with open(f"{folder}.lock", "ab") as file:
        fcntl.lockf(file, fcntl.LOCK_EX)
        yield
