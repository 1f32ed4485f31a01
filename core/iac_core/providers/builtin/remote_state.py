"""Implements `terraform_remote_state`, and leaves reaching a backend to its caller."""

from collections.abc import Awaitable, Callable, Mapping
from typing import TypeAlias

from msgspec import Struct

from iac_core.diagnostics import DiagnosticError
from iac_core.providers.builtin.in_process import BuiltInType, answer, provider_error, refusal
from iac_core.providers.protocol import ProviderDiagnostic, ProviderDiagnostics, Reply
from iac_core.schema.model import Attribute, BlockSchema
from iac_core.values.model import NULL, MappingValue, ObjectValue, Value, same, type_of
from iac_core.values.types import DYNAMIC, STRING, MapType, ObjectType

OutputReader: TypeAlias = Callable[[str, Value, str, str], Awaitable[Mapping[str, Value]]]
"""Reads outputs, given a backend's type, its arguments, a workspace and the data source's name.

It raises `DiagnosticError`.
"""


class RemoteState(BuiltInType):
    block = BlockSchema(
        {
            "backend": Attribute(STRING, required=True, description="The type of the backend."),
            "config": Attribute(DYNAMIC, optional=True, description="The backend's arguments."),
            "defaults": Attribute(
                DYNAMIC, optional=True, description="Values for outputs that the state lacks."
            ),
            "outputs": Attribute(DYNAMIC, computed=True, description="The state's root outputs."),
            "workspace": Attribute(STRING, optional=True, description="The workspace to read."),
        }
    )

    def __init__(self, read_outputs: OutputReader) -> None:
        self._read_outputs = read_outputs

    def validate(self, config: ObjectValue) -> ProviderDiagnostics:
        return [
            provider_error("Invalid remote state argument", f"{name} must be an object.", (name,))
            for name in ("config", "defaults")
            if (type := type_of(config.items[name])) is not DYNAMIC
            and not isinstance(type, ObjectType | MapType)
        ]

    async def read(self, known: ObjectValue, address: str = "") -> Reply:
        if not isinstance(known.items["backend"], str):
            return refusal("Invalid remote state argument", "backend is null.", ("backend",))
        wanted = reading_of(known, address)
        try:
            outputs = await self._read_outputs(
                wanted.backend, wanted.config, wanted.workspace, wanted.name
            )
        except DiagnosticError as failure:
            found = [
                ProviderDiagnostic(d.severity, d.summary, d.detail) for d in failure.diagnostics
            ]
            return Reply(diagnostics=found)
        return answer(with_outputs(known, outputs))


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
