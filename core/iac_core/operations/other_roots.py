"""Reads the states of the other roots of a root's repository, to see what they manage."""

import asyncio

from iac_core.backends.backend import Backend
from iac_core.backends.declaration import Declaration
from iac_core.backends.setup import connect, load_encryption, record_path
from iac_core.config.module import Module
from iac_core.diagnostics import DiagnosticError, Diagnostics
from iac_core.listing.managed import Managed
from iac_core.operations.context import OperationContext
from iac_core.operations.root_module import RootModule, backend_of, load_root_module
from iac_core.operations.sources import Sources
from iac_core.repository.loading import load_repository
from iac_core.repository.model import RootSpec
from iac_core.repository.top import find_top
from iac_core.runtime.settings import Settings
from iac_core.stack import with_deep_stack
from iac_core.state.model import State

_AT_ONCE = 8
_CREATE_NOTHING = ("skip_schema_creation", "skip_table_creation", "skip_index_creation")
_OF_ONE_ROOT = ("TF_WORKSPACE", "TF_DATA_DIR")


async def add_other_roots(context: OperationContext, managed: Managed) -> None:
    """Adds every workspace of every root. What cannot be read gets a warning."""
    settings = context.settings
    environ = {k: v for k, v in settings.environ.items() if k not in _OF_ONE_ROOT}
    folder, slots = settings.folder.resolve(), asyncio.Semaphore(_AT_ONCE)
    began = (settings.original_folder or folder).resolve()
    top = find_top(folder) or (began if folder.is_relative_to(began) else folder)

    def warn(what: str, failure: DiagnosticError) -> None:
        cause = next((each for each in failure.diagnostics if each.is_error), None)
        reason = f" {cause.summary}: {cause.detail}" if cause else ""
        detail = f"What {what} manages may be offered here, and must not be imported again."
        context.run.warn("A root's state was not read", detail + reason)

    async def add(root: RootSpec) -> None:
        is_own = root.folder == folder and not root.environment
        own = Settings(
            root.folder,
            {**environ, **root.environment},
            root.var_file_flags,
        )
        skipped = context.sources.workspace if is_own else None
        async with slots:
            try:
                module, states = await context.reading(
                    lambda: with_deep_stack(
                        lambda: _states(context, root, settings if is_own else own, skipped)
                    )
                )
            except DiagnosticError as failure:
                warn(f'the root "{root.name}"', failure)
                return
        for workspace, state in states.items():
            is_usual = workspace == root.workspace
            name = root.name if is_usual else f"{root.name} ({workspace})"
            managed.add_state(state, {(): module}, name)

    try:
        repository = await context.reading(lambda: load_repository(top, environ))
    except DiagnosticError as failure:
        warn("the rest of the repository", failure)
        return
    await asyncio.gather(*map(add, repository.roots.values()))


def _states(
    context: OperationContext, root: RootSpec, settings: Settings, skipped: str | None
) -> tuple[Module, dict[str, State]]:
    loaded = load_root_module(Sources(settings), context.run.secrets)
    backend = _backend(root, loaded)
    names = [name for name in backend.workspaces() if name != skipped]
    states = {name: backend.state_manager(name).recover(Diagnostics()) for name in names}
    return loaded.module, states


def _backend(root: RootSpec, loaded: RootModule) -> Backend:
    """A fresh clone has no root initialised, so a block that locates its state is enough."""
    folder, environ = loaded.sources.settings.folder, loaded.sources.settings.environ
    block, scope = loaded.module.backend, loaded.loader.static_context()
    if block is None or root.identity is None or record_path(folder, environ).exists():
        return backend_of(loaded)
    declared = Declaration.read(block, scope)
    only_reading = [f"{name}=true" for name in _CREATE_NOTHING if name in declared.settings.items]
    declared = declared.overridden([*root.backend_config, *only_reading], folder, scope)
    encryption = load_encryption(loaded.module.encryption, scope, folder, environ)
    return connect(declared, folder, environ, encryption)
