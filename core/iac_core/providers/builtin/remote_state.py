"""Implements `terraform_remote_state`, and leaves reaching a backend to its caller."""

from collections.abc import Awaitable, Callable, Mapping
from typing import TypeAlias

from iac_core.diagnostics import DiagnosticError
from iac_core.providers.builtin.in_process import BuiltInType, answer, provider_error, refusal
from iac_core.providers.builtin.remote_outputs import reading_of, with_outputs
from iac_core.providers.protocol import ProviderDiagnostic, ProviderDiagnostics, Reply
from iac_core.schema.model import Attribute, BlockSchema
from iac_core.values.model import ObjectValue, Value, type_of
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
