"""The `state` commands, `taint` and `force-unlock`."""

from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace

from iac_core.addresses.resources import Target
from iac_core.backends.state_manager import StateManager
from iac_core.diagnostics import error
from iac_core.operations.configuration import default_host
from iac_core.operations.context import OperationContext
from iac_core.operations.files import open_state
from iac_core.operations.sources import Sources
from iac_core.runtime.settings import Settings
from iac_core.state.edits import Move, StateEdit
from iac_core.state.model import State

_T = TypeVar("_T")


async def read(context: OperationContext) -> State:
    return await context.read_state(await context.state_manager(context.root_module()))


async def default_registry(context: OperationContext) -> str:
    return default_host(context.sources, await read(context))


async def edit(context: OperationContext, edit: StateEdit[_T], expected: State | None) -> _T:
    manager = await context.state_manager(context.root_module())
    async with context.locked(manager, edit.command):
        state = await context.read_state(manager)
        if expected and (state.lineage, state.objects) != (expected.lineage, expected.objects):
            detail = "It is no longer the one that was shown, so nothing was done. Look again."
            raise error("The state has changed", detail)
        result = edit.apply_to(state)
        await _replace(context, manager, state)
    context.run.raise_errors()
    return result


async def move_to_file(
    context: OperationContext, move: Move, backup: str, *, dry_run: bool
) -> list[tuple[Target, Target]]:
    """Writes the other state first, so that a failure leaves two records of an object, not none."""

    async def manager_of(settings: Settings) -> StateManager:
        root = replace(context, sources=Sources(settings)).root_module()
        return (await context.backend(root)).state_manager(root.sources.workspace)

    settings = context.settings
    own = await manager_of(replace(settings, state_out=""))
    other = await manager_of(
        replace(settings, state_path=settings.state_out, state_out="", backup=backup)
    )
    if other.paths.stem == own.paths.stem:
        raise error("Invalid -state-out", "It must name another file, with the local backend.")
    async with context.locked(own, move.command), context.locked(other, move.command):
        state, destination = await context.read_state(own), await context.read_state(other)
        moves = move.apply_to(state, destination)
        if not dry_run:
            await _replace(context, other, destination)
            await _replace(context, own, state)
    context.run.raise_errors()
    return moves


async def _replace(context: OperationContext, manager: StateManager, state: State) -> None:
    await context.writing(manager.back_up)
    await context.writing(lambda: manager.write(state))


async def push(context: OperationContext, source: Path | bytes, *, force: bool) -> None:
    root = context.root_module()
    state = await open_state(context, source)
    manager = await context.state_manager(root)
    async with context.locked(manager, "state-push"):
        await context.writing(lambda: manager.push(state, force=force))
    context.run.raise_errors()


async def force_unlock(context: OperationContext, lock_id: str) -> None:
    manager = await context.state_manager(context.root_module())
    await context.writing(lambda: manager.force_unlock(lock_id))
