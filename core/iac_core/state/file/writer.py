"""Writes a state as the JSON of format 4, in the order that OpenTofu gives it."""

from collections import defaultdict
from typing import TypeAlias

from msgspec import Raw, json
from msgspec.structs import replace

from iac_core.addresses.resources import (
    InstanceAddress,
    Key,
    Mode,
    ModuleAddress,
    ResourceName,
    key_order,
)
from iac_core.state.file.instances import encode_instance, provider_text
from iac_core.state.file.shapes import (
    CheckedShape,
    CheckShape,
    OutputShape,
    ResourceShape,
    write_shape,
)
from iac_core.state.model import CheckResult, State, StoredObject
from iac_core.values import json_codec
from iac_core.values.model import type_of
from iac_core.values.type_json import type_to_json

_Member: TypeAlias = tuple[Key, str, StoredObject]


def write_resources(state: State) -> list[Raw]:
    groups: dict[tuple[ModuleAddress, ResourceName], list[_Member]] = defaultdict(list)
    groups.update(
        ((empty_resources.module, empty_resources.resource), [])
        for empty_resources in state.empty_resources
    )
    for address, stored in state.objects.items():
        instance = address.instance
        groups[instance.module, instance.resource].append((instance.key, address.deposed, stored))
    entries = {
        (str(module), name.mode is Mode.MANAGED, name.type, name.name): (module, name, members)
        for (module, name), members in groups.items()
        if name.mode is not Mode.EPHEMERAL
    }
    return [_resource(state, *entries[order]) for order in sorted(entries)]


def _resource(
    state: State, module: ModuleAddress, name: ResourceName, members: list[_Member]
) -> Raw:
    providers = {stored.provider for _, _, stored in members}
    if len(providers) > 1:
        members = _on_one_configuration(members)
    first = (
        members[0][2].provider if members else state.empty_resources[InstanceAddress(module, name)]
    )
    keyed = any(provider.key is not None for provider in providers)
    members.sort(key=lambda member: (key_order(member[0]), member[1]))
    entry = ResourceShape(
        module=str(module),
        mode="managed" if name.mode is Mode.MANAGED else "data",
        type=name.type,
        name=name.name,
        provider="" if keyed else provider_text(first),
        instances=[encode_instance(*member, with_provider=keyed) for member in members],
    )
    extra = state.inner_extra
    return write_shape(entry, extra.get(("resource", f"{module.prefix}{name}")) if extra else None)


def _on_one_configuration(members: list[_Member]) -> list[_Member]:
    """Gives a resource one provider, as the format needs. As in OpenTofu, the latest one wins."""
    latest = max(reversed(members), key=lambda member: not member[1])[2].provider
    return [
        (key, deposed, replace(stored, provider=replace(latest, key=stored.provider.key)))
        for key, deposed, stored in members
    ]


def write_outputs(state: State) -> dict[str, Raw]:
    entries = {}
    for name, output in sorted(state.outputs.items()):
        type = type_of(output.value)
        entry = OutputShape(
            value=Raw(json_codec.encode(output.value, type)),
            type=Raw(json.encode(type_to_json(type))),
            sensitive=output.sensitive,
            deprecated=output.deprecated,
        )
        entries[name] = write_shape(entry, state.inner_extra.get(("output", name)))
    return entries


def write_check(state: State, check: CheckResult) -> Raw:
    objects = [
        write_shape(
            CheckedShape(checked.address, checked.status, checked.messages or None),
            state.inner_extra.get(("checked", checked.address)),
        )
        for checked in check.objects
    ]
    entry = CheckShape(check.kind, check.address, check.status, objects or None)
    return write_shape(entry, state.inner_extra.get(("check", check.address)))
