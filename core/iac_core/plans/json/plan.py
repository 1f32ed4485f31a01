"""Writes a plan as OpenTofu's `show -json` does. It is for programs, so it holds the secrets."""

from collections.abc import Iterator, Sequence

import msgspec
from msgspec.structs import replace

from iac_core import LANGUAGE_VERSION
from iac_core.addresses.resources import UNKNOWN_KEY, ModuleAddress
from iac_core.config.tree import Configuration
from iac_core.plans.json.actions import invocation_json
from iac_core.plans.json.checks import checks_json
from iac_core.plans.json.configuration import configuration_json
from iac_core.plans.json.relevant_attributes import relevant_attributes
from iac_core.plans.json.shapes import (
    Json,
    Schemas,
    identity,
    is_unknown,
    known_part,
    module_tree,
    present,
    resource_schema,
    sensitive_shape,
    stored_identity,
    unknown_shape,
    with_schema_marks,
)
from iac_core.plans.json.state import state_document
from iac_core.plans.model import Action, Change, DeferralReason, OutputChange, Plan, PlanMode
from iac_core.state.model import State
from iac_core.values.json_codec import to_plain
from iac_core.values.model import Value, is_wholly_known, type_of
from iac_core.values.paths import step_key
from iac_core.values.type_json import type_to_json


def plan_json(plan: Plan, configuration: Configuration, schemas: Schemas) -> bytes:
    outputs = sorted(plan.outputs, key=lambda output: output.name)
    planned_outputs = {o.name: _planned_output(o) for o in outputs if o.action is not Action.DELETE}
    document = present(
        format_version="1.2",
        terraform_version=LANGUAGE_VERSION,
        variables=_variables(plan, configuration),
        planned_values={
            **present(outputs=planned_outputs),
            "root_module": module_tree(_planned_resources(plan, schemas)),
        },
        resource_drift=[_resource_change(change, schemas) for change in plan.reported_drift],
        resource_changes=[_resource_change(c, schemas, plan.prior_state) for c in _reported(plan)],
        deferred_changes=list(_deferred_changes(plan, schemas)),
        action_invocations=list(map(invocation_json, plan.invocations)),
        output_changes={output.name: _output_change(output) for output in outputs},
        prior_state=_prior_state(plan.prior_state, schemas),
        configuration=configuration_json(configuration, schemas),
        relevant_attributes=relevant_attributes(plan, configuration, schemas),
        checks=checks_json(plan.checks),
        timestamp=plan.timestamp,
    )
    # As Terraform defines it, a plan is complete if the next one would have nothing left to do.
    options = plan.options
    complete = not (plan.errored or plan.deferred or options.targets or options.excludes)
    applyable = not (plan.errored or plan.is_empty)
    verdicts = {"applyable": applyable, "complete": complete, "errored": plan.errored}
    return msgspec.json.encode(document | verdicts)


def _deferred_changes(plan: Plan, schemas: Schemas) -> Iterator[Json]:
    for deferred in plan.deferred:
        reason = deferred.reason
        if reason is DeferralReason.STILL_IN_USE:
            reason = DeferralReason.DEFERRED_PREREQUISITE
        for change in deferred.changes:
            entry = _resource_change(change, schemas)
            if change.address.instance.key is UNKNOWN_KEY:
                del entry["index"]
                entry["index_unknown"] = True
            yield {"reason": reason.value, "resource_change": entry}


def _reported(plan: Plan) -> Sequence[Change]:
    """Returns the changes to report. OpenTofu's destroy plan starts after the refresh and moves."""
    if plan.options.mode is PlanMode.DESTROY and plan.options.refresh:
        return [replace(change, moved_from=None) for change in plan.changes]
    return plan.changes


def _prior_state(state: State | None, schemas: Schemas) -> Json | None:
    if state is None or not (state.objects or state.outputs):
        return None
    return state_document(replace(state, checks=()), schemas)


def _variables(plan: Plan, configuration: Configuration) -> Json:
    declared = configuration.root.module.variables.values()
    values = {v.name: v.default for v in declared if v.default is not None} | dict(plan.variables)
    return {name: {"value": to_plain(values[name])} for name in sorted(values)}


def _values(action: Action, before: Value, after: Value, if_known: object) -> Json:
    fields: Json = {"actions": action.value.split("-then-"), "before": to_plain(before)}
    if not is_unknown(after):
        fields["after"] = known_part(after)
    fields["after_unknown"] = if_known if is_wholly_known(after) else unknown_shape(after)
    return fields


def _resource_change(change: Change, schemas: Schemas, prior: State | None = None) -> Json:
    instance, source = change.address.instance, change.provider.source
    block = resource_schema(schemas, source, instance.resource).block
    body = _values(change.action, change.before, change.after, {})
    body["before_sensitive"] = sensitive_shape(with_schema_marks(change.before, block))
    body["after_sensitive"] = sensitive_shape(with_schema_marks(change.after, block))
    if change.replace_paths:
        body["replace_paths"] = [
            [to_plain(step_key(step)) for step in path] for path in change.replace_paths
        ]
    if change.importing:
        body["importing"] = present(id=change.importing.id)
        if change.importing.identity is not None:
            body["importing"] = {"identity": to_plain(change.importing.identity)}
    if prior:
        before = stored_identity(prior.objects.get(change.address))
        body |= present(before_identity=before, after_identity=_planned_identity(change))
    return {
        **present(
            address=str(instance),
            previous_address=change.moved_from and str(change.moved_from),
            module_address=str(instance.module),
        ),
        **identity(instance, source),
        **present(
            deposed=change.address.deposed,
            change=body | present(generated_config=change.generated),
            action_reason=change.reason.value,
        ),
    }


def _planned_identity(change: Change) -> object:
    if change.identity is None or change.action in (Action.DELETE, Action.FORGET):
        return None
    return to_plain(change.identity) if is_wholly_known(change.identity) else None


def _output_change(output: OutputChange) -> Json:
    sensitive = output.was_sensitive or output.sensitive
    values = _values(output.action, output.before, output.after, False)
    return values | {"before_sensitive": sensitive, "after_sensitive": sensitive}


def _planned_output(output: OutputChange) -> Json:
    fields: Json = {"sensitive": output.was_sensitive or output.sensitive}
    if is_wholly_known(output.after):
        value = to_plain(output.after)
        # No state holds a null output, so one that stays null has no type, as in OpenTofu.
        stays_null = value is None and output.action is Action.NO_OP
        type = "dynamic" if stays_null else type_to_json(type_of(output.after))
        fields |= {"type": type, "value": value}
    return fields


def _planned_resources(plan: Plan, schemas: Schemas) -> Iterator[tuple[ModuleAddress, Json]]:
    kept = {
        str(change.address): change
        for change in plan.changes
        if change.action not in (Action.DELETE, Action.FORGET) and not change.address.deposed
    }
    for address, change in sorted(kept.items()):
        instance, source = change.address.instance, change.provider.source
        resource = {
            "address": address,
            **identity(instance, source),
            "schema_version": resource_schema(schemas, source, instance.resource).version,
            **present(values=known_part(change.after)),
            "sensitive_values": sensitive_shape(change.after),
        }
        if found := _planned_identity(change):
            version = schemas(source).identities[instance.resource.type].version
            resource |= {"identity_schema_version": version, "identity": found}
        yield instance.module, resource
