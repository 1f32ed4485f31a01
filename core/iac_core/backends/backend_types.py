"""This module holds the table of the types of backend, and loads each one when it is named."""

from importlib import import_module

from iac_core.backends.protocol import BackendType
from iac_core.diagnostics import Range, did_you_mean, error

BACKEND_TYPES = {
    "azurerm": "iac_core.backends.azurerm.definition",
    "consul": "iac_core.backends.consul.definition",
    "gcs": "iac_core.backends.gcs.definition",
    "http": "iac_core.backends.http.definition",
    "kubernetes": "iac_core.backends.kubernetes.definition",
    "local": "iac_core.backends.local.definition",
    "pg": "iac_core.backends.pg.definition",
    "s3": "iac_core.backends.s3.definition",
}
"""Each label of a `backend` block names a module, whose `BACKEND_TYPE` is a `BackendType`."""


def backend_type(name: str, range: Range | None = None) -> BackendType:
    if name not in BACKEND_TYPES:
        raise error(
            "Unsupported backend",
            f'iac-tui does not support the "{name}" backend. It supports '
            f"{', '.join(BACKEND_TYPES)}.{did_you_mean(name, BACKEND_TYPES)}",
            range,
        )
    found: BackendType = import_module(BACKEND_TYPES[name]).BACKEND_TYPE
    return found
