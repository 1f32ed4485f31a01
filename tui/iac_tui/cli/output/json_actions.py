"""The JSON stream reports actions with the messages that Terraform has for them."""

from iac_core.addresses.resources import Mode, ObjectAddress
from iac_core.events import Logged, ObjectChanged, Status
from iac_tui.cli.output.json_addresses import resource_json


def is_invocation(address: ObjectAddress) -> bool:
    return address.instance.resource.mode is Mode.ACTION


def planned(address: ObjectAddress) -> dict[str, object]:
    document: dict[str, object] = {"action_addr": resource_json(address.instance, "action")}
    if (by := address.trigger) is None:
        return document | {"action_trigger": {}}
    trigger = {
        "triggering_resource": resource_json(by.resource),
        "triggering_event": by.event.json_name,
        "action_trigger_block_index": by.block,
        "actions_list_index": by.position,
    }
    return document | {"lifecycle_trigger": trigger}


def action_message(
    event: ObjectChanged | Logged, failure: str
) -> tuple[str, str, dict[str, object]]:
    """Gives the type, the text and the hook. `failure` is the error, if the action has failed."""
    action, by = event.address.instance, event.address.trigger
    hook: dict[str, object] = {"action": resource_json(action, "action")}
    if by:
        hook["lifecycle"] = {
            "resource": resource_json(by.resource),
            "trigger_index": by.block,
            "actions_index": by.position,
            "trigger_event": by.event.json_name,
        }
    else:
        hook["invoke"] = {}
    start = f"{by.resource} ({by.block}): " if by else ""
    if isinstance(event, Logged):
        return "action_progress", f"{start}{action} - {event.line}", hook | {"message": event.line}
    if event.status is Status.RUNNING:
        start = f"{by.resource}.trigger[{by.block}]: " if by else ""
        return "action_start", f"{start}Action started: {action}", hook
    if event.status is Status.DONE:
        return "action_complete", f"{start}Action complete: {action}", hook
    text = f"{start}Action errored: {action} - {failure}"
    return "action_errored", text, hook | {"error": failure}
