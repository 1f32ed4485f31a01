"""What a type of provisioner must offer, and what it is given."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import ClassVar, Protocol

from msgspec import Struct

from iac_core.schema.model import BlockSchema
from iac_core.values.model import ObjectValue


class ProvisionerRun(Struct, frozen=True):
    """One run of a provisioner. Its values are known and have no marks."""

    config: ObjectValue
    connection: ObjectValue | None
    folder: Path
    environ: Mapping[str, str]
    log: Callable[[str], None]
    """Takes each line of output."""
    name: str
    """The name heads the prompts of a program that the provisioner starts."""


class ProvisionerType(Protocol):
    """A type of provisioner. It keeps no state, and reports a failure as a `DiagnosticError`."""

    SCHEMA: ClassVar[BlockSchema]
    USES_CONNECTION: ClassVar[bool]

    def validate(self, config: ObjectValue, connection: ObjectValue | None) -> None:
        """Checks values that may be partly unknown. It needs none of the extras."""

    def check_installed(self) -> None:
        """Checks that this installation has what `run` needs."""

    async def run(self, invocation: ProvisionerRun) -> None:
        """Provisions, and ends its work if it is cancelled.

        Only an error's detail may repeat the configuration or the output, which can be secret.
        """
