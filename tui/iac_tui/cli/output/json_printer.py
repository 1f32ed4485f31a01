"""A `JsonPrinter` writes OpenTofu's machine-readable output: one JSON object on each line."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

from msgspec import json, to_builtins
from msgspec.structs import replace

from iac_core import LANGUAGE_VERSION, VERSION
from iac_core.api import Mask
from iac_core.diagnostics import Diagnostic, Severity
from iac_core.events import Diagnosed, Event, Logged, ObjectChanged, Operation, Progressed, Status
from iac_core.plans.model import Action, Change, Deferred, Plan, Reason
from iac_core.plans.results import ApplyResult
from iac_core.state.model import StoredOutput
from iac_core.values.json_codec import to_plain
from iac_core.values.model import type_of
from iac_core.values.type_json import type_to_json
from iac_tui.cli.invocation import Invocation
from iac_tui.cli.output.json_actions import action_message, is_invocation, planned
from iac_tui.cli.output.json_addresses import resource_json
from iac_tui.cli.output.json_diagnostics import diagnostic_json
from iac_tui.cli.output.run_printer import RunPrinter
from iac_tui.present.plan.rounds import waits_for
from iac_tui.present.plan.summary import ChangeCounts
from iac_tui.present.progress import Stopwatches, event_text, reminder_text
from iac_tui.present.results import result_lines
from iac_tui.present.text.addresses import address_text
from iac_tui.present.text.lines import Line, plain

_ENDINGS = {Status.RUNNING: "start", Status.DONE: "complete", Status.FAILED: "errored"}
_OPENINGS = {Status.RUNNING: "ephemeral_action_started", Status.DONE: "ephemeral_action_complete"}
_APPLIED = (Operation.CREATE, Operation.UPDATE, Operation.DELETE, Operation.READ)
_ACTIONS = {Action.NO_OP: "noop", Action.FORGET: "remove"}
_REASONS = {
    Reason.TAINTED: "tainted",
    Reason.REQUESTED: "requested",
    Reason.TRIGGERED: "replace_triggered_by",
    Reason.CANNOT_UPDATE: "cannot_update",
}


def _action(action: Action) -> str:
    return "replace" if action.replaces else _ACTIONS.get(action, action.value)


class JsonPrinter(RunPrinter):
    def __init__(self, invocation: Invocation, mask: Mask) -> None:
        super().__init__(invocation, mask)
        self._stopwatches = Stopwatches()
        self._errors: dict[str, str] = {}
        self.labels: dict[str, str] = {}
        """The labels are put on every message, to say which test it is part of."""
        if not self._streams.has_output:
            self._emit("version", f"iac-tui {VERSION}", tofu=LANGUAGE_VERSION, ui="1.2")

    def _emit(self, type: str, message: str, level: str = "info", **fields: object) -> None:
        document = {
            "@level": level,
            "@message": self._mask.mask(message),
            "@module": "tofu.ui",
            "@timestamp": datetime.now().astimezone().isoformat(timespec="microseconds"),
            **self.labels,
            **fields,
            "type": type,
        }
        self._streams.write(json.encode(document) + b"\n")

    def message(self, type: str, text: str, fields: Mapping[str, object]) -> None:
        """Writes a message that keeps its fields under the name of its type."""
        self._emit(type, text, "info", **{type: fields})

    def lines(self, lines: Iterable[Line]) -> None:
        for line in filter(None, lines):
            self._emit("log", plain(line))

    def addresses(self, addresses: Iterable[object]) -> None:
        for address in addresses:
            self._emit("resource_address", str(address))

    def workspaces(self, names: Sequence[str], current: str) -> None:
        self._emit(
            "workspace_list", "list of workspaces", workspaces=names, current_workspace=current
        )

    def events(self, events: Sequence[Event]) -> None:
        for event in events:
            if isinstance(event, ObjectChanged | Logged) and is_invocation(event.address):
                self._action_hook(event)
            elif isinstance(event, Diagnosed) and event.diagnostic.is_error:
                self._errors[event.diagnostic.address] = event.diagnostic.summary
            elif isinstance(event, ObjectChanged):
                self._object(event, self._stopwatches.note(event))
            elif isinstance(event, Logged):
                hook = {
                    "resource": resource_json(event.address.instance),
                    "provisioner": event.provisioner,
                    "output": event.line,
                }
                message = f"{event.address} ({event.provisioner}): {event.line}"
                self._emit("provision_progress", message, hook=hook)
            elif isinstance(event, Progressed) and not event.done:
                self._emit("output", event.task)
        for running, seconds in self._stopwatches.overdue():
            if running.operation in _APPLIED:
                more = {"action": running.operation.value, "elapsed_seconds": seconds}
                self._hook("apply_progress", running, reminder_text(running, seconds), more)

    def _object(self, event: ObjectChanged, seconds: float) -> None:
        operation, status = event.operation, event.status
        if operation is Operation.CREATE and status is Status.RUNNING:
            event = replace(event, id="")
        text, ending = event_text(event, seconds), _ENDINGS[status]
        more: dict[str, object] = {"id_key": "id", "id_value": event.id} if event.id else {}
        if operation in _APPLIED:
            type, more["action"] = f"apply_{ending}", operation.value
            if status is not Status.RUNNING:
                more["elapsed_seconds"] = round(seconds)
        elif operation is Operation.PROVISION:
            type, more["provisioner"] = f"provision_{ending}", event.provisioner
        elif operation in (Operation.REFRESH, Operation.IMPORT) and status is not Status.FAILED:
            type = f"refresh_{ending}"
        elif operation is Operation.OPEN and status in _OPENINGS:
            type, more["Msg"] = _OPENINGS[status], text
        else:
            return
        self._hook(type, event, text or type.replace("_", " "), more)

    def _action_hook(self, event: ObjectChanged | Logged) -> None:
        type, message, hook = action_message(event, self._errors.get(str(event.address), ""))
        self._emit(type, message, hook=hook)

    def _hook(self, type: str, event: ObjectChanged, text: str, more: Mapping[str, object]) -> None:
        hook = {"resource": resource_json(event.address.instance), **more}
        self._emit(type, f"{event.address}: {text}", hook=hook)

    def diagnostics(self, diagnostics: Sequence[Diagnostic], *, to_stderr: bool = False) -> None:
        for each in self.reportable(diagnostics):
            message = f"{each.severity.value.capitalize()}: {each.summary}"
            level = "error" if each.is_error else "warn"
            self._emit("diagnostic", message, level, diagnostic=diagnostic_json(each))

    def plan(self, plan: Plan) -> None:
        for change in plan.reported_drift:
            self._change("resource_drift", "Drift detected", change)
        for change in plan.changes:
            if change.action is not Action.NO_OP or change.moved_from or change.importing:
                self._change("planned_change", "Plan", change)
        for deferred in plan.deferred:
            self._deferred(deferred, plan.options.round)
        is_saved = bool(self._arguments.operands)
        if not plan.errored and not is_saved:
            for each in plan.invocations:
                message = f"planned action invocation: {each.address.instance}"
                self._emit("planned_action_invocation", message, invocation=planned(each.address))
            self._summary("plan", plan.work)
            outputs = {
                o.name: {"sensitive": o.sensitive or o.was_sensitive, "action": _action(o.action)}
                for o in plan.outputs
            }
            if outputs:
                self._emit("outputs", f"Outputs: {len(outputs)}", outputs=outputs)
        if not is_saved:
            self.diagnostics([f.diagnostic for each in plan.verdicts for f in each.findings])
            self.plan_diagnostics(plan)
        else:
            self.diagnostics(plan.diagnostics)
        texts = plan.destination.warnings if plan.destination and not plan.is_empty else ()
        self.diagnostics([Diagnostic(Severity.WARNING, "Destination differs", t) for t in texts])

    def where(self, plans: Iterable[Plan]) -> None:
        """The stream has only the warnings, which go with each plan."""

    def _change(self, type: str, heading: str, change: Change) -> None:
        action = _action(change.action)
        document: dict[str, object] = {"resource": resource_json(change.address.instance)}
        if change.moved_from:
            document["previous_resource"] = resource_json(change.moved_from)
        if change.action is Action.NO_OP:
            action = "import" if change.importing else "move"
        document["action"] = action
        if change.reason is not Reason.NONE:
            document["reason"] = _REASONS.get(change.reason, change.reason.value)
        if change.importing:
            document["importing"] = {"id": self._mask.mask(change.importing.id)}
        if change.generated:
            document["generated_config"] = change.generated
        self._emit(type, f"{change.address}: {heading} ({action})", change=document)

    def _deferred(self, deferred: Deferred, number: int) -> None:
        """OpenTofu has no such message. As in its others, a change comes with no values."""
        document = {
            "addr": deferred.address,
            "kind": deferred.kind,
            "reason": deferred.reason.value,
            "origin": deferred.origin,
            "waits_for": [self._mask.mask(value) for value in deferred.waits_for],
            "stored_objects": deferred.stored,
            "preview": [
                {"addr": address_text(change.address, self._mask), "action": _action(change.action)}
                for change in deferred.changes
            ],
        }
        message = f"{deferred.address}: Later ({waits_for(deferred, self._mask)})"
        self._emit("deferred_block", message, deferred=document, round=number)

    def _summary(self, operation: str, changes: Iterable[Change]) -> None:
        counts = ChangeCounts.of(changes)
        message = counts.text(operation)
        self._emit(
            "change_summary", message, changes=to_builtins(counts) | {"operation": operation}
        )

    def result(self, plan: Plan, result: ApplyResult) -> None:
        self.diagnostics(result.diagnostics)
        if result.failed:
            self.lines(result_lines(result, self._mask))
            return
        if operation := self._operation(plan):
            self._summary(operation, plan.work)
        if operation == "destroy":
            return
        outputs = {name: _output(output) for name, output in result.outputs.items()}
        self._emit("outputs", f"Outputs: {len(outputs)}", outputs=outputs)


def _output(output: StoredOutput) -> dict[str, object]:
    document = {"sensitive": output.sensitive, "type": type_to_json(type_of(output.value))}
    return document if output.sensitive else {**document, "value": to_plain(output.value)}
