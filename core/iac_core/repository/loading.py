"""Loads a repository: its roots, what each reads, and their order."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from urllib.parse import quote

from msgspec import Struct
from msgspec.structs import replace

from iac_core.backends.protocol import DEFAULT_WORKSPACE
from iac_core.backends.workspaces import current_workspace, data_dir
from iac_core.config.inputs import Inputs, automatic_files
from iac_core.config.variable_flag import VariableFlag
from iac_core.diagnostics import DiagnosticError, Diagnostics, collecting, error
from iac_core.repository.find_roots import DiscoveredRoots, discover
from iac_core.repository.folders import Folders
from iac_core.repository.manifest import Manifest, RootEntry, read_manifest
from iac_core.repository.model import Read, Repository, RootSpec
from iac_core.repository.ordering import ordered
from iac_core.repository.own_state import SettingsRefused, declared_backend, own_identity
from iac_core.repository.reads import Reader, describe
from iac_core.repository.static_scope import root_scope
from iac_core.repository.survey import Survey
from iac_core.repository.top import MANIFEST
from iac_core.stack import with_deep_stack


class _Loaded(Struct, frozen=True):
    root: RootSpec
    reads: list[Read]
    warnings: Diagnostics


def load_repository(
    top: Path, environ: Mapping[str, str], variables: Sequence[VariableFlag] = ()
) -> Repository:
    """`variables` go to every root; a relative file among them is found from each root's folder.

    Raises `DiagnosticError` for a loop, for two roots on one state, and for a mistake in
    `iac-tui.toml` or in a flag. A mistake in a root's files stays with that root.
    """
    return with_deep_stack(lambda: ordered(*_load(top.resolve(), environ, variables, None)))


def survey_repository(
    top: Path,
    environ: Mapping[str, str],
    variables: Sequence[VariableFlag],
    only: list[Path] | None,
) -> Repository:
    """Leaves the roots unordered and the reads unmatched, so a loop elsewhere is no error.

    With `only`, those directories are the roots, and no others are looked for.
    """
    return with_deep_stack(lambda: _load(top, environ, variables, only)[0])


def _load(
    top: Path,
    environ: Mapping[str, str],
    variables: Sequence[VariableFlag],
    only: list[Path] | None,
) -> tuple[Repository, Manifest, Folders]:
    Inputs.of_flags(top, [f for f in variables if not f.is_file or os.path.isabs(f.text)])
    manifest, folders, warnings = read_manifest(top), Folders(top), Diagnostics()
    discovery = (
        DiscoveredRoots(only, frozenset())
        if only
        else discover(folders, manifest.exclude, warnings)
    )
    entries = _with_own_data_dirs(_entries(top, discovery.roots, manifest), environ)
    loaded = [_load_root(entry, manifest, folders, environ, variables) for entry in entries]
    # Only a root's own variables show which folder a computed module source names.
    called = {path for each in loaded for path in each.root.modules if path != each.root.folder}
    loaded = [e for e in loaded if e.root.name in manifest.roots or e.root.folder not in called]
    warnings.extend(warning for each in loaded for warning in each.warnings)
    found = Repository(
        top,
        {each.root.name: each.root for each in loaded},
        tuple(read for each in loaded for read in each.reads),
        tuple(warnings),
        discovery.configuration_folders,
    )
    return found, manifest, folders


def _entries(top: Path, discovered: Sequence[Path], manifest: Manifest) -> list[RootEntry]:
    entries = dict(manifest.roots)
    named = {entry.folder for entry in entries.values()}
    for folder in discovered:
        if folder not in named:
            name = os.path.relpath(folder, top)
            if name in entries:
                raise error(
                    f"Error in {MANIFEST}",
                    f'"{name}" already names the root in that directory. Choose another name.',
                    manifest.file.place("roots", name),
                )
            entries[name] = RootEntry(name, folder)
    return [entries[name] for name in sorted(entries)]


def _with_own_data_dirs(entries: list[RootEntry], environ: Mapping[str, str]) -> list[RootEntry]:
    """Roots that shared one would overwrite each other's backend, modules and workspace."""
    usual = [data_dir(entry.folder, {**environ, **entry.env}) for entry in entries]
    users = Counter(usual)
    return [
        entry if users[path] == 1 else _with_data_dir(entry, path)
        for entry, path in zip(entries, usual, strict=True)
    ]


def _with_data_dir(entry: RootEntry, shared: Path) -> RootEntry:
    name = quote(os.fsencode(entry.name), safe="").replace(".", "%2E")
    path = shared / "roots" / name
    path = path.relative_to(entry.folder) if path.is_relative_to(entry.folder) else path
    return replace(entry, env={**entry.env, "TF_DATA_DIR": str(path)})


def _load_root(
    entry: RootEntry,
    manifest: Manifest,
    folders: Folders,
    environ: Mapping[str, str],
    variables: Sequence[VariableFlag],
) -> _Loaded:
    environment = entry.env | ({"TF_WORKSPACE": entry.workspace} if entry.workspace else {})
    environ, folder = {**environ, **environment}, folders[entry.folder]
    survey = Survey(folders, Reader(entry.name, folders.top, entry.folder, environ))
    flags = [*(VariableFlag(True, name) for name in entry.var_files), *variables]
    workspace, inputs, identity, warnings = "", None, None, Diagnostics()
    with collecting(survey.errors):
        workspace = current_workspace(entry.folder, environ)
        inputs = Inputs.collect(entry.folder, environ, flags)
    module = replace(folder.module, folder=".")
    scope = root_scope(module, entry.folder, inputs, workspace or DEFAULT_WORKSPACE)
    survey.walk(scope)
    try:
        if (backend := declared_backend(entry, manifest, folder, scope, environ)) and workspace:
            identity = own_identity(entry, backend, environ, workspace, warnings)
    except SettingsRefused:
        raise
    except DiagnosticError as failure:
        survey.errors.extend(failure.diagnostics)
    if not entry.after:
        unset = [variable.name for variable in inputs.missing(module)] if inputs else []
        hint = f" Some of its variables have no value yet: {', '.join(unset)}." if unset else ""
        warnings.extend(replace(each, detail=each.detail + hint) for each in survey.unresolved)
    named = [flag.text for flag in (*automatic_files(entry.folder), *flags) if flag.is_file]
    for name in (*named, *(each for each in entry.backend_config if "=" not in each)):
        survey.files.add(name)
    root = RootSpec(
        entry.name,
        entry.folder,
        var_files=entry.var_files,
        workspace=workspace or DEFAULT_WORKSPACE,
        backend_config=entry.backend_config,
        environment=environment,
        after=entry.after,
        identity=identity,
        description=describe(identity, folders.top) if identity else "",
        modules=tuple(sorted(survey.modules)),
        files=survey.files.result(),
        variables=frozenset(module.variables),
        diagnostics=tuple(survey.errors),
    )
    return _Loaded(root, survey.reads, warnings)
