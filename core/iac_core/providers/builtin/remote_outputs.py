"""Reads and writes the value of a `terraform_remote_state` data source."""

from collections.abc import Mapping

from msgspec import Struct

from iac_core.values.model import NULL, MappingValue, ObjectValue, Value, same


def with_outputs(data_source: Value, outputs: Mapping[str, Value]) -> ObjectValue:
    """Returns what the data source comes to if the state that it reads has these outputs."""
    items = _entries(data_source)
    defaults = items["defaults"]
    results: dict[str, Value] = {
        "defaults": defaults if isinstance(defaults, MappingValue) else NULL,
        "outputs": ObjectValue({**_entries(defaults), **outputs}),
    }
    return ObjectValue(items | results)


def outputs_of(data_source: Value) -> dict[str, Value]:
    return _entries(_entries(data_source)["outputs"])


class RemoteStateRead(Struct, frozen=True):
    """Says which state a data source reads, and holds the outputs that it has from there."""

    backend: str
    config: ObjectValue
    workspace: str
    name: str
    outputs: Mapping[str, Value]


def reading_of(data_source: Value, address: str) -> RemoteStateRead:
    items = _entries(data_source)
    workspace, defaults = items["workspace"], _entries(items["defaults"])
    return RemoteStateRead(
        str(items["backend"]),
        ObjectValue(_entries(items["config"])),
        workspace if isinstance(workspace, str) else "default",
        address.replace("data.terraform_remote_state.", "", 1),
        {
            name: value
            for name, value in outputs_of(data_source).items()
            if name not in defaults or not same(value, defaults[name])
        },
    )


def _entries(value: Value) -> dict[str, Value]:
    return value.items if isinstance(value, MappingValue) else {}
