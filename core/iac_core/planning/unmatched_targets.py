"""Warns of a `-target`, `-exclude` or `-replace` that matches nothing, and may be misspelt."""

from collections.abc import Collection, Iterable, Mapping

from iac_core.addresses.resources import (
    ConfigAddress,
    InstanceAddress,
    Mode,
    ModulePath,
    ObjectAddress,
    Target,
    path_prefix,
)
from iac_core.config.tree import Configuration
from iac_core.diagnostics import Diagnostics, did_you_mean
from iac_core.evaluation.graph import Node, OrphanNode, ResourceNode
from iac_core.evaluation.targeting import touches
from iac_core.plans.model import Action, Change
from iac_core.state.model import State

_UNREPLACEABLE = (Action.DELETE, Action.FORGET, Action.READ)


def unmatched(targets: Iterable[Target], configuration: Configuration, state: State) -> Diagnostics:
    """Warns of each target whose block is not there. Keys are not known until the walk."""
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
    """Warns of each target whose keys lead to no instance. Only those of `nodes` are all known."""
    blocks = [node.address for node in nodes if isinstance(node, ResourceNode | OrphanNode)]
    found = Diagnostics()
    for target in targets:
        is_checkable = target.has_key and any(touches(target, block) for block in blocks)
        if is_checkable and not any(map(target.contains, known)):
            found.warning("Address matches no object", f"There is nothing at {target}.")
    return found


def unmatched_replacements(
    addresses: Iterable[InstanceAddress], changes: Mapping[ObjectAddress, Change], state: State
) -> Diagnostics:
    """Warns of each `-replace` that names no instance that the plan keeps or creates."""
    found = Diagnostics()
    for address in addresses:
        change = changes.get(ObjectAddress(address))
        if change is None or change.action in _UNREPLACEABLE:
            advice = _advice(address, changes, state)
            found.warning("Nothing to replace", f"-replace names {address}, {advice}")
    return found


def _advice(address: InstanceAddress, changes: Mapping[ObjectAddress, Change], state: State) -> str:
    if address.resource.mode is not Mode.MANAGED:
        return "but only a managed resource can be replaced."
    if ObjectAddress(address) in changes:
        return "which the configuration no longer has."
    if ObjectAddress(address) in state.objects:
        return "which this plan leaves out. Target it too, or stop excluding it."
    kept = [c for c in changes.values() if c.action not in _UNREPLACEABLE]
    if moved := next((c for c in kept if c.moved_from == address), None):
        return f"which moves to {moved.address}. Name it by its new address."
    instances = sorted((change.address.instance for change in kept), key=InstanceAddress.order)
    namesakes = [each for each in instances if each.resource == address.resource]
    if same_block := [each for each in namesakes if each.config == address.config]:
        return (
            "which is not an instance of this resource. Name each instance with its keys, as in "
            f"{same_block[0]}."
        )
    if namesakes:
        return f'which is not in this plan. Did you mean "{namesakes[0]}"?'
    blocks = {str(each.config) for each in instances}
    return f"which is not in this plan.{did_you_mean(str(address.config), blocks)}"


def _module_name(path: ModulePath) -> str:
    return path_prefix(path).removesuffix(".")
