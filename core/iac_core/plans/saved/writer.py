"""A plan as the records of its saved form."""

from functools import cache

from msgspec.structs import replace

from iac_core.addresses.resources import UNKNOWN_KEY
from iac_core.config.snapshot import Snapshot
from iac_core.diagnostics import Diagnostic, Range
from iac_core.plans.destination import Destination
from iac_core.plans.model import Change, Deferred, OutputChange, Plan
from iac_core.plans.saved import records as saved
from iac_core.state.file.codec import encode_state
from iac_core.state.model import CheckResult
from iac_core.values import msgpack_codec
from iac_core.values.marks import marked_paths, unmark_deep
from iac_core.values.model import Value, type_of
from iac_core.values.paths import Path
from iac_core.values.type_json import type_to_bytes
from iac_core.values.types import Type


def plan_record(plan: Plan) -> saved.SavedPlan:
    writer = _Writer(plan)
    return saved.SavedPlan(
        options=_options(plan),
        changes=[writer.change(change) for change in plan.changes],
        drift=[writer.change(change) for change in plan.drift],
        outputs=[writer.output(output) for output in plan.outputs],
        checks=[_check(check) for check in plan.checks],
        diagnostics=[writer.diagnostic(diagnostic) for diagnostic in plan.diagnostics],
        remote_secrets=tuple(map(writer.value, plan.remote_secrets)),
        deferred=[writer.deferred(each) for each in plan.deferred],
        module_outputs=[
            (str(module), name, writer.value(value))
            for (module, name), value in plan.module_outputs.items()
        ],
        invocations=[writer.invocation(each) for each in plan.invocations],
        variables={name: writer.value(value) for name, value in plan.variables.items()},
        types=[type_to_bytes(type) for type in writer.types],
        prior_state=encode_state(plan.prior_state) if plan.prior_state else None,
        state_digest=plan.state_digest,
        snapshot=_snapshot(plan.snapshot) if plan.snapshot else None,
        provider_versions=dict(plan.provider_versions),
        workspace=plan.workspace,
        backend=plan.backend,
        timestamp=plan.timestamp,
        refreshed_at=plan.refreshed_at,
        reused_refresh=plan.reused_refresh,
        location_id=plan.location_id,
        destination=_destination(plan.destination) if plan.destination else None,
        verdicts=[
            (each.policy, [(f.message, f.blocks, f.addresses) for f in each.findings])
            for each in plan.verdicts
        ],
        remote_reads=tuple(map(str, plan.remote_reads)),
    )


def _options(plan: Plan) -> saved.SavedOptions:
    options = plan.options
    return saved.SavedOptions(
        options.mode.value,
        options.refresh,
        [str(target) for target in options.targets],
        [str(target) for target in options.excludes],
        [str(address) for address in options.replace],
        plan.generate_config_out,
        options.strict_moves,
        options.allow_deferral,
        str(options.invoke or ""),
    )


def _destination(where: Destination) -> saved.SavedDestination:
    git = where.checkout
    return saved.SavedDestination(
        where.root,
        where.folder,
        where.workspace,
        where.state,
        where.server,
        where.location_id,
        (git.branch, git.commit, git.edits) if git else None,
        [
            saved.SavedProviderPlace(p.name, p.facts, p.variables, p.is_changing, p.lost_objects)
            for p in where.providers
        ],
        where.protected,
        where.warnings,
    )


def _snapshot(snapshot: Snapshot) -> saved.SavedSnapshot:
    return saved.SavedSnapshot(dict(snapshot.files), dict(snapshot.folders), snapshot.default_host)


def _check(check: CheckResult) -> saved.SavedCheck:
    objects = [(item.address, item.status, item.messages) for item in check.objects]
    return saved.SavedCheck(check.kind, check.address, check.status, objects)


class _Writer:
    def __init__(self, plan: Plan) -> None:
        self.types: dict[Type, int] = {}
        self._files = plan.snapshot.files if plan.snapshot else {}
        self._provider = cache(str)

    def value(self, value: Value) -> saved.SavedValue:
        bare, marks = unmark_deep(value)
        type = type_of(bare)
        return saved.SavedValue(
            self.types.setdefault(type, len(self.types)),
            msgpack_codec.encode(bare, type),
            tuple(map(self._path, marked_paths(value))) if marks else (),
        )

    def _optional(self, value: Value | None) -> saved.SavedValue | None:
        return None if value is None else self.value(value)

    def _path(self, path: Path) -> saved.SavedPath:
        return tuple(step if isinstance(step, str) else self.value(step.key) for step in path)

    def _range(self, range: Range | None) -> saved.SavedRange | None:
        """Places in other files are dropped: a variable file may hold ephemeral values."""
        if range is None or range.source.name not in self._files:
            return None
        return range.source.name, range.start, range.end

    def change(self, change: Change) -> saved.SavedChange:
        importing = change.importing
        return saved.SavedChange(
            address=str(change.address.instance),
            deposed=change.address.deposed,
            provider=self._provider(change.provider),
            action=change.action.value,
            before=self.value(change.before),
            after=None if change.after is change.before else self.value(change.after),
            reason=change.reason.value,
            replace_paths=tuple(map(self._path, change.replace_paths)),
            moved_from=str(change.moved_from) if change.moved_from else None,
            importing=(importing.id, self._optional(importing.identity)) if importing else None,
            generated=change.generated,
            marks_only=change.marks_only,
            causes=tuple(map(str, change.causes)),
            was_protected=change.was_protected,
            schema_version=change.schema_version,
            private=change.private,
            identity=self._optional(change.identity),
            range=self._range(change.range),
            awaits_root=change.awaits_root,
        )

    def invocation(self, change: Change) -> saved.SavedInvocation:
        by = change.address.trigger
        return saved.SavedInvocation(
            str(change.address.instance),
            (str(by.resource), by.event.value, by.block, by.position) if by else None,
            self._provider(change.provider),
            self.value(change.after),
            self._range(change.range),
        )

    def deferred(self, deferred: Deferred) -> saved.SavedDeferred:
        return saved.SavedDeferred(
            deferred.address,
            deferred.kind,
            deferred.reason.value,
            deferred.origin,
            deferred.argument,
            deferred.waits_for,
            self._range(deferred.range),
            [self._preview(change) for change in deferred.changes],
            deferred.stored,
            [(str(instance), str(cause)) for instance, cause in deferred.triggered],
        )

    def _preview(self, change: Change) -> tuple[saved.SavedChange, list[int]]:
        instance = change.address.instance
        unknown = [at for at, key in enumerate(instance.keys) if key is UNKNOWN_KEY]
        keys = [None if key is UNKNOWN_KEY else key for key in instance.keys]
        return replace(self.change(change), address=str(instance.with_keys(keys))), unknown

    def output(self, output: OutputChange) -> saved.SavedOutput:
        return saved.SavedOutput(
            output.name,
            output.action.value,
            self.value(output.before),
            self.value(output.after),
            output.was_sensitive,
            output.sensitive,
            self._range(output.range),
        )

    def diagnostic(self, diagnostic: Diagnostic) -> saved.SavedDiagnostic:
        return saved.SavedDiagnostic(
            diagnostic.severity.value,
            diagnostic.summary,
            diagnostic.detail,
            self._range(diagnostic.range),
            diagnostic.address,
            diagnostic.values,
            [(self._range(range), text) for range, text in diagnostic.related],
            diagnostic.code.value,
        )
