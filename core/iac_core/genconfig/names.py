"""Chooses new names in the root module."""

import re
from collections.abc import Iterable
from itertools import count

from iac_core.hcl.write.blocks import BlockCode
from iac_core.values.model import Null, Value, type_of
from iac_core.values.types import PRIMITIVES, CollectionType, Type


class Namespace:
    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = set(taken)

    def free(self, wanted: str) -> str:
        """Returns a name like the one wanted, which is taken from then on."""
        stem = re.sub(r"[^A-Za-z0-9]+", "_", wanted).strip("_")
        stem = stem if stem[:1].isalpha() else f"imported_{stem}"
        names = (stem if n == 1 else f"{stem}_{n}" for n in count(1))
        name = next(name for name in names if name not in self._taken)
        self._taken.add(name)
        return name


class SecretVariables:
    """Declares the sensitive variables that stand for secrets."""

    def __init__(self, taken: Iterable[str]) -> None:
        self._names = Namespace(taken)
        self.declared: list[str] = []
        self.values: dict[str, Value] = {}
        """A secret that the provider does not give out has no value here."""

    def declare(self, wanted: str, value: Value) -> BlockCode:
        name = self._names.free(wanted)
        self.declared.append(name)
        if not isinstance(value, Null):
            self.values[name] = value
        arguments = {"type": _constraint(type_of(value)), "sensitive": "true"}
        return BlockCode("variable", (name,), arguments)


def _constraint(type: Type) -> str:
    if isinstance(type, CollectionType):
        return f"{type.name}({_constraint(type.element)})"
    return type.name if type in PRIMITIVES else "any"
