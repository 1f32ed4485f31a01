"""Defines the addresses of modules, resources and objects.

`str` gives the form that OpenTofu writes.
"""

from collections.abc import Sequence
from enum import Enum
from typing import TypeAlias

from msgspec import Struct

from iac_core.values.quoting import quote

Key: TypeAlias = int | str | None
ModulePath: TypeAlias = tuple[str, ...]
"""A module path names a module by the calls that lead to it."""


class _UnknownKey(str):
    __slots__ = ()


UNKNOWN_KEY: Key = _UnknownKey("*")
"""Stands for every instance of a deferred block whose keys are not known. Test for it with `is`."""


def key_text(key: Key) -> str:
    if key is None:
        return ""
    if key is UNKNOWN_KEY:
        return "[*]"
    return f"[{quote(key) if isinstance(key, str) else key}]"


def key_order(key: Key) -> tuple[int, int, str]:
    if isinstance(key, str):
        return 2, 0, key
    return (0, 0, "") if key is None else (1, key, "")


def path_prefix(path: ModulePath) -> str:
    """Returns what stands before the name of an object in that module, with its last dot."""
    return "".join(f"module.{name}." for name in path)


class Mode(Enum):
    MANAGED = "managed"
    DATA = "data"
    EPHEMERAL = "ephemeral"
    ACTION = "action"
    """An action is addressed and expanded like a resource, but has no object and no value."""

    # Enum hashes in Python, and every address holds a mode.
    __hash__ = object.__hash__


class ModuleAddress(Struct, frozen=True, cache_hash=True):
    """Represents one instance of a module."""

    steps: tuple[tuple[str, Key], ...] = ()

    @property
    def path(self) -> ModulePath:
        return tuple([name for name, _ in self.steps])

    @property
    def parent(self) -> "ModuleAddress":
        return ModuleAddress(self.steps[:-1])

    @property
    def prefix(self) -> str:
        return "".join([f"module.{name}{key_text(key)}." for name, key in self.steps])

    def child(self, name: str, key: Key = None) -> "ModuleAddress":
        return ModuleAddress((*self.steps, (name, key)))

    def order(self) -> tuple[object, ...]:
        return len(self.steps), [(name, key_order(key)) for name, key in self.steps]

    def __str__(self) -> str:
        return self.prefix[:-1]


ROOT = ModuleAddress()


class ResourceName(Struct, frozen=True, cache_hash=True):
    """Represents a resource as its own module refers to it."""

    mode: Mode
    type: str
    name: str

    def __str__(self) -> str:
        mode = "" if self.mode is Mode.MANAGED else f"{self.mode.value}."
        return f"{mode}{self.type}.{self.name}"


class ConfigAddress(Struct, frozen=True, cache_hash=True):
    """Represents a resource block: all of its instances, in all instances of its module."""

    path: ModulePath
    resource: ResourceName

    def __str__(self) -> str:
        return f"{path_prefix(self.path)}{self.resource}"


class InstanceAddress(Struct, frozen=True, cache_hash=True):
    module: ModuleAddress
    resource: ResourceName
    key: Key = None

    @property
    def config(self) -> ConfigAddress:
        return ConfigAddress(self.module.path, self.resource)

    @property
    def keys(self) -> tuple[Key, ...]:
        """Returns the key of each module on the way, and then the resource's own."""
        return *(key for _, key in self.module.steps), self.key

    def with_keys(self, keys: Sequence[Key]) -> "InstanceAddress":
        steps = tuple(zip(self.module.path, keys[:-1], strict=True))
        return InstanceAddress(ModuleAddress(steps), self.resource, keys[-1])

    def order(self) -> tuple[object, ...]:
        name = self.resource
        return self.module.order(), name.mode.value, name.type, name.name, key_order(self.key)

    def __str__(self) -> str:
        return f"{self.module.prefix}{self.resource}{key_text(self.key)}"


class ActionEvent(Enum):
    BEFORE_CREATE = "before_create"
    AFTER_CREATE = "after_create"
    BEFORE_UPDATE = "before_update"
    AFTER_UPDATE = "after_update"

    @property
    def is_before(self) -> bool:
        return self.value.startswith("before")

    @property
    def json_name(self) -> str:
        """Returns the name that Terraform's JSON has for it, such as `AfterCreate`."""
        return self.value.title().replace("_", "")


class Triggering(Struct, frozen=True):
    """Names the entry of an `action_trigger` that invokes an action for one resource instance."""

    resource: InstanceAddress
    event: ActionEvent
    block: int
    """`block` is the position of the trigger among those of the resource."""
    position: int
    """`position` is that of the action in the trigger's list."""

    @property
    def stage(self) -> tuple[bool, int, int]:
        """Orders the invocations of one resource."""
        return not self.event.is_before, self.block, self.position


class ObjectAddress(Struct, frozen=True, cache_hash=True, omit_defaults=True):
    """Names an instance's current object or, with a key in `deposed`, a deposed one."""

    instance: InstanceAddress
    deposed: str = ""
    trigger: Triggering | None = None
    """An action has no object. Its invocations are told apart by what triggers each."""

    def order(self) -> tuple[object, ...]:
        return *self.instance.order(), self.deposed

    def __str__(self) -> str:
        if by := self.trigger:
            return f"{self.instance} ({by.event.value} of {by.resource})"
        return f"{self.instance} (deposed {self.deposed})" if self.deposed else str(self.instance)


class Target(Struct, frozen=True):
    """Names a module or resource as a user does: in `-target`, `moved`, `removed`, `state mv`.

    A last step without a key stands for all of its instances.
    """

    module: ModuleAddress
    resource: ResourceName | None = None
    key: Key = None

    def contains(self, address: InstanceAddress) -> bool:
        if self.resource is None:
            return self.contains_module(address.module)
        return (
            address.resource == self.resource
            and address.module == self.module
            and self.key in (None, address.key)
        )

    def contains_module(self, module: ModuleAddress) -> bool:
        mine, theirs = self.module.steps, module.steps
        if self.resource is not None or len(theirs) < len(mine):
            return False
        if not mine:
            return True
        (name, key), last = mine[-1], theirs[len(mine) - 1]
        return mine[:-1] == theirs[: len(mine) - 1] and name == last[0] and key in (None, last[1])

    def __str__(self) -> str:
        if self.resource is None:
            return str(self.module)
        return str(InstanceAddress(self.module, self.resource, self.key))

    @property
    def has_key(self) -> bool:
        """Whether the address has an instance key anywhere, its modules included."""
        return self.key is not None or any(key is not None for _, key in self.module.steps)
