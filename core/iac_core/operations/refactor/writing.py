"""Writes a refactoring, so that one which is cut off at any point can be finished.

Each new text waits in a hidden file beside its own. Then a record commits to the whole, and
these steps follow, each of which can be repeated: the destination's code, its state, the
source's state, and the source's code. So no state ever holds an object without its code.
"""

import fcntl
import os
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from iac_core import disk
from iac_core.addresses.parsing import parse_target
from iac_core.backends.state_manager import StateManager
from iac_core.config.files import is_override
from iac_core.diagnostics import Diagnostic, DiagnosticError, Severity, error, reported
from iac_core.operations.context import OperationContext
from iac_core.operations.cut_off import PENDING
from iac_core.operations.refactor import installed_modules, undo_log
from iac_core.operations.refactor.model import Refactoring, StatePlace, Transfer
from iac_core.operations.refactor.records import VERSION, Versioned, read_record, write_record
from iac_core.operations.refactor.scope import (
    digest,
    digest_on_disk,
    settings_in,
    with_own_root,
    with_root,
)
from iac_core.operations.sources import Sources
from iac_core.refactoring.source.editor import FileEdit, exact_bytes
from iac_core.repository.loading import load_repository
from iac_core.runtime.settings import Settings
from iac_core.state.model import State
from iac_core.state.transfer import copy_objects, drop_objects, objects_of


class _File(Struct, frozen=True):
    path: str
    """The path is relative to the top."""
    before: str
    """This is the digest of the text that is replaced."""
    is_removed: bool
    is_first: bool
    """The file is the destination's, and changes before any state does."""


class _Pending(Versioned, frozen=True):
    """Lies in the root where the refactoring began. The other root of a move has a pointer."""

    owner: str
    """This is the directory of the whole record, from the one that this lies in."""
    title: str = ""
    top: str = ""
    files: tuple[_File, ...] = ()
    transfer: Transfer | None = None


class _Side(Struct, frozen=True):
    context: OperationContext
    manager: StateManager
    state: State


def _waiting(path: Path) -> Path:
    return path.with_name(f".{path.name}.refactored")


async def write(context: OperationContext, refactoring: Refactoring) -> None:
    settings, top, transfer = context.settings, refactoring.top, refactoring.transfer
    folder = settings.folder.resolve()
    await finish(context)
    async with _alone(context, folder), _locked(context, top, transfer) as sides:
        for path, known in refactoring.read.items():
            if digest_on_disk(path) != known:
                name = os.path.relpath(path, folder)
                detail = (
                    f"{name} has changed since the edits were checked, so nothing was written. Try "
                    "again."
                )
                raise error("A file has changed", detail)
        places = (transfer.source, transfer.destination) if transfer else ()
        for side, place in zip(sides, places, strict=True):
            if (side.state.lineage, side.state.serial) != (place.lineage, place.serial):
                detail = f"{place.root} has been applied since the edits were checked. Try again."
                raise error("The state has changed", detail)
        first = (top / transfer.destination.folder).resolve() if transfer else None
        files = tuple(
            _File(
                os.path.relpath(e.path, top),
                digest(e.before),
                e.after is None,
                e.path.parent == first,
            )
            for e in sorted(refactoring.files, key=lambda edit: _order(edit, refactoring, first))
        )
        pending = _Pending(
            VERSION, ".", refactoring.title, os.path.relpath(top, folder), files, transfer
        )
        kept = undo_log.entries(settings)
        others = [each for each in _folders(top, transfer) if each != folder]
        if busy := next((other for other in others if (other / PENDING).exists()), None):
            raise error("Another refactoring is unfinished", f"Run a plan in {busy} first.")
        _stage(refactoring.files)
        installed_modules.install(refactoring.module_copies)
        if not refactoring.is_undo:
            undo_log.store(settings, [*kept, undo_log.entry_for(settings, refactoring)])
        with reported("record the refactoring", str(folder / PENDING)):
            for other in others:
                write_record(other / PENDING, _Pending(VERSION, os.path.relpath(folder, other)))
            write_record(folder / PENDING, pending)
        await _carry_out(folder, pending, sides)
        if refactoring.is_undo:
            undo_log.store(settings, kept[:-1])
    context.run.raise_errors()


def _order(edit: FileEdit, refactoring: Refactoring, destination: Path | None) -> bool:
    """No new name is ever without its `moved` block, and no override without what it overrides."""
    if destination:
        return is_override(edit.path.name) == (edit.path.parent == destination)
    return ("moved" in edit.path.name) == refactoring.is_undo


async def finish(context: OperationContext) -> None:
    """Finishes the refactoring that a killed run has left in this root, if there is one."""
    here = context.settings.folder.resolve()
    if not (pointer := read_record(here / PENDING, _Pending)):
        return
    folder = (here / pointer.owner).resolve()
    async with _alone(context, folder):
        if pending := read_record(folder / PENDING, _Pending):
            async with _locked(
                context, (folder / pending.top).resolve(), pending.transfer
            ) as sides:
                await _carry_out(folder, pending, sides)
            detail = f'"{pending.title}" was cut off, and has now been finished.'
            context.run.report([Diagnostic(Severity.WARNING, "Finished a refactoring", detail)])
        # A pointer alone was left before anything had changed, or after all had.
        with reported("remove the file", str(here / PENDING)):
            (here / PENDING).unlink(missing_ok=True)


@asynccontextmanager
async def _alone(context: OperationContext, folder: Path) -> AsyncIterator[None]:
    """Waits for any other run that is writing or finishing this root's refactoring."""
    with reported("open the directory of a refactoring", str(folder)):
        descriptor = os.open(folder, os.O_RDONLY)
    try:
        await context.reading(lambda: fcntl.flock(descriptor, fcntl.LOCK_EX))
        yield
    finally:
        os.close(descriptor)


def _folders(top: Path, transfer: Transfer | None) -> list[Path]:
    places = (transfer.source, transfer.destination) if transfer else ()
    return [(top / place.folder).resolve() for place in places]


@asynccontextmanager
async def _locked(
    context: OperationContext, top: Path, transfer: Transfer | None
) -> AsyncIterator[list[_Side]]:
    """Holds the locks of the source and the destination, if there is a move."""
    sides: list[_Side] = []
    async with AsyncExitStack() as locks:
        for place in (transfer.source, transfer.destination) if transfer else ():
            sources = await context.reading(partial(_sources_of, context.settings, top, place))
            own = replace(context, sources=sources)
            manager = (await own.backend(own.root_module())).state_manager(place.workspace)
            await locks.enter_async_context(own.locked(manager, "refactor-move"))
            sides.append(_Side(own, manager, await own.read_state(manager)))
            if place.lineage not in ("", sides[-1].state.lineage):
                detail = f"{place.root} no longer leads to the state that the move began with."
                raise error("The state has changed", detail)
        yield sides


def _sources_of(settings: Settings, top: Path, place: StatePlace) -> Sources:
    repository, own = with_own_root(load_repository(top, settings.environ), settings)
    root = repository.roots.get(place.root)
    root = root or with_root(repository, (top / place.folder).resolve(), place.workspace)[1]
    found = settings_in(root, own, settings)
    return Sources(replace(found, environ={**found.environ, "TF_WORKSPACE": place.workspace}))


def _stage(files: Sequence[FileEdit]) -> None:
    try:
        for edit in files:
            with reported("write the file", edit.name):
                data, waiting = exact_bytes(edit.after or ""), _waiting(edit.path)
                if edit.before is None:
                    disk.write_file(waiting, data, mode=disk.USUAL)
                else:
                    disk.write_like(waiting, data, edit.path)
                    disk.sync_folder(waiting.parent)
    except DiagnosticError:
        for edit in files:
            with suppress(OSError):
                _waiting(edit.path).unlink()
        raise


async def _carry_out(folder: Path, pending: _Pending, sides: Sequence[_Side]) -> None:
    top = (folder / pending.top).resolve()
    for file in pending.files:
        path = top / file.path
        expected = {file.before, ""} if file.is_removed else {file.before}
        if _waiting(path).exists() and digest_on_disk(path) not in expected:
            raise error(
                "Cannot finish a refactoring",
                f'"{pending.title}" was cut off, and {path} has been edited since. Bring the '
                f"changes of {_waiting(path).name} into it, delete that file, and run this again.",
            )
    _install(top, [file for file in pending.files if file.is_first])
    if pending.transfer:
        await _transfer(pending.title, pending.transfer, *sides)
    _install(top, [file for file in pending.files if not file.is_first])
    with reported("remove the file", str(folder / PENDING)):
        for each in (folder, *_folders(top, pending.transfer)):
            (each / PENDING).unlink(missing_ok=True)
            disk.sync_folder(each)


def _install(top: Path, files: Sequence[_File]) -> None:
    for file in files:
        path = top / file.path
        with reported("write the file", str(path)):
            if not _waiting(path).exists():
                continue
            if file.is_removed:
                path.unlink(missing_ok=True)
                _waiting(path).unlink()
            else:
                os.replace(_waiting(path), path)
            disk.sync_folder(path.parent)


async def _transfer(title: str, transfer: Transfer, source: _Side, destination: _Side) -> None:
    target = parse_target(transfer.address)
    moving, arrived = objects_of(source.state, target), objects_of(destination.state, target)
    if not moving:
        return
    module = destination.context.root_module().module
    if (
        target.resource not in module.resources
        and not set(target.module.path) & module.calls.keys()
    ):
        raise error(
            "Cannot finish a refactoring",
            f'"{title}" was cut off, and the code of {target} has since left '
            f"{transfer.destination.root}. Put it back there, and run this again.",
        )
    has_moved_on = source.state.serial != transfer.source.serial
    for address in moving.keys() & arrived.keys() if has_moved_on else ():
        if moving[address].attributes != arrived[address].attributes:
            raise error(
                "Cannot finish a refactoring",
                f'"{title}" was cut off, and the two states now differ about {address}. Forget '
                'the outdated one with "iac-tui state rm", and run this again.',
            )
    copy_objects(source.state, destination.state, target)
    drop_objects(source.state, target)
    for side in (destination, source):
        await side.context.writing(side.manager.back_up)
        await side.context.writing(partial(side.manager.write, side.state))
