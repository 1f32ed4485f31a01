"""Takes a block's objects from one state to another in two steps, each of which can be repeated."""

from msgspec.structs import replace

from iac_core.addresses.resources import ObjectAddress, Target
from iac_core.state.model import State, StoredObject


def objects_of(state: State, target: Target) -> dict[ObjectAddress, StoredObject]:
    return {at: stored for at, stored in state.objects.items() if target.contains(at.instance)}


def _is_inside(dependency: str, target: Target) -> bool:
    return f"{dependency}.".startswith(f"{target}.")


def copy_objects(source: State, destination: State, target: Target) -> None:
    """Leaves alone what the destination has already. Dependencies on what stays behind go."""
    for address, stored in objects_of(source, target).items():
        inside = tuple(each for each in stored.dependencies if _is_inside(each, target))
        destination.objects.setdefault(address, replace(stored, dependencies=inside))


def drop_objects(state: State, target: Target) -> None:
    for address, stored in list(state.objects.items()):
        outside = tuple(each for each in stored.dependencies if not _is_inside(each, target))
        if target.contains(address.instance):
            del state.objects[address]
        elif outside != stored.dependencies:
            state.objects[address] = replace(stored, dependencies=outside)
