"""Finds which stored objects use which, by the dependencies that the state records."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from iac_core.addresses.resources import ObjectAddress
from iac_core.graphs import reachable
from iac_core.plans.model import Change
from iac_core.state.model import State, StoredObject


def stored_needs(
    objects: Mapping[ObjectAddress, StoredObject], moves: Iterable[Change] = ()
) -> defaultdict[object, list[object]]:
    """Builds the graph of stored dependencies.

    Each object needs groups, and each group its members: a block, or one module's part of it.

    A dependency may still name an object that `moves` by its old address.
    """
    names = [(address.instance, address) for address in objects]
    names += [(change.moved_from, change.address) for change in moves if change.moved_from]
    paths = {str(name.config): name.module.path for name, _ in names}
    needs: defaultdict[object, list[object]] = defaultdict(list)
    for name, address in names:
        needs[str(name.config), None].append(address)
        needs[str(name.config), name.module].append(address)
    for address, stored in objects.items():
        module = address.instance.module
        for dependency in stored.dependencies:
            beside = paths.get(dependency) == module.path
            needs[address].append((dependency, module if beside else None))
    return needs


def destroyed_in_use(
    changes: Iterable[Change], state: State, users: Iterable[ObjectAddress]
) -> list[Change]:
    """Returns the changes that destroy what any of the `users` depends on, however indirectly."""
    destroys = [change for change in changes if change.action.destroys]
    if not destroys:
        return []
    used: set[object] = reachable(users, stored_needs(state.objects, destroys).__getitem__)
    return [change for change in destroys if change.address in used]
