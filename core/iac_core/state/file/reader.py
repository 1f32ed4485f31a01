"""Builds a state from the JSON of format 4, and lets its decoders' errors pass."""

from msgspec import Raw, json

from iac_core.addresses.parsing import parse_module, parse_provider_address
from iac_core.addresses.providers import ProviderAddress
from iac_core.addresses.resources import (
    InstanceAddress,
    Mode,
    ObjectAddress,
    ResourceName,
)
from iac_core.state.file.instances import decode_instance
from iac_core.state.file.shapes import (
    CheckedShape,
    CheckShape,
    DocumentShape,
    Extra,
    OutputShape,
    ResourceShape,
    read_shape,
)
from iac_core.state.model import CheckedObject, CheckResult, State, StoredOutput
from iac_core.values import json_codec
from iac_core.values.errors import CodecError
from iac_core.values.type_json import type_from_json

_MODES = {mode.value: mode for mode in (Mode.MANAGED, Mode.DATA, Mode.EPHEMERAL)}


def read_document(document: DocumentShape, extra: Extra) -> State:
    reader = _Reader()
    state = State(document.lineage, document.serial, extra=extra, inner_extra=reader.extra)
    for resource in document.resources or ():
        reader.add_resource(resource, state)
    state.empty_resources = reader.empty_resources
    state.outputs = {n: reader.output(n, data) for n, data in (document.outputs or {}).items()}
    state.checks = tuple(map(reader.check, document.check_results or ()))
    return state


class _Reader:
    def __init__(self) -> None:
        self.extra: dict[tuple[str, str], Extra] = {}
        self.empty_resources: dict[InstanceAddress, ProviderAddress] = {}

    def add_resource(self, data: Raw, state: State) -> None:
        entry, extra = read_shape(data, ResourceShape)
        module = parse_module(entry.module)
        name = ResourceName(_MODES[entry.mode], entry.type, entry.name)
        if extra:
            self.extra["resource", f"{module.prefix}{name}"] = extra
        if entry.provider and not entry.instances:
            self.empty_resources[InstanceAddress(module, name)] = parse_provider_address(
                entry.provider
            )
        for instance in entry.instances or ():
            key, deposed, stored = decode_instance(instance, entry.provider)
            address = ObjectAddress(InstanceAddress(module, name, key), deposed)
            if state.objects.setdefault(address, stored) is not stored:
                raise ValueError(f"{address} is in it twice")

    def output(self, name: str, data: Raw) -> StoredOutput:
        entry, extra = read_shape(data, OutputShape)
        self._keep("output", name, extra)
        type = type_from_json(json.decode(entry.type))
        try:
            value = json_codec.decode(bytes(entry.value), type)
        except CodecError:
            raise ValueError(f'the value of the output "{name}" is not of its type') from None
        return StoredOutput(value, entry.sensitive, entry.deprecated)

    def check(self, data: Raw) -> CheckResult:
        entry, extra = read_shape(data, CheckShape)
        self._keep("check", entry.config_addr, extra)
        objects = tuple(map(self._checked, entry.objects or ()))
        return CheckResult(entry.object_kind, entry.config_addr, entry.status, objects)

    def _checked(self, data: Raw) -> CheckedObject:
        entry, extra = read_shape(data, CheckedShape)
        self._keep("checked", entry.object_addr, extra)
        return CheckedObject(entry.object_addr, entry.status, entry.failure_messages or ())

    def _keep(self, kind: str, address: str, extra: Extra) -> None:
        if extra:
            self.extra[kind, address] = extra
