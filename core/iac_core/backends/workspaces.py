"""The data directory records which workspace is selected."""

from collections.abc import Mapping
from pathlib import Path

from iac_core import disk
from iac_core.backends.protocol import DEFAULT_WORKSPACE
from iac_core.diagnostics import error, reported

_PUNCTUATION = "-_.~$&+=:@"


def data_dir(folder: Path, environ: Mapping[str, str]) -> Path:
    """Gives a root's data directory, which is `.terraform` unless `TF_DATA_DIR` is set."""
    return folder / (environ.get("TF_DATA_DIR") or ".terraform")


def check_name(name: str) -> str:
    allowed = name.isascii() and all(c.isalnum() or c in _PUNCTUATION for c in name)
    if not allowed or name in ("", ".", ".."):
        raise error(
            "Invalid workspace name",
            f'"{name}" cannot name a workspace. Use letters, digits and any of {_PUNCTUATION}',
        )
    return name


def current_workspace(folder: Path, environ: Mapping[str, str]) -> str:
    name, path = environ.get("TF_WORKSPACE"), data_dir(folder, environ) / "environment"
    if not name and path.exists():
        with reported("read the choice of workspace", str(path)):
            name = path.read_text("utf-8-sig", "replace").strip()
    return check_name(name or DEFAULT_WORKSPACE)


def check_selectable(environ: Mapping[str, str], name: str) -> None:
    if environ.get("TF_WORKSPACE") not in (None, "", name):
        raise error(
            "Workspace is set by TF_WORKSPACE",
            f'It selects "{environ["TF_WORKSPACE"]}". Unset it to select "{name}".',
        )


def select_workspace(folder: Path, environ: Mapping[str, str], name: str) -> None:
    """The choice is recorded whether or not the workspace exists."""
    check_selectable(environ, name)
    path = data_dir(folder, environ) / "environment"
    with reported("select the workspace", str(path)):
        disk.write_file(path, check_name(name).encode())
