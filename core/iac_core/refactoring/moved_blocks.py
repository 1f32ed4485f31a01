"""Finds the fewest `moved` blocks that make some moves, and no others."""

from collections import Counter
from collections.abc import Iterable, Iterator

from iac_core.addresses.resources import InstanceAddress, ModuleAddress, Target
from iac_core.config.tree import Configuration
from iac_core.plans.rename_detection import Moves


def fewest_moves(
    moves: Moves, stored: Iterable[InstanceAddress], configuration: Configuration
) -> list[tuple[Target, Target]]:
    """Returns the blocks' ends. A module or resource moves as one if all its objects go along."""
    sizes = Counter(whole for address in stored for whole in _wholes(address))
    options = {old: list(_broad(old, new, configuration)) for old, new in moves.items()}
    votes = Counter(pair for pairs in options.values() for pair in pairs)
    chosen: dict[tuple[Target, Target], None] = {}
    for old in sorted(moves, key=InstanceAddress.order):
        whole = (pair for pair in options[old] if votes[pair] == sizes[pair[0]])
        chosen[next(whole, (_exactly(old), _exactly(moves[old])))] = None
    return list(chosen)


def _exactly(address: InstanceAddress) -> Target:
    return Target(address.module, address.resource, address.key)


def _call(module: ModuleAddress, depth: int) -> Target:
    """Returns all the instances of the module call at that depth."""
    return Target(ModuleAddress(module.steps[: depth - 1]).child(module.steps[depth - 1][0]))


def _wholes(address: InstanceAddress) -> Iterator[Target]:
    yield from (_call(address.module, n + 1) for n in range(len(address.module.steps)))
    yield Target(address.module, address.resource)


def _broad(
    old: InstanceAddress, new: InstanceAddress, configuration: Configuration
) -> Iterator[tuple[Target, Target]]:
    """Yields the statements that would make this move among others, the broadest first."""
    if old.key != new.key:
        return
    ours, theirs = old.module.steps, new.module.steps
    for depth in range(1, len(ours) + 1) if old.resource == new.resource else ():
        other = len(theirs) - len(ours) + depth
        if (
            other < 1
            or ours[depth:] != theirs[other:]
            or ours[depth - 1][1] != theirs[other - 1][1]
        ):
            continue
        if old.module.path[:depth] not in configuration.modules:
            yield _call(old.module, depth), _call(new.module, other)
    if configuration.resource(old.config) is None:
        yield Target(old.module, old.resource), Target(new.module, new.resource)
