"""Says where two types that have no type in common differ."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from msgspec import Struct

from iac_core.values.describe import a_type_name
from iac_core.values.paths import path_text
from iac_core.values.types import CollectionType, MapType, ObjectType, TupleType, Type
from iac_core.values.unify import unify

_MOST_COMPARED = 50


class _Part(Struct, frozen=True):
    side: str
    path: str
    type: Type

    def __str__(self) -> str:
        whole = f"the {self.side} result"
        return f"{self.path} in {whole}" if self.path else whole


def clash(if_true: Type, if_false: Type, *, name_parts: bool) -> str:
    """Returns the end of a sentence.

    Without `name_parts` it holds no key, since keys may be secret.
    """
    a, b = _Part("true", "", if_true), _Part("false", "", if_false)
    note = ""
    while deeper := _clashing_pair(_groups(a, b, name_parts)):
        if lone := _lone_attributes(a.type, b.type) if name_parts else None:
            note = f' The objects are compared as maps, since only one has the attribute "{lone}"'
        a, b = deeper
    found = f"{a} is {a_type_name(a.type)}, and {b} is {a_type_name(b.type)}"
    if a.type.name == b.type.name:
        found += " with other parts"
    return f"{found}.{note}" if note else found


def _lone_attributes(a: Type, b: Type) -> str | None:
    if isinstance(a, ObjectType) and isinstance(b, ObjectType):
        return min(a.attributes.keys() ^ b.attributes.keys(), default=None)
    return None


def _groups(a: _Part, b: _Part, name_parts: bool) -> Iterator[Sequence[_Part]]:
    """Yields the parts that must share a type: those in one place, or all if shapes differ."""
    ours, theirs = _parts(a, name_parts), _parts(b, name_parts)
    if ours is None or theirs is None or _is_keyed(a.type) != _is_keyed(b.type):
        return
    yield from ((part, theirs[step]) for step, part in ours.items() if step in theirs)
    yield [*ours.values(), *theirs.values()]


def _is_keyed(type: Type) -> bool:
    return isinstance(type, (ObjectType, MapType))


def _parts(whole: _Part, name_parts: bool) -> dict[str, _Part] | None:
    type = whole.type
    if isinstance(type, ObjectType):
        types = {path_text(("_", name))[1:]: part for name, part in type.attributes.items()}
    elif isinstance(type, TupleType):
        types = {f"[{index}]": part for index, part in enumerate(type.elements)}
    elif isinstance(type, CollectionType):
        types = {"[*]": type.element}
    else:
        return None
    hidden = isinstance(type, ObjectType) and not name_parts
    return {
        step: _Part(whole.side, whole.path + ("[...]" if hidden else step), part)
        for step, part in types.items()
    }


def _clashing_pair(groups: Iterable[Sequence[_Part]]) -> tuple[_Part, _Part] | None:
    for group in groups:
        distinct: dict[Type, _Part] = {}
        for part in group:
            distinct.setdefault(part.type, part)
        for a, b in combinations([*distinct.values()][:_MOST_COMPARED], 2):
            if unify((a.type, b.type)) is None:
                return a, b
    return None
