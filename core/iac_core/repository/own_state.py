"""Where a root keeps its own state."""

from collections.abc import Mapping

from iac_core.backends.declaration import Declaration
from iac_core.backends.identity import StateIdentity, state_identity
from iac_core.backends.record import read_record
from iac_core.backends.setup import record_path
from iac_core.diagnostics import DiagnosticError, error, pointing_at
from iac_core.repository.discovery import declares_backend
from iac_core.repository.folders import Folder
from iac_core.repository.manifest import Manifest, RootEntry
from iac_core.repository.model import MANIFEST
from iac_core.repository.scope import Scope


class SettingsRefused(DiagnosticError):
    """The `backend_config` that `iac-tui.toml` gives does not fit the root's backend."""


def own_identity(
    entry: RootEntry,
    manifest: Manifest,
    folder: Folder,
    scope: Scope,
    environ: Mapping[str, str],
    workspace: str,
) -> StateIdentity:
    """Raises `DiagnosticError` if that cannot be told."""
    block = folder.module.backend
    if block is None:
        if declares_backend(folder):
            raise error("State not located", "Its backend is in a file that has a mistake.")
        if entry.backend_config and folder.module.is_whole:
            detail = f'The root "{entry.name}" has "backend_config", but no backend block.'
            raise _refusal(entry, manifest, detail)
        return state_identity("local", {}, folder.path, environ, workspace)
    declared = Declaration.read(block, scope)
    if entry.backend_config:
        try:
            declared = declared.overridden(entry.backend_config, folder.path, scope)
        except DiagnosticError as failure:
            first = failure.diagnostics[0]
            at = f" at {first.range}" if first.range else ""
            detail = f'In "backend_config" of the root "{entry.name}"{at}: {first.detail}'
            raise _refusal(entry, manifest, detail) from None
    elif (record := read_record(record_path(folder.path, environ))) and record.was_made_from(
        declared
    ):
        declared = record.declaration
    with pointing_at(block.header):
        settings = declared.settings.items
        return state_identity(declared.type, settings, folder.path, environ, workspace)


def _refusal(entry: RootEntry, manifest: Manifest, detail: str) -> SettingsRefused:
    place = manifest.file.place("roots", entry.name, "backend_config")
    return SettingsRefused(*error(f"Mistake in {MANIFEST}", detail, place).diagnostics)
