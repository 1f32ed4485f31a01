"""Reads the `show -json` of OpenTofu or Terraform as a plan that can be viewed but not applied."""

import re
from collections import defaultdict
from collections.abc import Iterator

import msgspec
from msgspec import Raw, Struct, field

from iac_core.addresses.parsing import parse_action_instance, parse_instance, parse_provider_source
from iac_core.addresses.providers import OPENTOFU_REGISTRY, ProviderAddress
from iac_core.addresses.resources import (
    UNKNOWN_KEY,
    ActionEvent,
    InstanceAddress,
    ObjectAddress,
    Triggering,
)
from iac_core.diagnostics import Diagnostic, DiagnosticError, Severity, error
from iac_core.plans.model import (
    Action,
    Change,
    DeferralReason,
    Deferred,
    Importing,
    OutputChange,
    Plan,
    PlanOptions,
    Reason,
    by_address,
)
from iac_core.state.model import CheckedObject, CheckResult
from iac_core.values.errors import CodecError
from iac_core.values.json_codec import decode_implied, from_plain
from iac_core.values.marks import mark, unmark_deep
from iac_core.values.model import (
    NULL,
    SENSITIVE,
    UNKNOWN,
    ObjectValue,
    TupleValue,
    Value,
    same,
)
from iac_core.values.paths import Index
from iac_core.values.rebuild import without_marks

_NULL = Raw(b"null")
_ACTIONS = {
    tuple(action.value.split("-then-")): action for action in Action if action is not Action.INVOKE
}
_EVENTS = {event.json_name: event for event in ActionEvent}
_REASONS = {reason.value: reason for reason in Reason}
_DEFERRAL_REASONS = {reason.value: reason for reason in DeferralReason}
_STRING_OR_UNKNOWN_KEY = re.compile(r'"(?:\\.|[^"\\])*+"?|(\[\*\])')


class _Importing(Struct):
    id: str = ""
    identity: Raw = _NULL


class _Values(Struct):
    actions: tuple[str, ...]
    before: Raw = _NULL
    after: Raw = _NULL
    after_unknown: object = False
    before_sensitive: object = False
    after_sensitive: object = False
    replace_paths: list[list[object]] | None = None
    importing: _Importing | None = None
    generated_config: str = ""


class _Change(Struct):
    address: str
    provider_name: str
    change: _Values
    mode: str = "managed"
    previous_address: str = ""
    deposed: str = ""
    action_reason: str = ""


class _Deferred(Struct):
    resource_change: _Change
    reason: str = ""


class _Trigger(Struct):
    triggering_resource_address: str
    action_trigger_event: str
    action_trigger_block_index: int = 0
    actions_list_index: int = 0


class _Invocation(Struct):
    address: str
    provider_name: str
    config_values: Raw = _NULL
    config_unknown: object = False
    config_sensitive: object = False
    lifecycle_action_trigger: _Trigger | None = None


class _Address(Struct):
    to_display: str
    kind: str = ""


class _Problem(Struct):
    message: str


class _Check(Struct):
    address: _Address
    status: str
    instances: "list[_Check]" = []
    problems: list[_Problem] = []


class _Variable(Struct):
    value: Raw = _NULL
    sensitive: bool = False


class _Module(Struct):
    variables: dict[str, _Variable] = {}


class _Configuration(Struct):
    root_module: _Module = field(default_factory=_Module)


class _Plan(Struct):
    format_version: str
    planned_values: Raw = _NULL
    resource_changes: list[_Change] | None = None
    resource_drift: list[_Change] = []
    deferred_changes: list[_Deferred] = []
    action_invocations: list[_Invocation] = []
    output_changes: dict[str, _Values] = {}
    variables: dict[str, _Variable] = {}
    configuration: _Configuration = field(default_factory=_Configuration)
    checks: list[_Check] = []
    timestamp: str = ""
    errored: bool = False


def plan_from_json(data: bytes, name: str) -> Plan:
    try:
        return _plan(msgspec.json.decode(data.decode("utf-8-sig"), type=_Plan), name)
    except UnicodeDecodeError:
        raise _not_a_plan(name, "it is not UTF-8 text") from None
    except RecursionError:
        raise _not_a_plan(name, "it is nested too deeply") from None
    except (msgspec.DecodeError, CodecError) as problem:
        raise _not_a_plan(name, str(problem)) from None


def _not_a_plan(name: str, reason: str) -> DiagnosticError:
    return error(
        "Not a plan",
        f"{name} cannot be read as a plan: {reason}. Give a file from `iac-tui plan -out`, or the "
        "output of `tofu show -json PLANFILE`.",
    )


def _plan(document: _Plan, name: str) -> Plan:
    if document.format_version.partition(".")[0] not in ("0", "1"):
        raise _not_a_plan(name, f"format version {document.format_version} is newer than 1")
    if document.planned_values == _NULL and document.resource_changes is None:
        raise _not_a_plan(name, "it has no planned values, so it may describe a state")
    changes = [_change(c) for c in document.resource_changes or () if c.mode != "ephemeral"]
    declared = document.configuration.root_module.variables
    return Plan(
        PlanOptions(),
        changes=by_address(changes),
        drift=tuple(map(_change, document.resource_drift)),
        outputs=tuple(_output(*entry) for entry in document.output_changes.items()),
        checks=tuple(map(_check, document.checks)),
        diagnostics=tuple(_diagnostics(document)),
        variables={
            key: _value(variable.value, False, key in declared and declared[key].sensitive)
            for key, variable in document.variables.items()
        },
        timestamp=document.timestamp,
        invocations=tuple(map(_invocation, document.action_invocations)),
        deferred=tuple(_deferred(document.deferred_changes)),
    )


def _diagnostics(document: _Plan) -> Iterator[Diagnostic]:
    if document.errored:
        detail = "The tool that made this plan met an error, so changes may be missing."
        yield Diagnostic(Severity.ERROR, "Incomplete plan", detail)


def _invocation(entry: _Invocation) -> Change:
    by = None
    if trigger := entry.lifecycle_action_trigger:
        if trigger.action_trigger_event not in _EVENTS:
            raise CodecError(f"iac-tui does not know the event {trigger.action_trigger_event!r}")
        by = Triggering(
            parse_instance(trigger.triggering_resource_address),
            _EVENTS[trigger.action_trigger_event],
            trigger.action_trigger_block_index,
            trigger.actions_list_index,
        )
    return Change(
        ObjectAddress(parse_action_instance(entry.address), trigger=by),
        ProviderAddress(parse_provider_source(entry.provider_name, OPENTOFU_REGISTRY)),
        Action.INVOKE,
        NULL,
        _value(entry.config_values, entry.config_unknown, entry.config_sensitive),
    )


def _deferred(entries: list[_Deferred]) -> Iterator[Deferred]:
    """Groups the previews by block. The format does not say what a block waits for."""
    blocks: dict[tuple[str, DeferralReason], list[Change]] = defaultdict(list)
    for entry in entries:
        change = _change(entry.resource_change)
        reason = _DEFERRAL_REASONS.get(entry.reason, DeferralReason.UNKNOWN)
        blocks[str(change.address.instance.config), reason].append(change)
    for (block, reason), changes in sorted(blocks.items(), key=lambda pair: pair[0][0]):
        stored = sum(change.before != NULL for change in changes)
        yield Deferred(block, "resource", reason, block, changes=tuple(changes), stored=stored)


def _instance(text: str) -> InstanceAddress:
    """Parses an address in which `[*]` may stand for keys that are unknown."""
    if "[*]" not in text:
        return parse_instance(text)
    # No real key has so many stars in a row.
    stand_in = "*" * (max(map(len, re.findall(r"\*+", text))) + 1)
    known = _STRING_OR_UNKNOWN_KEY.sub(lambda m: f'["{stand_in}"]' if m[1] else m[0], text)
    address = parse_instance(known)
    return address.with_keys([UNKNOWN_KEY if key == stand_in else key for key in address.keys])


def _action(values: _Values) -> Action:
    if values.actions not in _ACTIONS:
        raise CodecError(f"iac-tui does not know the action {' then '.join(values.actions)!r}")
    return _ACTIONS[values.actions]


def _change(entry: _Change) -> Change:
    values, action = entry.change, _action(entry.change)
    before = _value(values.before, False, values.before_sensitive)
    after = _value(values.after, values.after_unknown, values.after_sensitive)
    importing = None
    if values.importing:
        identity = decode_implied(values.importing.identity)
        importing = Importing(values.importing.id, None if identity == NULL else identity)
    return Change(
        ObjectAddress(_instance(entry.address), entry.deposed),
        ProviderAddress(parse_provider_source(entry.provider_name, OPENTOFU_REGISTRY)),
        action,
        before,
        after,
        reason=_REASONS.get(entry.action_reason, Reason.NONE),
        replace_paths=tuple(
            tuple(step if isinstance(step, str) else Index(from_plain(step)) for step in path)
            for path in values.replace_paths or ()
        ),
        moved_from=parse_instance(entry.previous_address) if entry.previous_address else None,
        importing=importing,
        generated=values.generated_config,
        marks_only=action is Action.UPDATE
        and not same(before, after)
        and same(without_marks(before), without_marks(after)),
    )


def _output(name: str, values: _Values) -> OutputChange:
    before, was_marked = unmark_deep(_value(values.before, False, values.before_sensitive))
    after, marked = unmark_deep(_value(values.after, values.after_unknown, values.after_sensitive))
    return OutputChange(name, _action(values), before, after, bool(was_marked), bool(marked))


def _check(check: _Check) -> CheckResult:
    objects = tuple(
        CheckedObject(item.address.to_display, item.status, tuple(p.message for p in item.problems))
        for item in check.instances
    )
    kind = check.address.kind.removesuffix("_value")
    return CheckResult(kind, check.address.to_display, check.status, objects)


def _value(data: Raw, unknown: object, sensitive: object) -> Value:
    return _overlaid(decode_implied(data), unknown, sensitive)


def _overlaid(value: Value, unknown: object, sensitive: object) -> Value:
    """Puts back the unknowns and marks, which the format gives as trees of the same shape."""
    if unknown is True:
        return mark(UNKNOWN, SENSITIVE if sensitive is True else 0)
    if not unknown and not sensitive:
        return value
    if isinstance(value, ObjectValue):
        keys = {**value.items, **(unknown if isinstance(unknown, dict) else {})}
        value = ObjectValue(
            {
                key: _overlaid(value.items.get(key, NULL), _at(unknown, key), _at(sensitive, key))
                for key in keys
            }
        )
    elif isinstance(value, TupleValue):
        items = enumerate(value.items)
        value = TupleValue([_overlaid(v, _at(unknown, i), _at(sensitive, i)) for i, v in items])
    return mark(value, SENSITIVE if sensitive is True else 0)


def _at(shape: object, key: str | int) -> object:
    if isinstance(shape, list) and isinstance(key, int) and key < len(shape):
        return shape[key]
    return shape.get(key) if isinstance(shape, dict) else None
