"""The `terraform_remote_state` data source. Reaching a backend is left to its caller."""

import asyncio
from collections.abc import Callable, Mapping
from typing import TypeAlias

from iac_core.diagnostics import DiagnosticError
from iac_core.providers.in_process import Kind, answer, complaint, refusal
from iac_core.providers.protocol import Complaint, Complaints, Reply
from iac_core.schema.model import Attribute, BlockSchema
from iac_core.values.model import NULL, MappingValue, ObjectValue, Value, type_of
from iac_core.values.types import DYNAMIC, STRING, MapType, ObjectType

OutputReader: TypeAlias = Callable[[str, Value, str, str], Mapping[str, Value]]
"""From a backend's type, its arguments, a workspace and the data source's name.

Blocks, and raises `DiagnosticError`.
"""


class RemoteState(Kind):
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

    def validate(self, config: ObjectValue) -> Complaints:
        return [
            complaint("Invalid remote state argument", f"{name} must be an object.", (name,))
            for name in ("config", "defaults")
            if (type := type_of(config.items[name])) is not DYNAMIC
            and not isinstance(type, ObjectType | MapType)
        ]

    async def read(self, known: ObjectValue, address: str = "") -> Reply:
        backend, workspace = known.items["backend"], known.items["workspace"]
        if not isinstance(backend, str):
            return refusal("Invalid remote state argument", "backend is null.", ("backend",))
        try:
            outputs = await asyncio.to_thread(
                self._read_outputs,
                backend,
                ObjectValue(_entries(known.items["config"])),
                workspace if isinstance(workspace, str) else "default",
                address.replace("data.terraform_remote_state.", "", 1),
            )
        except DiagnosticError as failure:
            found = [Complaint(d.severity, d.summary, d.detail) for d in failure.diagnostics]
            return Reply(complaints=found)
        defaults = known.items["defaults"]
        results: dict[str, Value] = {
            "defaults": defaults if isinstance(defaults, MappingValue) else NULL,
            "outputs": ObjectValue({**_entries(defaults), **outputs}),
        }
        return answer(ObjectValue(known.items | results))


def _entries(value: Value) -> dict[str, Value]:
    return value.items if isinstance(value, MappingValue) else {}
