"""A plan from the records of its saved form."""

from msgspec.structs import replace

from iac_core.addresses.parsing import (
    parse_action,
    parse_action_instance,
    parse_instance,
    parse_module,
    parse_provider_address,
    parse_target,
)
from iac_core.addresses.resources import UNKNOWN_KEY, ActionEvent, ObjectAddress, Triggering
from iac_core.config.snapshot import Snapshot
from iac_core.diagnostics import Code, Diagnostic, Range, Severity, Source
from iac_core.plans.destination import Checkout, Destination, ProviderPlace
from iac_core.plans.model import (
    Action,
    Change,
    DeferralReason,
    Deferred,
    Importing,
    OutputChange,
    Plan,
    PlanMode,
    PlanOptions,
    Reason,
)
from iac_core.plans.policy import Finding, PolicyVerdict
from iac_core.plans.saved import records as saved
from iac_core.state.file.codec import decode_state
from iac_core.state.model import CheckedObject, CheckResult
from iac_core.values import msgpack_codec
from iac_core.values.marks import mark_paths
from iac_core.values.model import Value, null, type_of
from iac_core.values.paths import Index, Path
from iac_core.values.type_json import type_from_bytes

_CODES_OF_OLD_PLANS = {
    "Operation was interrupted": Code.INTERRUPTED,
    "Journal was not folded into the state": Code.JOURNAL_NOT_FOLDED,
    "Deprecated variable": Code.DEPRECATED,
    "Deprecated module output": Code.DEPRECATED,
}
"""Release 0.1.0 saved a diagnostic with no code."""


def plan_from_record(record: saved.SavedPlan, name: str) -> Plan:
    reader = _Reader(record)
    return Plan(
        options=_options(record.options),
        changes=tuple(map(reader.change, record.changes)),
        drift=tuple(map(reader.change, record.drift)),
        outputs=tuple(map(reader.output, record.outputs)),
        checks=tuple(map(_check, record.checks)),
        diagnostics=tuple(map(reader.diagnostic, record.diagnostics)),
        deferred=tuple(map(reader.deferred, record.deferred)),
        module_outputs={
            (parse_module(module), output): reader.value(value)
            for module, output, value in record.module_outputs
        },
        invocations=tuple(map(reader.invocation, record.invocations)),
        variables={key: reader.value(value) for key, value in record.variables.items()},
        prior_state=None if record.prior_state is None else decode_state(record.prior_state, name),
        state_digest=record.state_digest,
        snapshot=_snapshot(record.snapshot) if record.snapshot else None,
        provider_versions=record.provider_versions,
        workspace=record.workspace,
        backend=record.backend,
        timestamp=record.timestamp,
        refreshed_at=record.refreshed_at,
        reused_refresh=record.reused_refresh,
        generate_config_out=record.options.generate_into,
        location_id=record.location_id,
        destination=_destination(record.destination) if record.destination else None,
        verdicts=tuple(
            PolicyVerdict(policy, tuple(Finding(policy, *each) for each in findings))
            for policy, findings in record.verdicts
        ),
        remote_reads=tuple(map(parse_instance, record.remote_reads)),
        remote_secrets=tuple(map(reader.value, record.remote_secrets)),
    )


def _options(record: saved.SavedOptions) -> PlanOptions:
    return PlanOptions(
        mode=PlanMode(record.mode),
        refresh=record.refresh,
        targets=tuple(map(parse_target, record.targets)),
        excludes=tuple(map(parse_target, record.excludes)),
        replace=tuple(map(parse_instance, record.replace)),
        strict_moves=record.strict_moves,
        allow_deferral=record.allow_deferral,
        invoke=parse_action(record.invoke) if record.invoke else None,
    )


def _destination(record: saved.SavedDestination) -> Destination:
    return Destination(
        record.root,
        record.folder,
        record.workspace,
        record.state,
        record.server,
        record.location_id,
        Checkout(*record.checkout) if record.checkout else None,
        tuple(
            ProviderPlace(p.name, p.facts, p.variables, p.is_changing, p.lost_objects)
            for p in record.providers
        ),
        record.protected,
        record.warnings,
    )


def _snapshot(record: saved.SavedSnapshot) -> Snapshot:
    return Snapshot(record.files, record.folders, record.default_host)


def _check(record: saved.SavedCheck) -> CheckResult:
    objects = tuple(CheckedObject(*fields) for fields in record.objects)
    return CheckResult(record.kind, record.address, record.status, objects)


def _code(record: saved.SavedDiagnostic) -> Code:
    if record.code is None:
        return _CODES_OF_OLD_PLANS.get(record.summary, Code.GENERAL)
    return next((code for code in Code if code.value == record.code), Code.GENERAL)


class _Reader:
    def __init__(self, record: saved.SavedPlan) -> None:
        self._types = [type_from_bytes(type) for type in record.types]
        files = record.snapshot.files if record.snapshot else {}
        self._sources = {name: Source(name, text) for name, text in files.items()}

    def value(self, record: saved.SavedValue) -> Value:
        value = msgpack_codec.decode(record.data, self._types[record.type])
        return mark_paths(value, map(self._path, record.sensitive)) if record.sensitive else value

    def _optional(self, record: saved.SavedValue | None) -> Value | None:
        return None if record is None else self.value(record)

    def _path(self, record: saved.SavedPath) -> Path:
        return tuple(step if isinstance(step, str) else Index(self.value(step)) for step in record)

    def _range(self, record: saved.SavedRange | None) -> Range | None:
        return None if record is None else Range(self._sources[record[0]], record[1], record[2])

    def change(self, record: saved.SavedChange) -> Change:
        before, importing = self.value(record.before), record.importing
        return Change(
            address=ObjectAddress(parse_instance(record.address), record.deposed),
            provider=parse_provider_address(record.provider),
            action=Action(record.action),
            before=before,
            after=before if record.after is None else self.value(record.after),
            reason=Reason(record.reason),
            replace_paths=tuple(map(self._path, record.replace_paths)),
            moved_from=parse_instance(record.moved_from) if record.moved_from else None,
            importing=importing and Importing(importing[0], self._optional(importing[1])),
            generated=record.generated,
            marks_only=record.marks_only,
            causes=tuple(map(parse_instance, record.causes)),
            was_protected=record.was_protected,
            schema_version=record.schema_version,
            private=record.private,
            identity=self._optional(record.identity),
            range=self._range(record.range),
            awaits_root=record.awaits_root,
        )

    def invocation(self, record: saved.SavedInvocation) -> Change:
        config, by = self.value(record.config), None
        if record.trigger:
            resource, event, block, position = record.trigger
            by = Triggering(parse_instance(resource), ActionEvent(event), block, position)
        return Change(
            ObjectAddress(parse_action_instance(record.address), trigger=by),
            parse_provider_address(record.provider),
            Action.INVOKE,
            null(type_of(config)),
            config,
            range=self._range(record.range),
        )

    def deferred(self, record: saved.SavedDeferred) -> Deferred:
        return Deferred(
            record.address,
            record.kind,
            DeferralReason(record.reason),
            record.origin,
            record.argument,
            record.waits_for,
            self._range(record.range),
            tuple(self._preview(*each) for each in record.changes),
            record.stored,
            tuple((parse_instance(one), parse_instance(other)) for one, other in record.triggered),
        )

    def _preview(self, record: saved.SavedChange, unknown: list[int]) -> Change:
        change = self.change(record)
        instance = change.address.instance
        keys = [UNKNOWN_KEY if at in unknown else key for at, key in enumerate(instance.keys)]
        return replace(change, address=replace(change.address, instance=instance.with_keys(keys)))

    def output(self, record: saved.SavedOutput) -> OutputChange:
        return OutputChange(
            record.name,
            Action(record.action),
            self.value(record.before),
            self.value(record.after),
            record.was_sensitive,
            record.sensitive,
            self._range(record.range),
        )

    def diagnostic(self, record: saved.SavedDiagnostic) -> Diagnostic:
        return Diagnostic(
            Severity(record.severity),
            record.summary,
            record.detail,
            self._range(record.range),
            record.address,
            record.values,
            tuple((range, text) for at, text in record.related if (range := self._range(at))),
            code=_code(record),
        )
