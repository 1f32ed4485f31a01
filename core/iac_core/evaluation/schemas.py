"""Finds the schema of a resource type."""

from collections.abc import Mapping
from typing import TypeAlias

from iac_core.addresses.providers import ProviderSource
from iac_core.addresses.resources import Mode, ResourceName
from iac_core.diagnostics import Range, did_you_mean, error
from iac_core.providers.protocol import types_of
from iac_core.schema.model import ProviderSchema, ResourceSchema

Schemas: TypeAlias = Mapping[ProviderSource, ProviderSchema]

_NOUNS = {
    Mode.MANAGED: "resource type",
    Mode.DATA: "data source",
    Mode.EPHEMERAL: "ephemeral resource type",
    Mode.ACTION: "action type",
}
_KEYWORDS = {mode: mode.value for mode in Mode} | {Mode.MANAGED: "resource"}


def resource_schema(
    schemas: Schemas, source: ProviderSource, name: ResourceName, range: Range | None
) -> ResourceSchema:
    known = types_of(schemas[source], name.mode)
    if name.type in known:
        return known[name.type]
    others = [mode for mode in Mode if name.type in types_of(schemas[source], mode)]
    remedy = (
        f' It has one for a "{_KEYWORDS[others[0]]}" block.'
        if others
        else did_you_mean(name.type, known)
    )
    noun = _NOUNS[name.mode]
    raise error(
        f"Unknown {noun}", f'The provider {source} has no {noun} "{name.type}".{remedy}', range
    )
