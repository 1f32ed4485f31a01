"""Implements the state commands. Each edit changes the state in place, or raises and does not."""

from collections.abc import Callable, Sequence

from msgspec import json
from msgspec.structs import replace

from iac_core.addresses.providers import ProviderSource
from iac_core.addresses.resources import InstanceAddress, Mode, ObjectAddress, Target
from iac_core.diagnostics import DiagnosticError, did_you_mean, error
from iac_core.state.model import State, StoredObject


def matching(state: State, targets: Sequence[Target] = (), id: str = "") -> list[InstanceAddress]:
    """Returns the instances of each target in turn, or all. Every target must match something."""
    instances = found = _instances(state)
    if targets:
        found = []
        for target in targets:
            inside = [at for at in instances if target.contains(at)]
            if not inside:
                raise not_in_state(state, target)
            found += inside
    if id:
        return [at for at in found if _id_of(state.objects.get(ObjectAddress(at))) == id]
    return found


def not_in_state(state: State, address: Target | InstanceAddress) -> DiagnosticError:
    hint = did_you_mean(str(address), (str(at.instance) for at in state.objects))
    return error("Not in the state", f"The state holds nothing at {address}.{hint}")


def _instances(state: State) -> list[InstanceAddress]:
    return sorted({address.instance for address in state.objects}, key=InstanceAddress.order)


def _id_of(stored: StoredObject | None) -> object:
    if stored is None:
        return None
    attributes = json.decode(stored.attributes) if stored.attributes else stored.flat_attributes
    return attributes.get("id") if isinstance(attributes, dict) else None


def remove(state: State, targets: Sequence[Target]) -> list[InstanceAddress]:
    """Forgets them, with their deposed objects. At least one target must match something."""
    instances = _instances(state)
    removed = {at: None for target in targets for at in instances if target.contains(at)}
    if targets and not removed:
        raise not_in_state(state, targets[0])
    state.objects = {at: kept for at, kept in state.objects.items() if at.instance not in removed}
    return list(removed)


def replace_provider(state: State, old: ProviderSource, new: ProviderSource) -> list[Target]:
    """Returns the resources that used the old one."""
    resources: dict[Target, None] = {}
    for address in sorted(state.objects, key=ObjectAddress.order):
        stored = state.objects[address]
        if stored.provider.source == old:
            state.objects[address] = replace(stored, provider=replace(stored.provider, source=new))
            resources[Target(address.instance.module, address.instance.resource)] = None
    return list(resources)


def set_tainted(state: State, address: InstanceAddress, tainted: bool) -> None:
    if address.resource.mode is not Mode.MANAGED:
        raise error("Cannot be tainted", f"{address} is not a managed resource.")
    stored = state.objects.get(ObjectAddress(address))
    if stored is None:
        raise not_in_state(state, address)
    if not tainted and not stored.tainted:
        raise error("Not tainted", f"{address} is not tainted, so there is nothing to untaint.")
    state.objects[ObjectAddress(address)] = replace(stored, tainted=tainted)


def move(
    state: State, source: Target, destination: Target, into: State | None = None
) -> list[tuple[Target, Target]]:
    """Moves a module, a resource or an instance, perhaps `into` another state."""
    into = state if into is None else into
    moves = (_module_moves if source.resource is None else _resource_moves)(
        state, source, destination, into
    )
    moved = {
        ObjectAddress(moves[at.instance], at.deposed): state.objects.pop(at)
        for at in list(state.objects)
        if at.instance in moves
    }
    if destination.resource is not None:
        _adopt_provider(moved, into, Target(destination.module, destination.resource))
    into.objects.update(moved)
    _drop_dependencies(into, _names(source))
    if source.resource is not None:
        return [(source, destination)]
    modules = {old.module: new.module for old, new in moves.items()}
    return [(Target(old), Target(new)) for old, new in modules.items()]


def _module_moves(
    state: State, source: Target, destination: Target, into: State
) -> dict[InstanceAddress, InstanceAddress]:
    steps = source.module.steps
    inside = [at for at in _instances(state) if at.module.steps[: len(steps)] == steps]
    if not inside:
        raise not_in_state(state, source)
    if destination.resource is not None:
        raise _cannot_move(source, destination, "a module can only become a module")
    moves = {}
    for old in inside:
        rest = old.module.steps[len(steps) :]
        module = replace(old.module, steps=destination.module.steps + rest)
        moves[old] = replace(old, module=module)
    occupied = {address.instance.module for address in into.objects}
    for new in moves.values():
        if new.module in occupied:
            raise _cannot_move(source, destination, f"the state already has {new.module}")
    return moves


def _resource_moves(
    state: State, source: Target, destination: Target, into: State
) -> dict[InstanceAddress, InstanceAddress]:
    found = matching(state, [source])
    old, new = found[0].resource, destination.resource
    if new is None or (new.mode, new.type) != (old.mode, old.type):
        kind = "data source" if old.mode is Mode.DATA else "managed resource"
        raise _cannot_move(source, destination, f"it can only become a {kind} of type {old.type}")
    taken = {at.instance for at in into.objects if destination.contains(at.instance)}
    if source.key is not None or found[0].key is None:
        moves = {found[0]: InstanceAddress(destination.module, new, destination.key)}
        taken &= set(moves.values())
    elif destination.key is None:
        moves = {at: InstanceAddress(destination.module, new, at.key) for at in found}
    else:
        raise _cannot_move(source, destination, "a whole resource cannot become one instance")
    if taken:
        raise _cannot_move(source, destination, f"the state already has {destination}")
    return moves


def _cannot_move(source: Target, destination: Target, reason: str) -> DiagnosticError:
    return error("Cannot move", f"{source} cannot be moved to {destination}: {reason}.")


def _adopt_provider(moved: dict[ObjectAddress, StoredObject], into: State, whole: Target) -> None:
    """An instance that joins a resource takes the provider configuration of the others."""
    others = (stored for at, stored in into.objects.items() if whole.contains(at.instance))
    if other := next(others, None):
        for address, stored in moved.items():
            provider = replace(other.provider, key=stored.provider.key)
            moved[address] = replace(stored, provider=provider)


def _names(source: Target) -> Callable[[str], bool]:
    """Tells whether a dependency, which has no keys, is on what was moved."""
    if source.resource is None:
        prefix = source.module.prefix
        return lambda dependency: dependency.startswith(prefix)
    block = str(InstanceAddress(source.module, source.resource).config)
    return lambda dependency: dependency == block


def _drop_dependencies(state: State, is_stale: Callable[[str], bool]) -> None:
    """Drops stale dependencies, which could order a destroy wrongly. An apply records new ones."""
    for address, stored in state.objects.items():
        if not address.deposed and any(map(is_stale, stored.dependencies)):
            state.objects[address] = replace(stored, dependencies=())
