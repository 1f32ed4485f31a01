"""Defines what a state holds."""

from collections.abc import Mapping
from typing import TypeAlias

from msgspec import Struct, field
from msgspec.structs import replace

from iac_core.addresses.providers import ProviderAddress
from iac_core.addresses.resources import InstanceAddress, ObjectAddress
from iac_core.values.marks import mark
from iac_core.values.model import SENSITIVE, Value
from iac_core.values.paths import Path


class StoredObject(Struct, frozen=True):
    provider: ProviderAddress
    attributes: bytes | None
    """The attributes are JSON, which only the schema of `schema_version` can decode."""
    schema_version: int = 0
    sensitive_paths: tuple[Path, ...] = ()
    private: bytes = b""
    dependencies: tuple[str, ...] = ()
    """The dependencies are the sorted addresses of resource blocks."""
    tainted: bool = False
    create_before_destroy: bool = False
    identity: bytes | None = None
    identity_version: int = 0
    flat_attributes: dict[str, str] | None = None
    """An object last written before Terraform 0.12 has these in place of `attributes`."""
    extra: Mapping[str, bytes] = {}
    """`extra` holds the JSON of fields that we do not know."""
    skip_destroy: bool = False
    """Its block had `destroy = false`, which still holds once the block is gone."""


Changes: TypeAlias = Mapping[ObjectAddress, StoredObject | None]
"""An object that is gone maps to None."""


class StoredOutput(Struct, frozen=True):
    value: Value
    """The value has no marks."""
    sensitive: bool = False
    deprecated: str = ""

    @property
    def marked(self) -> Value:
        """The value, with the sensitive mark if the output has it."""
        return mark(self.value, SENSITIVE * self.sensitive)


class CheckedObject(Struct, frozen=True):
    address: str
    status: str
    messages: tuple[str, ...] = ()


class CheckResult(Struct, frozen=True):
    """Holds one block's check results. A status is `pass`, `fail`, `error` or `unknown`."""

    kind: str
    """The kind is `resource`, `output`, `check` or `var`."""
    address: str
    status: str
    objects: tuple[CheckedObject, ...] = ()


class State(Struct):
    """Holds a state's objects, outputs and checks. An empty lineage means it was never stored."""

    lineage: str = ""
    serial: int = 0
    objects: dict[ObjectAddress, StoredObject] = field(default_factory=dict)
    outputs: dict[str, StoredOutput] = field(default_factory=dict)
    checks: tuple[CheckResult, ...] = ()
    extra: Mapping[str, bytes] = {}
    inner_extra: Mapping[tuple[str, str], Mapping[str, bytes]] = {}
    """These are unknown fields of resources, outputs and checks, by their kind and address."""
    empty_resources: Mapping[InstanceAddress, ProviderAddress] = {}
    """A failed apply left these resources, given without a key, listed with no objects."""

    @property
    def is_empty(self) -> bool:
        return not self.objects and not self.outputs

    def copy(self) -> "State":
        return replace(self, objects=dict(self.objects), outputs=dict(self.outputs))
