"""A misspelt `-target` plans nothing, and a misspelt `-exclude` everything."""

from collections.abc import Collection, Iterable

from iac_core.addresses.resources import (
    ConfigAddress,
    InstanceAddress,
    ModulePath,
    Target,
    path_prefix,
)
from iac_core.config.tree import Configuration
from iac_core.diagnostics import Diagnostics, did_you_mean
from iac_core.evaluation.graph import Node, OrphanNode, ResourceNode
from iac_core.evaluation.targeting import has_key, touches
from iac_core.state.model import State


def unmatched(targets: Iterable[Target], configuration: Configuration, state: State) -> Diagnostics:
    """A warning for each whose block is not there. Keys are not known until the walk."""
    blocks = {address.instance.config for address in state.objects}
    for path, node in configuration.modules.items():
        blocks.update(ConfigAddress(path, name) for name in node.module.resources)
    paths = {block.path[:depth] for block in blocks for depth in range(len(block.path) + 1)}
    names = {*map(str, blocks), *map(_module_name, (*paths, *configuration.modules))}
    found = Diagnostics()
    for target in targets:
        path = target.module.path
        name = str(ConfigAddress(path, target.resource)) if target.resource else _module_name(path)
        if name not in names:
            detail = f"Neither the configuration nor the state has {name}."
            found.warning("Address matches nothing", detail + did_you_mean(name, names))
    return found


def unmatched_keys(
    targets: Iterable[Target], nodes: Iterable[Node], known: Collection[InstanceAddress]
) -> Diagnostics:
    """A warning for each whose keys lead to no instance. Only those of `nodes` are all known."""
    blocks = [node.address for node in nodes if isinstance(node, ResourceNode | OrphanNode)]
    found = Diagnostics()
    for target in targets:
        is_judged = has_key(target) and any(touches(target, block) for block in blocks)
        if is_judged and not any(map(target.contains, known)):
            found.warning("Address matches no object", f"There is nothing at {target}.")
    return found


def _module_name(path: ModulePath) -> str:
    return path_prefix(path).removesuffix(".")
