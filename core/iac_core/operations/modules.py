"""These operations list the modules that a root calls, or copy a module in as the root."""

from msgspec import Struct

from iac_core.addresses.resources import ModulePath
from iac_core.install.modules.copying import copy_module
from iac_core.install.modules.manifest import read_manifest
from iac_core.install.modules.sources import without_credentials
from iac_core.install.providers.installer import stoppable
from iac_core.operations.configuration import cli_config_of, default_host, load_modules
from iac_core.operations.context import OperationContext
from iac_core.operations.errors import NoConfiguration
from iac_core.state.model import State


class CalledModule(Struct, frozen=True):
    """A module call has the source, less any credentials, and the version that `init` installed."""

    path: ModulePath
    source: str
    version: str


async def called_modules(context: OperationContext) -> list[CalledModule]:
    root = context.root_module()
    if root.module.is_empty:
        raise NoConfiguration
    paths = sorted(filter(None, load_modules(context, root, State(), standalone=False).modules))
    manifest = read_manifest(context.sources.data_dir)
    records = ((path, manifest[".".join(path)]) for path in paths)
    return [CalledModule(path, without_credentials(r.source), r.version) for path, r in records]


async def copy_from(context: OperationContext, source: str) -> None:
    settings, host = context.settings, default_host(context.sources, State())
    progress = stoppable(context.run.sink, context.stop.reached)
    await context.writing(
        lambda: copy_module(source, settings.folder, host, cli_config_of(settings), progress)
    )
