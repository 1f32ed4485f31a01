"""The `workspace` commands."""

from pathlib import Path

from iac_core.backends.workspaces import check_selectable, select_workspace
from iac_core.diagnostics import error
from iac_core.history.store import History
from iac_core.operations.context import OperationContext
from iac_core.operations.files import open_state


async def current(context: OperationContext) -> str:
    return context.sources.workspace


async def names(context: OperationContext) -> list[str]:
    return await context.reading((await context.backend(context.root_module())).workspaces)


async def select(context: OperationContext, name: str, *, or_create: bool) -> None:
    settings, backend = context.settings, await context.backend(context.root_module())
    check_selectable(settings.environ, name)
    if or_create and name not in await context.reading(backend.workspaces):
        await context.writing(lambda: backend.create_workspace(name, locking=context.locking))
    await context.reading(lambda: backend.require_workspace(name))
    select_workspace(settings.folder, settings.environ, name)


async def new(context: OperationContext, name: str, state_file: Path | None) -> None:
    settings, root = context.settings, context.root_module()
    check_selectable(settings.environ, name)
    state = await open_state(context, state_file) if state_file else None
    backend = await context.backend(root)
    await context.writing(lambda: backend.create_workspace(name, state, locking=context.locking))
    select_workspace(settings.folder, settings.environ, name)


async def delete(context: OperationContext, name: str, *, force: bool) -> None:
    if name == await current(context):
        raise error("Workspace is in use", f'Switch away from "{name}" before deleting it.')
    backend = await context.backend(context.root_module())
    await context.writing(
        lambda: backend.delete_workspace(name, force=force, locking=context.locking)
    )
    History(context.sources.data_dir, name).delete()
