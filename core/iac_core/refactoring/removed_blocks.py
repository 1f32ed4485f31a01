"""Finds the `removed` block, if any, that covers an object which is no longer declared."""

from iac_core.addresses.resources import InstanceAddress, ModulePath
from iac_core.config.blocks import Provisioner, Removed
from iac_core.config.tree import Configuration


def removal_for(
    configuration: Configuration, address: InstanceAddress
) -> tuple[Removed, ModulePath] | None:
    """Returns the last `removed` block that covers an object, and the module that holds it."""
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


def destroy_provisioners(
    configuration: Configuration, address: InstanceAddress
) -> tuple[list[Provisioner], ModulePath]:
    """Returns the destroy provisioners of a resource or its `removed` block, and their module."""
    if block := configuration.resource(address.config):
        return [each for each in block.provisioners if each.on_destroy], address.module.path
    removal = removal_for(configuration, address)
    return (list(removal[0].provisioners), removal[1]) if removal else ([], ())
