"""The types of provisioner. A type's code is loaded when a block names it."""

from functools import cache
from pkgutil import resolve_name
from typing import TYPE_CHECKING, cast

from iac_core.config.blocks import Provisioner as ProvisionerBlock
from iac_core.diagnostics import did_you_mean, error

if TYPE_CHECKING:
    from iac_core.provisioners.protocol import ProvisionerType

PROVISIONERS = {
    "file": "file:FileProvisioner",
    "local-exec": "local_exec:LocalExec",
    "remote-exec": "remote_exec:RemoteExec",
}


def provisioner_for(block: ProvisionerBlock) -> "ProvisionerType":
    """Returns the provisioner of the block's type, or raises `DiagnosticError`."""
    if block.type not in PROVISIONERS:
        raise error(
            "Unsupported provisioner",
            f'iac-tui does not support the "{block.type}" provisioner. It supports '
            f"{', '.join(PROVISIONERS)}.{did_you_mean(block.type, PROVISIONERS)}",
            block.range,
        )
    return _load(block.type)


@cache
def _load(name: str) -> "ProvisionerType":
    return cast("ProvisionerType", resolve_name(f"{__package__}.{PROVISIONERS[name]}")())
