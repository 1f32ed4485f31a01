"""Connects one object to its configured provider."""

from collections.abc import Callable

from msgspec import Struct

from iac_core.addresses.providers import ProviderAddress
from iac_core.addresses.resources import ObjectAddress
from iac_core.providers.protocol import Provider, ProviderDiagnostics
from iac_core.schema.model import IdentitySchema, ResourceSchema
from iac_core.values.model import Value


class Connection(Struct, frozen=True):
    subject: ObjectAddress
    type: str
    provider: Provider
    provider_address: ProviderAddress
    schema: ResourceSchema
    identity_schema: IdentitySchema | None
    plans_destroy: bool
    meta: Value | None
    report: Callable[[ProviderDiagnostics], None]
    """`report` reports warnings and raises errors, each at its place in the source."""
