"""Init chooses the backend, and migrates the states when the backend changes."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from iac_core import disk
from iac_core.backends.backend import Backend
from iac_core.backends.declaration import Declaration
from iac_core.backends.init_record import InitRecord, read_record, write_record
from iac_core.backends.local.storage import EmptyState
from iac_core.backends.locks import AT_ONCE, Locking
from iac_core.backends.protocol import DEFAULT_WORKSPACE
from iac_core.backends.setup import connect, load_encryption, record_path
from iac_core.backends.state_manager import StateManager
from iac_core.backends.workspaces import current_workspace, select_workspace
from iac_core.diagnostics import Diagnostics, error, reported
from iac_core.events import Progressed, Sink
from iac_core.hcl.body import Block
from iac_core.hcl.eval.context import Context
from iac_core.state.file.codec import same_content
from iac_core.state.model import State


def init_backend(
    folder: Path,
    environ: Mapping[str, str],
    block: Block | None,
    encryption: Block | None,
    context: Context,
    *,
    overrides: Sequence[str] = (),
    migrate: bool = False,
    force_copy: bool = False,
    reconfigure: bool = False,
    create_workspace: bool = False,
    confirm: Callable[[str], bool] | None = None,
    locking: Locking = AT_ONCE,
    sink: Sink = lambda event: None,
    report: Callable[[Diagnostics], None] = lambda diagnostics: None,
) -> Backend:
    if migrate and reconfigure:
        raise error("Conflicting flags", "Give -migrate-state or -reconfigure, not both.")
    ciphers = load_encryption(encryption, context, folder, environ)
    path = record_path(folder, environ)
    record = None if reconfigure else read_record(path)
    declared = Declaration.read(block, context) if block else None
    new = _completed(declared, record, overrides, folder, context)
    old = record.declaration if record else None
    changed = not (new.same_as(old) if new and old else new is old)
    if changed and old and not (migrate or force_copy):
        raise error(
            "Backend has changed",
            f"This directory was initialised with other settings, for the {old.type} backend. Run "
            "init with -migrate-state to copy the state, or with -reconfigure to leave it where it "
            "is.",
            declared.range if declared else None,
        )
    backend = connect(new, folder, environ, ciphers)
    backend.workspaces()  # This shows that it answers, before anything is recorded.
    copied: list[StateManager] = []
    if changed:
        copier = _Copier((lambda _: True) if force_copy else confirm, locking, sink, report)
        source = connect(old, folder, environ, ciphers)
        copied = copier.copy_all(source, backend, current_workspace(folder, environ))
        if not backend.has_workspaces and current_workspace(folder, environ) != DEFAULT_WORKSPACE:
            select_workspace(folder, environ, DEFAULT_WORKSPACE)
    if (
        create_workspace
        and (wanted := current_workspace(folder, environ)) not in backend.workspaces()
    ):
        backend.create_workspace(wanted, locking=locking)
    if declared and new:
        write_record(path, declared, new)
        for manager in copied if old is None else ():
            _retire(manager, locking)
        backend.require_workspace(current_workspace(folder, environ))
    else:
        with reported("forget the backend's settings", str(path)):
            path.unlink(missing_ok=True)
    diagnostics = Diagnostics()
    backend.find_journals(backend.state_manager(current_workspace(folder, environ)), diagnostics)
    report(diagnostics)
    return backend


def _completed(
    declared: Declaration | None,
    record: InitRecord | None,
    overrides: Sequence[str],
    folder: Path,
    context: Context,
) -> Declaration | None:
    """What `-backend-config` gave once holds until the block changes or it is given again."""
    if declared is None:
        return None
    if record and not overrides and record.was_made_from(declared):
        return record.declaration
    return declared.overridden(overrides, folder, context)


class _Copier(Struct, frozen=True):
    confirm: Callable[[str], bool] | None
    locking: Locking
    sink: Sink
    report: Callable[[Diagnostics], None]

    def copy_all(self, source: Backend, destination: Backend, current: str) -> list[StateManager]:
        """The result lists the source's state managers whose states the destination now has."""
        names = {name: name for name in source.workspaces()}
        if not destination.has_workspaces:
            chosen = current if current in names else DEFAULT_WORKSPACE
            if left := ", ".join(name for name in names if name != chosen):
                detail = f"The new backend holds only one state. These stay in the old one: {left}."
                self.sink(Progressed(detail))
            names = {chosen: DEFAULT_WORKSPACE}
        pairs = [
            (source.state_manager(old), destination.state_manager(new))
            for old, new in names.items()
        ]
        return [old for old, new in pairs if not _is_one_state(old, new) and self._copy(old, new)]

    def _copy(self, source: StateManager, destination: StateManager) -> bool:
        if _recovered(source, Diagnostics()).is_empty:
            return False
        with (
            source.locked("migration source", self.locking),
            destination.locked("migration destination", self.locking),
        ):
            diagnostics = Diagnostics()
            state, present = _recovered(source, diagnostics), _recovered(destination, diagnostics)
            self.report(diagnostics)
            if state.lineage == present.lineage and same_content(state, present):
                return True
            if not self._agreed(source, destination, present):
                return False
            if not present.is_empty:
                self.sink(Progressed(f"Kept the replaced state in {destination.back_up()}"))
            destination.push(state, force=True)
        self.sink(Progressed(f"Copied {source.description} to {destination.description}"))
        return True

    def _agreed(self, source: StateManager, destination: StateManager, present: State) -> bool:
        question = f"Copy the state in {source.description} to {destination.description}"
        if not present.is_empty:
            question += f", REPLACING the one there, which has {len(present.objects)} objects"
        if self.confirm is None:
            raise error(
                "State migration needs approval",
                f"{question}? There is no terminal to ask on. To agree, add -force-copy.",
            )
        return self.confirm(f"{question}?")


def _is_one_state(a: StateManager, b: StateManager) -> bool:
    """Descriptions leave out ports, endpoints and queries, so alike ones may name two states."""
    if a.paths.stem != b.paths.stem:
        return False
    first, second = a.read_to_replace(), b.read_to_replace()
    return first.lineage == second.lineage and same_content(first, second)


def _recovered(manager: StateManager, diagnostics: Diagnostics) -> State:
    try:
        return manager.recover(diagnostics)
    except EmptyState:
        # OpenTofu empties a local state that it has moved elsewhere.
        return manager.read_to_replace()


def _retire(manager: StateManager, locking: Locking) -> None:
    """A local state that has moved becomes its own backup, or the next init would copy it again."""
    with manager.locked("migration source", locking):
        if manager.paths.backup and manager.current.data:
            with reported("retire the local state", manager.description):
                disk.write_file(manager.paths.backup, manager.sealed(manager.current))
                manager.paths.stem.unlink()
