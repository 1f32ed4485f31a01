"""What a state holds."""

from collections.abc import Mapping
from typing import TypeAlias

from msgspec import Struct, field
from msgspec.structs import replace

from iac_core.addresses.providers import ProviderAddress
from iac_core.addresses.resources import InstanceAddress, ObjectAddress
from iac_core.values.model import Value
from iac_core.values.paths import Path


class StoredObject(Struct, frozen=True):
    provider: ProviderAddress
    attributes: bytes | None
    """JSON, which only the schema of `schema_version` can decode."""
    schema_version: int = 0
    sensitive_paths: tuple[Path, ...] = ()
    private: bytes = b""
    dependencies: tuple[str, ...] = ()
    """Addresses of resource blocks, sorted."""
    tainted: bool = False
    create_before_destroy: bool = False
    identity: bytes | None = None
    identity_version: int = 0
    flat_attributes: dict[str, str] | None = None
    """In place of `attributes`, in objects last written before Terraform 0.12."""
    extra: Mapping[str, bytes] = {}
    """The JSON of fields that we do not know."""


Changes: TypeAlias = Mapping[ObjectAddress, StoredObject | None]
"""None for an object that is gone."""


class StoredOutput(Struct, frozen=True):
    value: Value
    """Without marks."""
    sensitive: bool = False
    deprecated: str = ""


class CheckedObject(Struct, frozen=True):
    address: str
    status: str
    messages: tuple[str, ...] = ()


class CheckResult(Struct, frozen=True):
    """The conditions of one block. A status is `pass`, `fail`, `error` or `unknown`."""

    kind: str
    """`resource`, `output`, `check` or `var`."""
    address: str
    status: str
    objects: tuple[CheckedObject, ...] = ()


class State(Struct):
    """An empty lineage means that no state has been stored yet."""

    lineage: str = ""
    serial: int = 0
    objects: dict[ObjectAddress, StoredObject] = field(default_factory=dict)
    outputs: dict[str, StoredOutput] = field(default_factory=dict)
    checks: tuple[CheckResult, ...] = ()
    extra: Mapping[str, bytes] = {}
    inner_extra: Mapping[tuple[str, str], Mapping[str, bytes]] = {}
    """Unknown fields of resources, outputs and check results, by their kind and address."""
    vacant: Mapping[InstanceAddress, ProviderAddress] = {}
    """Resources, without a key, that a failed apply left listed though they have no objects."""

    @property
    def is_empty(self) -> bool:
        return not self.objects and not self.outputs

    def copy(self) -> "State":
        return replace(self, objects=dict(self.objects), outputs=dict(self.outputs))
