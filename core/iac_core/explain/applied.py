"""Chooses what an apply's record keeps of the variables, and reads that back."""

from collections.abc import Mapping

from iac_core.config.tree import Configuration
from iac_core.explain.definitions import DefinitionIndex
from iac_core.explain.secrecy import secret_definitions, with_sources
from iac_core.history.applied import AppliedConfiguration
from iac_core.masking.secrets import Secrets
from iac_core.plans.value_keys import is_equal
from iac_core.values import msgpack_codec
from iac_core.values.literal import literal_text
from iac_core.values.model import UNKNOWN, Value, flags_of
from iac_core.values.types import DYNAMIC


def applied_of(
    configuration: Configuration,
    definitions: DefinitionIndex,
    variables: Mapping[str, Value],
    secrets: Secrets,
) -> AppliedConfiguration:
    """A value is kept only if it goes into a resource or an output, and into no secret.

    One that only a provisioner, a provider or the backend reads may be a password with no mark.
    """
    declared = configuration.root.module.variables
    given = {n: v for n, v in variables.items() if not is_equal(v, declared[n].default)}
    kept: dict[str, bytes | None] = dict.fromkeys(given)
    if given:
        ends = (each for each in definitions if each.is_stored)
        public = with_sources(ends, definitions) - secret_definitions(definitions)
        for name, value in given.items():
            is_public = definitions.named((), f"var.{name}") in public and not flags_of(value)
            if is_public and not secrets.holds(literal_text(value)):
                kept[name] = msgpack_codec.encode(value, DYNAMIC)
    return AppliedConfiguration(configuration.snapshot, kept)


def variables_of(applied: AppliedConfiguration) -> dict[str, Value]:
    return {
        name: UNKNOWN if data is None else msgpack_codec.decode(data, DYNAMIC)
        for name, data in applied.variables.items()
    }
