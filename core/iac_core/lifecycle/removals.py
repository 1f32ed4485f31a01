"""Which `removed` block, if any, speaks for an object that is no longer declared."""

from iac_core.addresses.resources import InstanceAddress, ModulePath
from iac_core.config.blocks import Removed
from iac_core.config.tree import Configuration


def removal_for(
    configuration: Configuration, address: InstanceAddress
) -> tuple[Removed, ModulePath] | None:
    """The last such block, from the root down, and the module that holds it."""
    path, found = address.module.path, None
    for depth in range(len(path) + 1):
        node = configuration.modules.get(path[:depth])
        if node is None:
            break
        for removed in node.module.removed:
            resource = removed.target.resource
            if resource is not None and resource != address.resource:
                continue
            named, below = removed.target.module.path, path[depth:]
            if named == (below if resource else below[: len(named)]):
                found = removed, node.path
    return found
