"""Writes a state and its outputs in the JSON of OpenTofu's `show -json` and `output -json`."""

from collections.abc import Mapping

import msgspec

from iac_core import LANGUAGE_VERSION
from iac_core.addresses.resources import ObjectAddress
from iac_core.diagnostics import error
from iac_core.plans.json.checks import checks_json
from iac_core.plans.json.shapes import (
    Json,
    Schemas,
    identity,
    module_tree,
    present,
    resource_schema,
    sensitive_shape,
    stored_identity,
    with_schema_marks,
)
from iac_core.state.model import State, StoredObject, StoredOutput
from iac_core.state.objects import decode_object
from iac_core.values.json_codec import to_plain
from iac_core.values.model import type_of
from iac_core.values.type_json import type_to_json


def state_json(state: State, schemas: Schemas) -> bytes:
    return msgspec.json.encode(state_document(state, schemas))


def outputs_json(outputs: Mapping[str, StoredOutput]) -> bytes:
    return msgspec.json.format(msgspec.json.encode(_outputs(outputs)), indent=2)


def state_document(state: State, schemas: Schemas) -> Json:
    if not state.objects and not state.outputs:
        return {"format_version": "1.0"}
    resources = (
        (address.instance.module, _resource(address, state.objects[address], schemas))
        for address in sorted(state.objects, key=ObjectAddress.order)
    )
    return present(
        format_version="1.0",
        terraform_version=LANGUAGE_VERSION,
        values={**present(outputs=_outputs(state.outputs)), "root_module": module_tree(resources)},
        checks=checks_json(state.checks),
    )


def _outputs(outputs: Mapping[str, StoredOutput]) -> Json:
    return {
        name: {
            "sensitive": output.sensitive,
            **present(deprecated=output.deprecated),
            "type": type_to_json(type_of(output.value)),
            "value": to_plain(output.value),
        }
        for name, output in sorted(outputs.items())
    }


def _resource(address: ObjectAddress, stored: StoredObject, schemas: Schemas) -> Json:
    instance, source = address.instance, stored.provider.source
    schema = resource_schema(schemas, source, instance.resource)
    if stored.schema_version != schema.version:
        raise error(
            "State does not match the provider",
            f"{address} was stored with version {stored.schema_version} of its schema, but the "
            f"installed provider has version {schema.version}. Run `iac-tui refresh` to upgrade "
            "the state, or install the provider that wrote it.",
        )
    value = with_schema_marks(decode_object(stored, schema.block), schema.block)
    return {
        "address": str(instance),
        **identity(instance, source),
        "schema_version": 0 if address.deposed else stored.schema_version,
        **present(values=to_plain(value)),
        "sensitive_values": sensitive_shape(value),
        **present(
            depends_on=stored.dependencies, tainted=stored.tainted, deposed_key=address.deposed
        ),
        **_identity(stored),
    }


def _identity(stored: StoredObject) -> Json:
    found = stored_identity(stored)
    return {"identity_schema_version": stored.identity_version, "identity": found} if found else {}
