"""Finds where a root keeps its own state."""

from collections.abc import Mapping

from iac_core.backends.declaration import Declaration
from iac_core.backends.identity import StateIdentity, state_identity
from iac_core.backends.init_record import read_record
from iac_core.backends.setup import record_path
from iac_core.diagnostics import DiagnosticError, Diagnostics, error
from iac_core.repository.find_roots import declares_backend
from iac_core.repository.folders import Folder
from iac_core.repository.manifest import Manifest, RootEntry
from iac_core.repository.static_scope import StaticScope
from iac_core.repository.top import MANIFEST


class SettingsRefused(DiagnosticError):
    """The `backend_config` that `iac-tui.toml` gives does not fit the root's backend."""


def declared_backend(
    entry: RootEntry,
    manifest: Manifest,
    folder: Folder,
    scope: StaticScope,
    environ: Mapping[str, str],
) -> Declaration | None:
    """Returns a root's backend, with the settings that its block leaves out.

    Returns None if it is in a file that does not parse.

    Raises `DiagnosticError` for a mistake in the block.
    """
    block = folder.module.backend
    if block is None:
        if entry.backend_config and folder.module.is_whole:
            detail = f'The root "{entry.name}" has "backend_config", but no backend block.'
            raise _refusal(entry, manifest, detail)
        return None if declares_backend(folder) else Declaration.of("local", {})
    declared = Declaration.read(block, scope)
    if not entry.backend_config:
        record = read_record(record_path(folder.path, environ))
        if record and record.was_made_from(declared):
            return Declaration(declared.type, record.declaration.settings, declared.range)
        return declared
    try:
        return declared.overridden(entry.backend_config, folder.path, scope)
    except DiagnosticError as failure:
        first = failure.diagnostics[0]
        at = f" at {first.range}" if first.range else ""
        detail = f'In "backend_config" of the root "{entry.name}"{at}: {first.detail}'
        raise _refusal(entry, manifest, detail) from None


def own_identity(
    entry: RootEntry,
    backend: Declaration,
    environ: Mapping[str, str],
    workspace: str,
    warnings: Diagnostics,
) -> StateIdentity | None:
    """Identifies a root's state, or warns and returns None if the settings do not locate it."""
    try:
        return state_identity(
            backend.type, backend.settings.items, entry.folder, environ, workspace
        )
    except DiagnosticError as failure:
        warnings.warning(
            "Cannot locate a root's state",
            f'iac-tui cannot tell where the root "{entry.name}" keeps its state, so no remote '
            "state is "
            f"matched to it. {failure.diagnostics[0].detail} Settings that a backend leaves "
            f'out come from "iac-tui init", or from "backend_config" in {MANIFEST}.',
            backend.range,
        )
        return None


def _refusal(entry: RootEntry, manifest: Manifest, detail: str) -> SettingsRefused:
    place = manifest.file.place("roots", entry.name, "backend_config")
    return SettingsRefused(*error(f"Error in {MANIFEST}", detail, place).diagnostics)
