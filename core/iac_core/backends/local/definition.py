"""This module defines the local backend's arguments, and which state they name."""

import os
from pathlib import Path

from iac_core.backends.arguments import arguments
from iac_core.backends.identity import StateIdentity
from iac_core.backends.local.storage import LocalStorage
from iac_core.backends.protocol import BackendType
from iac_core.config.options import Options
from iac_core.values.types import STRING


class _Local:
    arguments = arguments({STRING: "path workspace_dir"})
    locating = frozenset({"path", "workspace_dir"})

    def state_identity(self, options: Options, folder: Path, workspace: str) -> StateIdentity:
        path = self.connect(options, folder).path_of(workspace)
        if "\0" in path:
            raise options.invalid("a path cannot hold a null character")
        real = os.path.realpath(folder / path)
        return StateIdentity(real, Path(real))

    def connect(self, options: Options, folder: Path) -> LocalStorage:
        return LocalStorage(folder, options.text("path"), options.text("workspace_dir"))


BACKEND_TYPE: BackendType = _Local()
