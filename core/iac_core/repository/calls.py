"""Finds the directories that a module calls, as far as its variables' defaults tell."""

from pathlib import Path

from iac_core.config.inputs import Inputs
from iac_core.config.module_limits import is_local
from iac_core.graphs import reachable
from iac_core.repository.folders import Folder, Folders, called_folder
from iac_core.repository.static_scope import root_scope, text_of


def called_locally(folder: Folder) -> dict[str, Path]:
    """Returns the directory of each call that has a local source, by the call's name."""
    if not folder.module.calls:
        return {}
    scope = root_scope(folder.module, folder.path, Inputs.of({}), "default")
    sources = {name: text_of(call.source, scope) for name, call in folder.module.calls.items()}
    return {n: called_folder(folder.path, s) for n, s in sources.items() if s and is_local(s)}


def called_folders(folders: Folders, path: Path) -> set[Path]:
    """Returns the local modules that a module calls, however indirectly."""
    return reachable([path], lambda each: called_locally(folders[each]).values()) - {path}
