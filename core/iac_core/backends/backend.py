"""A backend that is configured lists its workspaces, and gives each a state manager."""

import os
from functools import partial
from pathlib import Path

from iac_core.addresses.resources import Mode
from iac_core.backends.local.storage import STATE_FILE, WORKSPACE_DIR
from iac_core.backends.locks import AT_ONCE, Locking
from iac_core.backends.protocol import DEFAULT_WORKSPACE, StateClient, Storage
from iac_core.backends.state_manager import LocalPaths, StateManager, journal_beside
from iac_core.backends.workspaces import check_name
from iac_core.diagnostics import Diagnostics, did_you_mean, error, reported
from iac_core.encryption.cipher import Encryption
from iac_core.state.file.codec import fingerprint
from iac_core.state.model import State

_JOURNAL = f"{STATE_FILE}.journal"


class Backend:
    def __init__(
        self, type: str, storage: Storage, encryption: Encryption, folder: Path, data_dir: Path
    ) -> None:
        self.type = type
        self.has_workspaces = storage.has_workspaces
        self.encryption = encryption
        self._storage = storage
        self._folder = folder
        self._own_dir = data_dir / "iac-tui"

    def workspaces(self) -> list[str]:
        with reported("list the workspaces", f"The {self.type} backend"):
            names = set(self._storage.workspaces())
        return [DEFAULT_WORKSPACE, *sorted(names - {DEFAULT_WORKSPACE})]

    def state_manager(self, workspace: str) -> StateManager:
        client = self._storage.client(check_name(workspace))
        paths = self._local_paths(client, workspace)
        return StateManager(client, workspace, self.encryption.state, paths, self.find_journals)

    def _local_paths(self, client: StateClient, workspace: str) -> LocalPaths:
        errored = self._folder / "errored.tfstate"
        if file := client.file:
            journal, link = journal_beside(file.path), None
            usual = "" if workspace == DEFAULT_WORKSPACE else f"{WORKSPACE_DIR}/{workspace}"
            if journal != self._folder.resolve() / usual / _JOURNAL:
                link = self._own_dir / f"{workspace}-{_short_hash(str(journal))}.tfstate.journal"
            return LocalPaths(file.path, journal, file.backup, errored, link)
        name = f"{workspace}-{_short_hash(client.description)}"
        location = f"-{_short_hash(client.location_id)}" if client.location_id else ""
        journal = self._own_dir / f"{name}{location}.tfstate.journal"
        return LocalPaths(self._own_dir / f"{name}.tfstate", journal, None, errored)

    def find_journals(self, manager: StateManager, diagnostics: Diagnostics) -> None:
        """The backend warns of the journals in this folder that no workspace would read."""
        found = (
            self._folder / _JOURNAL,
            *(self._folder / WORKSPACE_DIR).glob(f"*/{_JOURNAL}"),
            *self._own_dir.glob("*.tfstate.journal"),
        )
        others = {path.resolve() for path in found if path.exists()}
        own = manager.paths.journal
        if not others or not (others := others - {own.resolve()}):
            return
        from iac_core.backends.stray_journals import adopt, warn_if_stray

        if not manager.file and not own.exists():
            alike = (path for path in others if path.name.startswith(manager.paths.stem.stem))
            adopt(own, alike, manager.cipher, manager.current.data)
        for path in sorted(filter(Path.exists, others)):
            is_own = partial(self._keeps_journal_at, path)
            warn_if_stray(path, is_own, manager.cipher, lambda: manager.current.state, diagnostics)

    def _keeps_journal_at(self, path: Path, workspace: str) -> bool:
        if workspace != DEFAULT_WORKSPACE and not self.has_workspaces:
            return False
        return (
            self._local_paths(self._storage.client(workspace), workspace).journal.resolve() == path
        )

    def require_workspace(self, name: str) -> None:
        if name not in (names := self.workspaces()):
            raise error(
                "No such workspace",
                f'Workspace "{name}" doesn\'t exist.{did_you_mean(name, names)} '
                'Create one with "iac-tui workspace new".',
            )

    def create_workspace(
        self, name: str, state: State | None = None, *, locking: Locking = AT_ONCE
    ) -> None:
        if name in self.workspaces():
            raise error(f'Workspace "{name}" already exists', "Select it, or choose another name.")
        manager = self.state_manager(name)
        with manager.locked("workspace-new", locking):
            if state is not None:
                manager.push(state)
            elif manager.file:
                with reported("create the workspace", manager.description):
                    manager.file.path.parent.mkdir(parents=True, exist_ok=True)
            else:
                manager.write(manager.read())

    def delete_workspace(
        self, name: str, *, force: bool = False, locking: Locking = AT_ONCE
    ) -> None:
        """Without `force`, a workspace that still manages objects is refused."""
        self.require_workspace(name)
        if name == DEFAULT_WORKSPACE:
            raise error("Workspace cannot be deleted", 'The workspace "default" always exists.')
        manager = self.state_manager(name)
        with manager.locked("workspace-delete", locking):
            if not force:
                _require_no_objects(name, manager.recover(Diagnostics()))
            manager.delete()


def _short_hash(text: str) -> str:
    return fingerprint(os.fsencode(text))[:12]


def _require_no_objects(workspace: str, state: State) -> None:
    managed = [at for at in state.objects if at.instance.resource.mode is Mode.MANAGED]
    if managed:
        listing = "".join(f"  {address}\n" for address in managed)
        raise error(
            "Workspace is not empty",
            f'The workspace "{workspace}" still manages:\n{listing}'
            "Destroy these first, or add -force to forget them.",
        )
