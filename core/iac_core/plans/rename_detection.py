"""Finds, for an object that a plan deletes, the same object among those that it creates."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from iac_core.addresses.resources import InstanceAddress, Mode
from iac_core.plans.model import Action, Change
from iac_core.values.json_strings import document_in, encoded
from iac_core.values.model import (
    MappingValue,
    Null,
    SequenceValue,
    SetValue,
    Value,
    is_wholly_known,
)
from iac_core.values.rebuild import without_marks

Moves: TypeAlias = dict[InstanceAddress, InstanceAddress]
"""Moves map each old address to the new one."""


class _Alike(Struct, frozen=True):
    """Groups the objects that nothing known so far tells apart."""

    deleted: Sequence[InstanceAddress]
    created: Sequence[InstanceAddress]


def likely_renames(changes: Iterable[Change]) -> Moves:
    """Returns the pairs that leave no doubt, or else those that their addresses suggest.

    Moving the certain ones first makes more known of the others, as the ids that they refer to.
    """
    listed = list(changes)
    groups = list(_alike(listed, _known))
    taken = {address for group in groups for address in (*group.deleted, *group.created)}
    others = _alike([change for change in listed if change.address.instance not in taken], _given)
    certain = [g for g in (*groups, *others) if len(g.deleted) == len(g.created) == 1]
    moves: Moves = {}
    for group in certain or groups:
        for old, new in _paired(group):
            moves.setdefault(old, new)
    return moves if certain else moves | _companions(listed, moves)


def _companions(changes: Sequence[Change], moves: Moves) -> Moves:
    """Guesses that where one object has gone to another module, the rest of its module has too."""
    made = ((change.moved_from, change.address.instance) for change in changes)
    modules = {
        old.module: new.module
        for old, new in (*made, *moves.items())
        if old and old.module != new.module and old.resource == new.resource
    }
    free = {change.address.instance for change in _movable(changes, Action.CREATE)}
    free -= set(moves.values())
    found: Moves = {}
    for old in (change.address.instance for change in _movable(changes, Action.DELETE)):
        new = replace(old, module=modules.get(old.module, old.module))
        if old not in moves and new in free:
            free.remove(new)
            found[old] = new
    return found


def _movable(changes: Iterable[Change], action: Action) -> Iterator[Change]:
    return (
        change
        for change in changes
        if change.action is action
        and change.address.instance.resource.mode is Mode.MANAGED
        and not (change.address.deposed or change.moved_from)
    )


def _alike(
    changes: Sequence[Change], compared: Callable[[Value], dict[str, Hashable]]
) -> Iterator[_Alike]:
    deleted: dict[Hashable, list[tuple[InstanceAddress, dict[str, Hashable]]]] = defaultdict(list)
    for change in _movable(changes, Action.DELETE):
        deleted[_kind(change)].append((change.address.instance, _known(change.before)))
    shapes: dict[tuple[Hashable, tuple[str, ...]], dict[Hashable, list[InstanceAddress]]] = {}
    for change in _movable(changes, Action.CREATE):
        if _kind(change) in deleted:
            known = compared(change.after)
            by_values = shapes.setdefault((_kind(change), tuple(known)), defaultdict(list))
            by_values[tuple(known.values())].append(change.address.instance)
    for (kind, names), by_values in shapes.items():
        matches: dict[Hashable, list[InstanceAddress]] = defaultdict(list)
        for instance, known in deleted[kind]:
            matches[tuple(known.get(name) for name in names)].append(instance)
        yield from (_Alike(matches[v], new) for v, new in by_values.items() if v in matches)


def _kind(change: Change) -> Hashable:
    return change.address.instance.resource.type, change.provider.source


def _known(value: Value) -> dict[str, Hashable]:
    plain = without_marks(value)
    items = plain.items if isinstance(plain, MappingValue) else {}
    return {name: _gist(items[name]) for name in sorted(items) if is_wholly_known(items[name])}


def _given(value: Value) -> dict[str, Hashable]:
    """Less the arguments that are left out, which a service may fill in with its defaults."""
    known = _known(value)
    return {name: gist for name, gist in known.items() if gist is not None} or known


def _gist(value: Value) -> Hashable:
    """Returns the value without what providers respell: nulls, zeros, and the layout of JSON."""
    if isinstance(value, MappingValue):
        entries = ((key, _gist(item)) for key, item in value.items.items())
        return frozenset(entry for entry in entries if entry[1] is not None) or None
    if isinstance(value, SequenceValue):
        items = map(_gist, value.items)
        return (frozenset(items) if isinstance(value, SetValue) else tuple(items)) or None
    if (document := document_in(value)) is not None:
        return encoded(document)
    return None if isinstance(value, Null) else value or None


_LIKENESSES: tuple[Callable[[InstanceAddress], Hashable], ...] = (
    lambda address: (address.resource.name, address.key),
    lambda address: address.resource.name,
    lambda address: address.key,
    lambda address: None,
)


def _paired(group: _Alike) -> Iterator[tuple[InstanceAddress, InstanceAddress]]:
    """Pairs addresses in order, among those that are as many on one side as on the other."""
    deleted, created = dict.fromkeys(group.deleted), dict.fromkeys(group.created)
    for likeness in _LIKENESSES:
        sides: dict[Hashable, tuple[list[InstanceAddress], list[InstanceAddress]]] = {}
        for side, addresses in enumerate((deleted, created)):
            for address in addresses:
                sides.setdefault(likeness(address), ([], []))[side].append(address)
        for olds, news in sides.values():
            if len(olds) == len(news):
                for old, new in zip(olds, news, strict=True):
                    del deleted[old], created[new]
                    yield old, new
