"""Plans and changes built by hand, from plain Python data."""

from iac_core.addresses.parsing import parse_instance
from iac_core.addresses.providers import TERRAFORM_PROVIDER, ProviderAddress
from iac_core.addresses.resources import ObjectAddress
from iac_core.masking.secrets import Secrets
from iac_core.plans.model import Action, Change, Plan, PlanOptions
from iac_core.plans.secrets import collect_plan_secrets
from iac_core.values.model import NULL, SENSITIVE, Marked, ObjectValue, TupleValue, type_of
from iac_core.values.sets import make_set
from iac_tui.present.plan.plain import plan_lines
from iac_tui.present.plan.review import Review
from iac_tui.present.text.lines import joined

PROVIDER = ProviderAddress(TERRAFORM_PROVIDER)


def value(data):
    if isinstance(data, dict):
        return ObjectValue({key: value(item) for key, item in data.items()})
    if isinstance(data, list):
        return TupleValue([value(item) for item in data])
    return NULL if data is None else data


def secret(data):
    return Marked(value(data), SENSITIVE)


def set_of_items(*items):
    values = [value(item) for item in items]
    return make_set(type_of(values[0]), values)


def change(before, after, action=None, address="thing.one", **fields):
    if action is None:
        action = Action.CREATE if before is None else Action.UPDATE
        action = Action.DELETE if after is None else action
    target = ObjectAddress(parse_instance(address))
    return Change(target, PROVIDER, action, value(before), value(after), **fields)


def replacement(before, after, *forced_by, **fields):
    paths = tuple(path if isinstance(path, tuple) else (path,) for path in forced_by)
    return change(before, after, Action.DELETE_THEN_CREATE, replace_paths=paths, **fields)


def plan_of(*changes, options=None, **fields):
    return Plan(options or PlanOptions(), changes, **fields)


def review_of(plan):
    """With the plan's secrets collected, as the engine returns it."""
    secrets = Secrets()
    collect_plan_secrets(plan, secrets)
    return Review(plan, secrets)


def printed(*changes, **fields):
    return joined(plan_lines(review_of(plan_of(*changes, **fields))))
