"""Keeps `init`'s record of modules in step with calls that are renamed or moved."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from msgspec.structs import replace

from iac_core import disk
from iac_core.diagnostics import reported
from iac_core.disk import remove_path
from iac_core.install.modules.manifest import manifest_path, read_manifest, write_manifest
from iac_core.operations.refactor.model import ModuleCopy


def install(copies: Iterable[ModuleCopy]) -> None:
    """Adds the new names beside the old ones, which the next `init` may drop."""
    for copy in copies:
        _install(copy, ExitStack())


@contextmanager
def installed_for_now(copies: Iterable[ModuleCopy]) -> Iterator[None]:
    """A downloaded module must really be at its new `path.module` for a plan to be true."""
    with ExitStack() as undo:
        for copy in copies:
            _install(copy, undo)
        yield


def _install(copy: ModuleCopy, undo: ExitStack) -> None:
    old, records = read_manifest(copy.data_dir), read_manifest(copy.new_data_dir)
    keys = [key for key in old if f"{key}.".startswith(f"{copy.key}.")]
    new_keys = {key: copy.new_key + key.removeprefix(copy.key) for key in keys}
    packages = {
        copy.data_dir / "modules" / key: copy.new_data_dir / "modules" / new
        for key, new in new_keys.items()
        if os.path.lexists(copy.data_dir / "modules" / key)
    }
    for key, new in new_keys.items():
        path = Path(os.path.normpath(copy.folder / old[key].dir))
        for package, new_package in packages.items():
            if path.is_relative_to(package):
                path = new_package / path.relative_to(package)
                break
        source = copy.source if key == copy.key and copy.source else old[key].source
        folder = os.path.relpath(path, copy.new_folder)
        records[new] = replace(old[key], key=new, source=source, dir=folder)
    if not keys:
        return
    manifest = manifest_path(copy.new_data_dir)
    with reported("record the installed modules", str(manifest)):
        if manifest.exists():
            undo.callback(disk.write_file, manifest, manifest.read_bytes(), durable=False)
        else:
            missing = [each for each in manifest.parents if not each.exists()]
            undo.callback(remove_path, missing[-1] if missing else manifest)
        for package, new_package in packages.items():
            _copy_package(package, new_package, undo)
        write_manifest(copy.new_data_dir, records)


def _copy_package(package: Path, to: Path, undo: ExitStack) -> None:
    to.parent.mkdir(parents=True, exist_ok=True)
    if os.path.lexists(to):
        remove_path(to)
    else:
        undo.callback(remove_path, to)
    if package.is_symlink():
        to.symlink_to(package.resolve())
    else:
        shutil.copytree(package, to, symlinks=True)
