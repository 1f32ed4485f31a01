"""Defines the JSON objects of format 4, and carries their unknown fields along."""

from collections.abc import Mapping
from typing import Literal, TypeAlias, TypeVar

import msgspec
from msgspec import Raw, Struct, json

Extra: TypeAlias = Mapping[str, bytes]
ABSENT = Raw()
NO_EXTRA: Extra = {}


class Shape(Struct, forbid_unknown_fields=True, omit_defaults=True, gc=False):
    """A shape's parts stay raw, so that each is checked for unknown fields on its own."""


class DocumentShape(Shape, omit_defaults=False):
    version: int
    terraform_version: str = ""
    serial: int = 0
    lineage: str = ""
    outputs: dict[str, Raw] | None = None
    resources: list[Raw] | None = None
    check_results: list[Raw] | None = None


class OutputShape(Shape):
    value: Raw
    type: Raw
    sensitive: bool = False
    deprecated: str = ""


class ResourceShape(Shape, kw_only=True):
    module: str = ""
    mode: Literal["managed", "data"]
    type: str
    name: str
    each: str = ""
    """Only Terraform 0.12 wrote `each`; the instance keys say the same."""
    provider: str = ""
    instances: list[Raw] | None = None


class InstanceShape(Shape):
    index_key: int | str | None = None
    status: Literal["", "tainted"] = ""
    deposed: str = ""
    provider: str = ""
    schema_version: int | None = None
    attributes: Raw = ABSENT
    attributes_flat: dict[str, str] | None = None
    sensitive_attributes: Raw = ABSENT
    identity_schema_version: int | None = None
    identity: Raw = ABSENT
    private: bytes | None = None
    dependencies: tuple[str, ...] | None = None
    create_before_destroy: bool = False
    skip_destroy: bool = False


class StepShape(Struct):
    type: Literal["get_attr", "index"]
    value: Raw


class CheckShape(Shape, omit_defaults=False):
    object_kind: str
    config_addr: str
    status: str
    objects: list[Raw] | None = None


class CheckedShape(Shape):
    object_addr: str
    status: str
    failure_messages: tuple[str, ...] | None = None


S = TypeVar("S", bound=Shape)


def read_shape(data: bytes | Raw, shape: type[S]) -> tuple[S, Extra]:
    try:
        return json.decode(data, type=shape), NO_EXTRA
    except msgspec.ValidationError:
        fields = json.decode(data, type=dict[str, Raw])
    known = {name: fields.pop(name) for name in shape.__struct_fields__ if name in fields}
    return json.decode(json.encode(known), type=shape), {n: bytes(v) for n, v in fields.items()}


def write_shape(shape: Shape, extra: Extra | None) -> Raw:
    data = json.encode(shape)
    if extra:
        data = data[:-1] + b"," + json.encode({n: Raw(v) for n, v in extra.items()})[1:]
    return Raw(data)
