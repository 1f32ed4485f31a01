"""Finds the secrets in a plan, so that they are masked wherever else they occur."""

from iac_core.masking.secrets import Secrets
from iac_core.plans.model import Change, Plan
from iac_core.values.model import MARKS, flags_of
from iac_core.values.parts import secret_parts


def collect_plan_secrets(plan: Plan, secrets: Secrets) -> None:
    """Collects secrets. What is sensitive on one side of a change is a secret on the other too."""
    previews = (change for each in plan.deferred for change in each.changes)
    for change in filter(has_marks, (*plan.work, *plan.drift, *previews)):
        for secret in secret_parts(change.before, change.after):
            secrets.add_all(secret)
    for output in plan.outputs:
        if output.was_sensitive or output.sensitive:
            secrets.add_all(output.before)
            secrets.add_all(output.after)
    for value in plan.variables.values():
        secrets.collect(value)
    for secret in plan.remote_secrets:
        secrets.add_unmarked(secret)


def has_marks(change: Change) -> bool:
    return bool((flags_of(change.before) | flags_of(change.after)) & MARKS)
