"""A root's whole configuration, with its providers made ready to evaluate it."""

from collections.abc import Mapping

from iac_core.addresses.providers import OPENTOFU_REGISTRY, TERRAFORM_REGISTRY, ProviderSource
from iac_core.addresses.resources import ModulePath
from iac_core.config.loader import ModuleLocator
from iac_core.config.module_limits import is_local
from iac_core.config.tree import Configuration, Requirement
from iac_core.diagnostics import Diagnostics, Range
from iac_core.evaluation.evaluator import EvalEnvironment
from iac_core.evaluation.graph import Graph
from iac_core.evaluation.graph_builder import build_graph
from iac_core.events import ModulesLoaded
from iac_core.install.cli_config import CliConfig
from iac_core.install.modules.installer import InstalledModules
from iac_core.install.providers.lock_file import LockFile
from iac_core.operations.context import OperationContext
from iac_core.operations.errors import MissingVariables
from iac_core.operations.root_module import RootModule
from iac_core.operations.sources import Sources
from iac_core.runtime.settings import Settings
from iac_core.state.legacy_providers import refuse_legacy_providers
from iac_core.state.model import State


def cli_config_of(settings: Settings) -> CliConfig:
    return CliConfig.load(settings.environ, settings.folder, settings.original_folder)


def default_host(sources: Sources, state: State) -> str:
    """Chooses the registry of unqualified providers. A Terraform user's stays Terraform's."""
    if sources.snapshot:
        return sources.snapshot.default_host
    hosts = {source.host for source in LockFile.read(sources.settings.folder).providers}
    hosts |= {stored.provider.source.host for stored in state.objects.values()}
    only_terraform = TERRAFORM_REGISTRY in hosts and OPENTOFU_REGISTRY not in hosts
    return TERRAFORM_REGISTRY if only_terraform else OPENTOFU_REGISTRY


def load_modules(
    context: OperationContext,
    root: RootModule,
    state: State,
    modules: ModuleLocator | None = None,
    *,
    standalone: bool = True,
) -> Configuration:
    """Loads every module that the root calls. It starts no provider."""
    sources, diagnostics = root.sources, Diagnostics()
    configuration = root.loader.load(
        modules or InstalledModules(sources.settings.folder, sources.data_dir),
        default_host(sources, state),
        diagnostics,
        standalone=standalone,
    )
    if diagnostics.has_errors and root.loader.wanted:
        raise MissingVariables(root.loader.wanted)
    diagnostics.raise_errors()
    context.run.report(diagnostics)
    folders = tuple(configuration.snapshot.folders.values())
    context.run.sink(ModulesLoaded(folders, _downloading_calls(configuration)))
    return configuration


async def load_configuration(
    context: OperationContext, root: RootModule, state: State, *, standalone: bool = True
) -> Configuration:
    """Loads every module, and the schemas of the providers that they and the state need."""
    configuration = load_modules(context, root, state, standalone=standalone)
    await context.load_providers(providers_needed(configuration, state))
    return configuration


def providers_needed(
    configuration: Configuration | None, state: State
) -> Mapping[ProviderSource, Requirement | None]:
    stored = dict.fromkeys(stored.provider.source for stored in state.objects.values())
    refuse_legacy_providers(stored)
    return stored | (configuration.requirements if configuration else {})


async def load_graph(
    context: OperationContext, root: RootModule, state: State, *, standalone: bool = True
) -> Graph:
    """Reports the configuration's mistakes to the run, and builds the rest of its graph."""
    configuration = await load_configuration(context, root, state, standalone=standalone)
    diagnostics = Diagnostics()
    graph = build_graph(configuration, context.providers.schemas, diagnostics)
    context.run.report(diagnostics)
    return graph


def environment_of(context: OperationContext, plan_time: str | None = None) -> EvalEnvironment:
    sources = context.sources
    return EvalEnvironment(
        sources.settings.folder,
        sources.cwd,
        sources.workspace,
        sources.inputs,
        context.providers,
        plan_time,
    )


def _downloading_calls(configuration: Configuration) -> dict[str, Range]:
    """Gives each downloaded module's directory, with the outermost call that downloads it."""
    calls: dict[ModulePath, Range] = {}
    for path, node in configuration.modules.items():
        if path[:-1] in calls:
            calls[path] = calls[path[:-1]]
        elif node.call and not is_local(node.source):
            calls[path] = node.call.range
    return {configuration.modules[path].module.folder: call for path, call in calls.items()}
