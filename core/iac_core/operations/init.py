"""`init`: the backend, then the modules, then the providers."""

from iac_core import operations
from iac_core.backends.migration import init_backend
from iac_core.config.tree import Requirement
from iac_core.config.versions import Constraints
from iac_core.diagnostics import Diagnostic, Diagnostics
from iac_core.events import Phase
from iac_core.install.modules.installer import ModuleInstaller
from iac_core.install.providers.installer import install_providers, stoppable
from iac_core.operations.configuration import (
    cli_config_of,
    default_host,
    load_modules,
    providers_needed,
)
from iac_core.operations.context import OperationContext
from iac_core.operations.requests import InitRequest
from iac_core.operations.root_module import RootModule
from iac_core.operations.test_files import test_file_names
from iac_core.state.model import State


async def init_root(context: OperationContext, request: InitRequest) -> tuple[Diagnostic, ...]:
    with context.phase(Phase.INIT):
        root = context.root_module()
        # A migration takes the lock itself, and afterwards the state may be somewhere else.
        await context.release_kept_lock()
        await context.writing(lambda: _initialise(context, root, request))
    return context.run.diagnostics


def _initialise(context: OperationContext, root: RootModule, request: InitRequest) -> None:
    settings, run, data_dir = context.settings, context.run, context.sources.data_dir
    state = _init_backend(context, root, request) if request.backend else State()
    cli_config = cli_config_of(settings)
    run.report(cli_config.warnings())
    installer = None
    if request.get_modules:
        installer = ModuleInstaller(
            settings.folder,
            data_dir,
            cli_config,
            upgrade=request.upgrade,
            sink=stoppable(run.sink, context.stop.reached),
            default_host=default_host(context.sources, state),
        )
    try:
        configuration = load_modules(context, root, state, installer, standalone=False)
        needed = providers_needed(configuration, state)
        if names := test_file_names(settings):
            suite = operations.test.load_tests(context, configuration, names, installer)
            needed = {**needed, **suite.requirements()}
    finally:
        if installer:
            installer.save()
    if request.providers:
        diagnostics = Diagnostics()
        install_providers(
            settings.folder,
            data_dir,
            {source: found or Requirement(Constraints(), None) for source, found in needed.items()},
            cli_config,
            plugin_dirs=request.plugin_dirs,
            upgrade=request.upgrade,
            readonly_lock=request.readonly_lock,
            sink=run.sink,
            give_up=context.stop.reached,
            diagnostics=diagnostics,
        )
        diagnostics.raise_errors()
        run.report(diagnostics)


def _init_backend(context: OperationContext, root: RootModule, request: InitRequest) -> State:
    backend = init_backend(
        context.settings.folder,
        context.settings.environ,
        root.module.backend,
        root.module.encryption,
        root.loader.static_context(),
        overrides=request.backend_config,
        migrate=request.migrate_state,
        force_copy=request.force_copy,
        reconfigure=request.reconfigure,
        create_workspace=request.create_workspace,
        confirm=request.confirm,
        locking=context.locking,
        sink=context.run.sink,
        report=context.run.report,
    )
    return backend.state_manager(context.sources.workspace).read()
