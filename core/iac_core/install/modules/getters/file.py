"""Modules at absolute paths: a directory, which is linked to, or an archive."""

from pathlib import Path
from urllib.parse import unquote

from iac_core.diagnostics import error
from iac_core.install.modules.getters.archived import is_archive, unpack
from iac_core.install.modules.getters.protocol import Fetch


def get(fetch: Fetch) -> None:
    path = Path(unquote(fetch.package.url.partition("://")[2]))
    if is_archive(fetch.package) and path.is_file():
        unpack(path, fetch)
    elif path.is_absolute() and path.is_dir():
        fetch.into.symlink_to(path)
    else:
        raise error("Unreadable module directory", f"There is no directory {path}.")
