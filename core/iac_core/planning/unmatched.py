"""A misspelt `-target` plans nothing, and a misspelt `-exclude` everything."""

from collections.abc import Iterable

from iac_core.addresses.resources import ConfigAddress, Mode, ModulePath, Target, path_prefix
from iac_core.config.tree import Configuration
from iac_core.diagnostics import Diagnostics, did_you_mean
from iac_core.plans.model import Plan, PlanMode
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


def unmatched_keys(plan: Plan, state: State) -> Diagnostics:
    """A warning for each target whose keys lead to no object, now that the walk has shown them."""
    found = Diagnostics()
    keyed = [target for target in plan.options.targets if _has_key(target)]
    if not keyed or plan.prior_state is None or plan.options.mode is not PlanMode.NORMAL:
        return found
    known = {*state.objects, *plan.prior_state.objects, *(each.address for each in plan.changes)}
    for target in keyed:
        if not any(target.contains(address.instance) for address in known):
            found.warning("Target matches no object", f"There is nothing at {target}.")
    return found


def _has_key(target: Target) -> bool:
    if target.resource and target.resource.mode is Mode.EPHEMERAL:
        return False
    return target.key is not None or any(key is not None for _, key in target.module.steps)


def _module_name(path: ModulePath) -> str:
    return path_prefix(path).removesuffix(".")
