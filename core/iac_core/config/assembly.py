"""Checks what can be checked only once all of a configuration's modules are loaded."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from iac_core.addresses.providers import ProviderAddress, ProviderSource
from iac_core.addresses.resources import ConfigAddress, ModulePath, path_prefix
from iac_core.config.imports import imported_block
from iac_core.config.meta_arguments import implied_provider
from iac_core.config.module_calls import check_arguments
from iac_core.config.provider_checks import check_bindings, check_declarations
from iac_core.config.snapshot import Snapshot
from iac_core.config.tree import Configuration, ModuleNode, Requirement
from iac_core.config.versions import Constraints
from iac_core.diagnostics import Diagnostics, Range

_ANY_VERSION = Constraints()


def assemble(modules: dict[ModulePath, ModuleNode], snapshot: Snapshot) -> Configuration:
    blocks = {
        ProviderAddress(source, node.path, alias): block
        for node in modules.values()
        for (source, alias), block in node.provider_blocks.items()
    }
    configuration = Configuration(modules[()], modules, snapshot, {}, blocks)
    wanted = (
        (node.provider_source(name), Requirement(constraints, range))
        for node in modules.values()
        for name, constraints, range in _wanted(node, configuration)
    )
    return replace(configuration, requirements=merged(wanted))


def merged(
    wanted: Iterable[tuple[ProviderSource, Requirement]],
) -> dict[ProviderSource, Requirement]:
    """Returns each provider with all its constraints, and the first place that asks for it."""
    found: dict[ProviderSource, Requirement] = {}
    for source, each in wanted:
        known = found.setdefault(source, each)
        if each.constraints:
            found[source] = Requirement(known.constraints & each.constraints, known.range)
    return found


def _wanted(
    node: ModuleNode, configuration: Configuration
) -> Iterator[tuple[str, Constraints, Range]]:
    module = node.module
    for required in module.required_providers.values():
        yield required.name, required.constraints, required.range
    for block in module.providers.values():
        yield block.name, block.constraints, block.range
    for resource in module.resources.values():
        yield resource.provider.name, _ANY_VERSION, resource.range
    for each in module.imports:
        if not each.modules and configuration.resource(imported_block(each)) is None:
            provider = each.provider or implied_provider(each.resource.type, each.range)
            yield provider.name, _ANY_VERSION, each.range


def check_structure(configuration: Configuration, diagnostics: Diagnostics) -> None:
    """Reports the mistakes that stop even `init`."""
    for node in configuration.modules.values():
        if node.parent:
            _check_child(node, diagnostics)
    for node in _whole(configuration):
        check_declarations(node, diagnostics)
    _check_import_providers(configuration, diagnostics)


def check_uses(configuration: Configuration, standalone: bool, diagnostics: Diagnostics) -> None:
    """Reports the mistakes that `init` lets pass, so that unfinished code can be initialised."""
    for node in configuration.modules.values():
        if node.call and node.module.is_whole:
            check_arguments(node.call, node.module, diagnostics)
        if standalone:
            _check_removed(node, configuration, diagnostics)
    for node in _whole(configuration):
        check_bindings(node, configuration.root if standalone else None, diagnostics)


def _whole(configuration: Configuration) -> list[ModuleNode]:
    """Returns the modules that loaded whole. In others, a faulty block would seem to be missing."""
    whole: dict[ModuleNode, None] = {}
    for node in configuration.modules.values():
        if node.module.is_whole and (node.parent is None or node.parent in whole):
            whole[node] = None
    return list(whole)


def _check_child(node: ModuleNode, diagnostics: Diagnostics) -> None:
    for each in node.module.imports:
        diagnostics.error(
            "Import block in a child module",
            f"Move it to the root module, and start its address with {node}.",
            each.range,
        )
    for block in (node.module.backend, node.module.encryption):
        if block:
            diagnostics.warning(
                f"The {block.type} block of a child module has no effect",
                "The root module alone says how the state is kept.",
                block.header,
            )


def _check_removed(
    node: ModuleNode, configuration: Configuration, diagnostics: Diagnostics
) -> None:
    for removed in node.module.removed:
        path, name = node.path + removed.target.module.path, removed.target.resource
        if name:
            resource = configuration.resource(ConfigAddress(path, name))
            place = resource.range if resource else None
        else:
            called = configuration.modules.get(path)
            place = called.call.range if called and called.call else None
        if place:
            diagnostics.error(
                "Removed object is still declared",
                f"{path_prefix(node.path)}{removed.target} is declared at {place}. Delete either "
                "that block or this one.",
                removed.range,
            )


def _check_import_providers(configuration: Configuration, diagnostics: Diagnostics) -> None:
    for each in configuration.root.module.imports:
        resource = configuration.resource(imported_block(each))
        if not (resource and each.provider):
            continue
        if not resource.provider.written or str(resource.provider) != str(each.provider):
            diagnostics.error(
                "Invalid import provider argument",
                f"The block of {resource.name}, at {resource.range}, chooses the provider. Set "
                f"provider = {each.provider} there, or remove it here.",
                each.provider.range,
            )
