"""The `providers lock` and `providers mirror` operations fetch packages for many platforms."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from msgspec import Struct

from iac_core.addresses.parsing import parse_provider_source
from iac_core.addresses.providers import ProviderSource
from iac_core.config.tree import Requirement
from iac_core.diagnostics import collecting, did_you_mean, error, raising
from iac_core.install.platform import PLATFORM
from iac_core.install.providers.filesystem_mirror import FilesystemMirror
from iac_core.install.providers.installer import stoppable
from iac_core.install.providers.lock_file import LockFile
from iac_core.install.providers.network_mirror import NetworkMirror
from iac_core.install.providers.oci_mirror import OciMirror, flag_address
from iac_core.install.providers.origins import Origin
from iac_core.install.providers.platforms import PlatformFetcher, write_indexes
from iac_core.install.providers.registry import ProviderRegistry
from iac_core.install.registry_client import Registry
from iac_core.operations.configuration import cli_config_of, load_modules
from iac_core.operations.context import OperationContext
from iac_core.state.model import State


class LockRequest(Struct, frozen=True):
    """The flags and operands of `providers lock`. The defaults are this platform, and all."""

    platforms: tuple[str, ...] = ()
    providers: tuple[str, ...] = ()
    fs_mirror: str = ""
    net_mirror: str = ""
    oci_mirror: str = ""


class MirrorRequest(Struct, frozen=True):
    """The flags and the operand of `providers mirror`. The default platform is this one."""

    directory: str
    platforms: tuple[str, ...] = ()
    use_lock_file: bool = True


async def lock_providers(context: OperationContext, request: LockRequest) -> bool:
    folder = context.settings.folder
    registry = Registry(cli_config_of(context.settings))
    if sum(map(bool, (request.fs_mirror, request.net_mirror, request.oci_mirror))) > 1:
        detail = "One of -fs-mirror, -net-mirror and -oci-mirror cannot be used with another."
        raise error("Conflicting options", detail)
    wanted, old = _requirements(context, request.providers), LockFile.read(folder)
    fetchers = {
        source: _fetcher(context, request.platforms, _origin(request, source, folder, registry))
        for source in wanted
    }

    def lock_all() -> LockFile:
        providers = dict(old.providers)
        with raising() as diagnostics:
            for source, requirement in wanted.items():
                with collecting(diagnostics):
                    fetcher = fetchers[source]
                    providers[source] = fetcher.lock(source, requirement, providers.get(source))
        return LockFile(providers, old.header)

    new = await context.reading(lock_all)
    if new != old:
        new.write(folder)
    return new != old


async def mirror_providers(context: OperationContext, request: MirrorRequest) -> None:
    folder = context.settings.folder
    registry = Registry(cli_config_of(context.settings))
    fetcher = _fetcher(context, request.platforms, partial(ProviderRegistry, registry))
    wanted = _requirements(context, ())
    locked = LockFile.read(folder).providers if request.use_lock_file else {}
    if locked and (missing := ", ".join(str(each) for each in wanted if each not in locked)):
        detail = f'The lock file selects no version of {missing}. Run "iac-tui init".'
        raise error("Inconsistent dependency lock file", detail)

    def mirror_all() -> None:
        into = folder / request.directory
        with raising() as diagnostics:
            for source, requirement in wanted.items():
                with collecting(diagnostics):
                    fetcher.mirror(source, requirement, locked.get(source), into)
            with collecting(diagnostics):
                write_indexes(into)

    await context.writing(mirror_all)


def _origin(
    request: LockRequest, source: ProviderSource, folder: Path, registry: Registry
) -> Callable[[str], Origin]:
    if request.oci_mirror:
        return partial(OciMirror, flag_address(request.oci_mirror, source), registry)
    if request.fs_mirror:
        return partial(FilesystemMirror, folder / request.fs_mirror)
    if not request.net_mirror:
        return partial(ProviderRegistry, registry)
    if not request.net_mirror.startswith("https://"):
        raise error("Invalid network mirror URL", "-net-mirror needs an https address.")
    return partial(NetworkMirror, request.net_mirror, registry)


def _fetcher(
    context: OperationContext,
    platforms: Sequence[str],
    origin: Callable[[str], Origin],
) -> PlatformFetcher:
    for platform in platforms:
        if not re.fullmatch(r"[a-z0-9]+_[a-z0-9]+", platform):
            detail = f'"{platform}" is not a system and an architecture, such as {PLATFORM}.'
            raise error("Invalid target platform", detail)
    origins = {platform: origin(platform) for platform in platforms or [PLATFORM]}
    progress = stoppable(context.run.sink, context.stop.reached)
    return PlatformFetcher(origins, progress, context.run.report)


def _requirements(
    context: OperationContext, only: Sequence[str]
) -> dict[ProviderSource, Requirement]:
    """Returns the providers that have packages, of those that are named or else of all."""
    configuration = load_modules(context, context.root_module(), State(), standalone=False)
    required = configuration.requirements
    named = [parse_provider_source(text, configuration.root.default_host) for text in only]
    for source in named:
        if source not in required:
            hint = did_you_mean(str(source), map(str, required))
            detail = f"The configuration does not require the provider {source}.{hint}"
            raise error("Invalid provider argument", detail)
    return {
        source: required[source] for source in sorted(named or required) if not source.is_built_in
    }
