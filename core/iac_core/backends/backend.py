"""A configured backend: its workspaces and their stores."""

from pathlib import Path

from iac_core.addresses.resources import Mode
from iac_core.backends.ciphers import Encryption
from iac_core.backends.local import LocalSlot
from iac_core.backends.locks import AT_ONCE, Locking
from iac_core.backends.protocol import DEFAULT_WORKSPACE, Storage
from iac_core.backends.store import Places, Store
from iac_core.backends.workspaces import check_name
from iac_core.diagnostics import Diagnostics, did_you_mean, error, reported
from iac_core.state.file import fingerprint
from iac_core.state.model import State


class Backend:
    def __init__(
        self, type: str, storage: Storage, encryption: Encryption, folder: Path, data_dir: Path
    ) -> None:
        self.type = type
        self.has_workspaces = storage.has_workspaces
        self.encryption = encryption
        self._storage = storage
        self._folder = folder
        self._data_dir = data_dir

    def workspaces(self) -> list[str]:
        with reported("list the workspaces", f"The {self.type} backend"):
            names = set(self._storage.workspaces())
        return [DEFAULT_WORKSPACE, *sorted(names - {DEFAULT_WORKSPACE})]

    def store(self, workspace: str) -> Store:
        slot, rescue = self._storage.slot(check_name(workspace)), self._folder / "errored.tfstate"
        if isinstance(slot, LocalSlot):
            places = Places(slot.path, slot.backup, rescue)
        else:
            name = f"{workspace}-{fingerprint(slot.description.encode())[:12]}.tfstate"
            places = Places(self._data_dir / "iac-tui" / name, None, rescue)
        return Store(slot, workspace, self.encryption.state, places)

    def require_workspace(self, name: str) -> None:
        if name not in (names := self.workspaces()):
            raise error(
                "Workspace does not exist",
                f'There is no workspace "{name}".{did_you_mean(name, names)} '
                'Create one with "iac-tui workspace new".',
            )

    def create_workspace(
        self, name: str, state: State | None = None, *, locking: Locking = AT_ONCE
    ) -> None:
        if name in self.workspaces():
            raise error("Workspace already exists", f'There is already a workspace "{name}".')
        store = self.store(name)
        with store.locked("workspace-new", locking):
            if state is not None:
                store.push(state)
            elif self.type == "local":
                with reported("create the workspace", store.description):
                    store.places.stem.parent.mkdir(parents=True, exist_ok=True)
            else:
                store.write(store.read())

    def delete_workspace(
        self, name: str, *, force: bool = False, locking: Locking = AT_ONCE
    ) -> None:
        """Without `force`, refuses one that still manages objects."""
        self.require_workspace(name)
        if name == DEFAULT_WORKSPACE:
            raise error("Workspace cannot be deleted", 'The workspace "default" always exists.')
        store = self.store(name)
        with store.locked("workspace-delete", locking):
            if not force:
                _require_no_objects(name, store.recover(Diagnostics()))
            with reported("delete the workspace", store.description):
                self._storage.delete(name)
                store.places.journal.unlink(missing_ok=True)


def _require_no_objects(workspace: str, state: State) -> None:
    managed = [at for at in state.objects if at.instance.resource.mode is Mode.MANAGED]
    if managed:
        listing = "".join(f"  {address}\n" for address in managed)
        raise error(
            "Workspace is not empty",
            f'The workspace "{workspace}" still manages:\n{listing}'
            "Destroy these first, or add -force to forget them.",
        )
