"""Decodes `action` blocks, and the `action_trigger` blocks of a resource's lifecycle."""

from collections.abc import Sequence

from iac_core.addresses.resources import ActionEvent, Mode, ResourceName
from iac_core.config.block_reader import ESCAPE, BlockReader, check_name
from iac_core.config.blocks import ActionReference, ActionTrigger, Resource
from iac_core.config.meta_arguments import chain_of, items_of, provider_of
from iac_core.config.repetition import repetition
from iac_core.diagnostics import Diagnostics, collecting, error
from iac_core.hcl.analysis import as_keyword, as_native
from iac_core.hcl.body import Block, BodySpec
from iac_core.hcl.nodes import Expression
from iac_core.hcl.syntax.native_body import NativeBody

_ACTION = BodySpec(frozenset({"count", "for_each", "provider"}), blocks={"config": ()})
_CONFIG = BodySpec(blocks={ESCAPE: ()})
_TRIGGER = BodySpec(
    frozenset({"events", "actions", "condition"}), required=frozenset({"events", "actions"})
)
_EVENTS = {event.value: event for event in ActionEvent}


def decode_action(layers: Sequence[Block], diagnostics: Diagnostics) -> Resource:
    """Decodes an action to a block that expands like a resource, with `config` as its body."""
    parts = BlockReader(layers, _ACTION, diagnostics)
    name = ResourceName(Mode.ACTION, *parts.labels)
    check_name(name.type, "action type", parts.range, diagnostics)
    check_name(name.name, "action name", parts.range, diagnostics)
    config = parts.merged("config", _CONFIG)
    body = config.rest if config else NativeBody({}, [], parts.range)
    return Resource(name, parts.range, body, provider_of(parts), repetition(parts, None))


def action_triggers(lifecycle: BlockReader) -> tuple[ActionTrigger, ...]:
    found = []
    for block in lifecycle.blocks("action_trigger"):
        with collecting(lifecycle.diagnostics):
            parts = BlockReader([block], _TRIGGER, lifecycle.diagnostics)
            events, actions = _events(parts), tuple(map(_reference, _listed(parts, "actions")))
            found.append(ActionTrigger(parts.range, events, actions, parts.expression("condition")))
    return tuple(found)


def _listed(parts: BlockReader, name: str) -> list[Expression]:
    if items := items_of(parts.required(name)):
        return items
    detail = f'An action_trigger needs at least one entry in "{name}".'
    raise error(f"No {name} specified", detail, parts.required(name).range)


def _events(parts: BlockReader) -> tuple[ActionEvent, ...]:
    events: list[ActionEvent] = []
    for item in _listed(parts, "events"):
        event = _EVENTS.get(as_keyword(item) or "")
        if event is None:
            detail = f"Write one of these, without quotes: {', '.join(_EVENTS)}."
            raise error("Invalid event", detail, item.range)
        if event in events:
            raise error("Duplicate event", f"This trigger already has {event.value}.", item.range)
        events.append(event)
    return tuple(events)


def _reference(item: Expression) -> ActionReference:
    match chain_of(as_native(item)):
        case ["action", str(type), str(name)]:
            return ActionReference(item.range, ResourceName(Mode.ACTION, type, name))
        case ["action", str(type), str(name), Expression() as key]:
            return ActionReference(item.range, ResourceName(Mode.ACTION, type, name), key)
    raise error(
        "Invalid action reference",
        "Name an action of this module, as action.TYPE.NAME or action.TYPE.NAME[KEY].",
        item.range,
    )
