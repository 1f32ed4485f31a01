"""Writes a plan's `action_invocations` as Terraform's `show -json` does."""

from iac_core.plans.json.shapes import Json, known_part, sensitive_shape, unknown_shape
from iac_core.plans.model import Change


def invocation_json(invocation: Change) -> Json:
    instance, by = invocation.address.instance, invocation.address.trigger
    document: Json = {
        "address": str(instance),
        "type": instance.resource.type,
        "name": instance.resource.name,
        "config_values": known_part(invocation.after),
        "config_sensitive": sensitive_shape(invocation.after),
        "config_unknown": unknown_shape(invocation.after),
        "provider_name": str(invocation.provider.source),
    }
    if by is None:
        return document | {"invoke_action_trigger": {}}
    trigger = {
        "triggering_resource_address": str(by.resource),
        "action_trigger_event": by.event.json_name,
        "action_trigger_block_index": by.block,
        "actions_list_index": by.position,
    }
    return document | {"lifecycle_action_trigger": trigger}
