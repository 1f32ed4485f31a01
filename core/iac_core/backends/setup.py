"""This module opens the backend that init prepared. The default one costs no further imports."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from iac_core.backends.backend import Backend
from iac_core.backends.local.storage import STATE_FILE, LocalStorage
from iac_core.backends.protocol import DEFAULT_BACKEND, PathFlags, Storage
from iac_core.backends.workspaces import data_dir
from iac_core.diagnostics import Code, error
from iac_core.encryption.cipher import Encryption

if TYPE_CHECKING:
    from iac_core.backends.declaration import Declaration
    from iac_core.hcl.body import Block
    from iac_core.hcl.eval.context import Context


def record_path(folder: Path, environ: Mapping[str, str]) -> Path:
    return data_dir(folder, environ) / STATE_FILE


def open_backend(
    folder: Path,
    environ: Mapping[str, str],
    block: "Block | None",
    encryption: "Block | None",
    context: "Context",
    *,
    state_path: str = "",
    state_out: str = "",
    backup: str = "",
) -> Backend:
    ciphers = load_encryption(encryption, context, folder, environ)
    path = record_path(folder, environ)
    declaration = _initialised(block, context, path) if block or path.exists() else None
    return connect(declaration, folder, environ, ciphers, PathFlags(state_path, state_out, backup))


def load_encryption(
    block: "Block | None", context: "Context", folder: Path, environ: Mapping[str, str]
) -> Encryption:
    if block is None and not environ.get("TF_ENCRYPTION", "").strip():
        return Encryption()
    from iac_core.encryption.block import read_encryption

    return read_encryption(block, context, folder, environ)


def connect(
    declaration: "Declaration | None",
    folder: Path,
    environ: Mapping[str, str],
    encryption: Encryption,
    flags: PathFlags | None = None,
) -> Backend:
    type = declaration.type if declaration else DEFAULT_BACKEND
    storage: Storage = declaration.connect(folder, environ) if declaration else LocalStorage(folder)
    if flags and (redirected := storage.with_path_flags(flags)):
        storage = redirected
    elif flags and flags != PathFlags() and flags != PathFlags(backup="-"):
        raise error(
            "Flag needs the local backend",
            f"-state, -state-out and -backup name local files, but this backend is {type}.",
        )
    return Backend(type, storage, encryption, folder, data_dir(folder, environ))


def _initialised(block: "Block | None", context: "Context", path: Path) -> "Declaration | None":
    from iac_core.backends.declaration import Declaration
    from iac_core.backends.init_record import read_record

    declared = Declaration.read(block, context) if block else None
    record = read_record(path)
    if record is None:
        if declared is None:
            return None
        detail = f'The {declared.type} backend is new to this directory. Run "iac-tui init".'
    elif declared and (record.was_made_from(declared) or declared.same_as(record.declaration)):
        return Declaration(declared.type, record.declaration.settings, declared.range)
    else:
        detail = (
            f"The configuration no longer matches the {record.type} backend that init set up. "
            'Run "iac-tui init" with -migrate-state to take the state along, or with '
            "-reconfigure to leave it."
        )
    raise error(
        "Backend not initialised",
        detail,
        declared.range if declared else None,
        Code.NOT_INITIALISED,
    )
