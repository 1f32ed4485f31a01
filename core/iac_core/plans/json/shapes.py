"""Defines the pieces that the JSON forms of a plan and of a state share."""

from collections.abc import Callable, Iterable
from typing import TypeAlias

import msgspec

from iac_core.addresses.providers import ProviderSource
from iac_core.addresses.resources import ROOT, InstanceAddress, ModuleAddress, ResourceName
from iac_core.diagnostics import error
from iac_core.providers.protocol import types_of
from iac_core.schema.marks import sensitive_paths
from iac_core.schema.model import BlockSchema, ProviderSchema, ResourceSchema
from iac_core.state.model import StoredObject
from iac_core.values.json_codec import to_plain
from iac_core.values.marks import mark_paths, unmark
from iac_core.values.model import (
    HAS_UNKNOWN,
    SENSITIVE,
    Collection,
    MappingValue,
    Marked,
    SequenceValue,
    Unknown,
    Value,
    flags_of,
)
from iac_core.values.rebuild import without_marks
from iac_core.values.types import DYNAMIC, PRIMITIVES, MapType, ObjectType

Json: TypeAlias = dict[str, object]
Schemas: TypeAlias = Callable[[ProviderSource], ProviderSchema]


def present(**fields: object) -> Json:
    """Keeps the fields that are not empty. A zero is not empty: it may be an instance's key."""
    return {name: value for name, value in fields.items() if value or type(value) is int}


def resource_schema(schemas: Schemas, source: ProviderSource, name: ResourceName) -> ResourceSchema:
    table = types_of(schemas(source), name.mode)
    if name.type not in table:
        raise error("Unknown resource type", f"The provider {source} has no schema for {name}.")
    return table[name.type]


def stored_identity(stored: StoredObject | None) -> object:
    """Returns the identity that the provider gave an object, if any."""
    return msgspec.json.decode(stored.identity) if stored and stored.identity else None


def identity(address: InstanceAddress, source: ProviderSource) -> Json:
    resource = address.resource
    fields: Json = {"mode": resource.mode.value, "type": resource.type, "name": resource.name}
    if address.key is not None:
        fields["index"] = address.key
    fields["provider_name"] = str(source)
    return fields


def known_part(value: Value) -> object:
    """Unknowns are left out of maps and objects, and are null in sequences."""
    if flags_of(value) & HAS_UNKNOWN:
        value = unmark(value)[0]
        if isinstance(value, SequenceValue):
            return [known_part(item) for item in value.items]
        if isinstance(value, MappingValue):
            entries = sorted(value.items.items())
            return {key: known_part(item) for key, item in entries if not is_unknown(item)}
    return to_plain(value)


def is_unknown(value: Value) -> bool:
    return isinstance(value.value if isinstance(value, Marked) else value, Unknown)


def unknown_shape(value: Value) -> object:
    value = unmark(value)[0]
    return isinstance(value, Unknown) or _shape(value, unknown_shape)


def sensitive_shape(value: Value) -> object:
    value, marks = unmark(value)
    if marks & SENSITIVE:
        return True
    if isinstance(value, Unknown) and value.type is not DYNAMIC and value.type not in PRIMITIVES:
        return {} if isinstance(value.type, (MapType, ObjectType)) else []
    return _shape(value, sensitive_shape)


def _shape(value: Value, of: Callable[[Value], object]) -> object:
    """A sequence keeps its `false` elements, and a map or an object drops them."""
    if isinstance(value, SequenceValue):
        return [of(item) for item in value.items]
    if isinstance(value, MappingValue):
        items = value.items
        keys = [k for k, item in items.items() if isinstance(item, (Collection, Marked, Unknown))]
        return {key: shape for key in sorted(keys) if (shape := of(items[key])) is not False}
    return False


def with_schema_marks(value: Value, block: BlockSchema) -> Value:
    if not block.has_sensitive:
        return value
    return mark_paths(value, sensitive_paths(block, without_marks(value)))


def module_tree(resources: Iterable[tuple[ModuleAddress, Json]]) -> Json:
    """Nests each resource inside its own module, and each module inside its parent."""
    members: dict[ModuleAddress, list[Json]] = {ROOT: []}
    children: dict[ModuleAddress, set[ModuleAddress]] = {}
    for module, resource in resources:
        members.setdefault(module, []).append(resource)
    for module in members:
        while module.steps:
            children.setdefault(module.parent, set()).add(module)
            module = module.parent

    def tree(module: ModuleAddress) -> Json:
        inside = [tree(child) for child in sorted(children.get(module, ()), key=str)]
        return present(resources=members.get(module), address=str(module), child_modules=inside)

    return tree(ROOT)
