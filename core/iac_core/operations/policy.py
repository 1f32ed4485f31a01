"""Asks a root's policy commands about a plan."""

import asyncio

from msgspec import json
from msgspec.structs import replace

from iac_core.addresses.resources import InstanceAddress
from iac_core.evaluation.schemas import resource_schema
from iac_core.operations.context import OperationContext
from iac_core.operations.show import plan_as_json
from iac_core.operations.sources import Sources
from iac_core.plans.model import Action, Plan
from iac_core.plans.policy import PolicyVerdict
from iac_core.plans.secrets import collect_plan_secrets
from iac_core.policy.command import run_command
from iac_core.policy.findings import Subjects, verdict_of
from iac_core.policy.masking import PlanSecrets, block_literals, module_literals
from iac_core.repository.rules import Rules
from iac_core.state.model import State
from iac_core.state.objects import decode_object, peek


async def verdicts(
    context: OperationContext, plan: Plan, rules: Rules
) -> tuple[PolicyVerdict, ...]:
    """Runs the commands side by side, each with what `show -json` would print."""
    # Loading the configuration again would repeat its warnings.
    quiet = context.run.separate(lambda event: None)
    context = replace(context, sources=Sources(context.settings, plan=plan), run=quiet)
    # The JSON needs the providers' schemas, which may start them.
    await context.budget.claim(context.providers, context.stop)
    document = await plan_as_json(context, plan)
    environ = {
        **context.settings.environ,
        "IAC_TUI_ROOT": rules.name,
        "IAC_TUI_WORKSPACE": plan.workspace,
    }
    outputs = await asyncio.gather(
        *(
            run_command(each.command, each.folder, environ, document, each.timeout, context.stop)
            for each in rules.policies
        )
    )
    secrets, subjects = _secrets(context, plan, document), _subjects(plan)
    return tuple(
        verdict_of(policy.name, output, subjects, secrets.mask)
        for policy, output in zip(rules.policies, outputs, strict=True)
    )


def _subjects(plan: Plan) -> Subjects:
    changing, unchanged = list[InstanceAddress](), list[InstanceAddress]()
    for change in (*plan.changes, *plan.invocations):
        is_listed = change.action is not Action.NO_OP or change.importing or change.moved_from
        (changing if is_listed else unchanged).append(change.address.instance)
    return Subjects(changing, unchanged)


def _secrets(context: OperationContext, plan: Plan, document: bytes) -> PlanSecrets:
    """The JSON holds more than the changes, and a run that applies a saved plan has met none."""
    secrets, state = PlanSecrets(context.run.secrets), plan.prior_state or State()
    collect_plan_secrets(plan, secrets)
    for address in state.objects.keys() - {change.address for change in plan.changes}:
        stored, name = state.objects[address], address.instance.resource
        schema = resource_schema(context.providers.schemas, stored.provider.source, name, None)
        fits = schema.version == stored.schema_version
        secrets.collect(decode_object(stored, schema.block) if fits else peek(stored))
    for output in state.outputs.values():
        if output.sensitive:
            secrets.add_all(output.value)
    configuration = json.decode(document).get("configuration", {})
    literals = list(module_literals(configuration.get("root_module", {})))
    schemas = {str(source): each.provider for source, each in context.providers.schemas.items()}
    for block in configuration.get("provider_config", {}).values():
        if own := schemas.get(block.get("full_name")):
            literals += block_literals(block.get("expressions", {}), own)
    secrets.add_plain(literals)
    return secrets
