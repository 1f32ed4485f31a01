"""Evaluates a `provisioner` block, with the `connection` blocks that apply to it."""

from msgspec import Struct

from iac_core.config.blocks import Provisioner
from iac_core.config.provisioners import CONNECTION_SCHEMA, connection_body
from iac_core.diagnostics import pointing_at
from iac_core.evaluation.providers import decoded
from iac_core.evaluation.run_context import RunContext
from iac_core.hcl.eval.context import Context
from iac_core.provisioners.table import provisioner_for
from iac_core.values.marks import unmark_deep
from iac_core.values.model import ObjectValue
from iac_core.values.rebuild import without_marks


class ProvisionerValues(Struct, frozen=True):
    """The values have no marks, and may be unknown."""

    config: ObjectValue
    connection: ObjectValue | None
    is_sensitive: bool
    """Only `config` counts, since a connection's secrets reach no command."""


def evaluate_provisioner(
    block: Provisioner, context: Context, run: RunContext
) -> ProvisionerValues:
    """Raises `DiagnosticError` if the provisioner finds fault with the values."""
    provisioner = provisioner_for(block)
    config, marks = unmark_deep(decoded(block.body, provisioner.SCHEMA, context, run))
    connection = None
    if provisioner.USES_CONNECTION and block.connection:
        connection = without_marks(decoded(connection_body(block), CONNECTION_SCHEMA, context, run))
    assert isinstance(config, ObjectValue) and isinstance(connection, ObjectValue | None)
    with pointing_at(block.range):
        provisioner.validate(config, connection)
    return ProvisionerValues(config, connection, bool(marks))
