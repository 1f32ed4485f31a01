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
        below, positions = path[depth:], node.module.removed_at
        targets = [(below, address.resource), *((below[:n], None) for n in range(len(below) + 1))]
        if named := [positions[target] for target in targets if target in positions]:
            found = node.module.removed[max(named)], node.path
    return found
