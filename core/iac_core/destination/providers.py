"""Reads each provider's region and account from its configuration and its objects.

Only the arguments and variables that are named here are read, so no credential is.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from msgspec.structs import replace

from iac_core.addresses.providers import ProviderAddress
from iac_core.addresses.resources import Mode, ObjectAddress, key_text, path_prefix
from iac_core.masking.secrets import MASK, Secrets
from iac_core.plans.destination import ProviderPlace
from iac_core.plans.model import Action, Change, Plan, PlanMode
from iac_core.state.model import StoredObject
from iac_core.state.objects import peek
from iac_core.values import json_codec
from iac_core.values.model import Collection, MappingValue, Marked, SequenceValue, Value

_Facts = Iterator[tuple[str, str]]

_IDENTITY = {
    "region": "region",
    "account_id": "account",
    "project": "project",
    "subscription_id": "subscription",
}
_ARGUMENTS = {
    **_IDENTITY,
    "project_id": "project",
    "tenant_id": "tenant",
    "organization": "organization",
    "owner": "owner",
    "profile": "profile",
    "config_context": "context",
    "host": "host",
    "address": "host",
}
_GOOGLE = {
    "region": ("GOOGLE_REGION", "GCLOUD_REGION", "CLOUDSDK_COMPUTE_REGION"),
    "project": (
        "GOOGLE_PROJECT",
        "GOOGLE_CLOUD_PROJECT",
        "GCLOUD_PROJECT",
        "CLOUDSDK_CORE_PROJECT",
    ),
}
_AZURE: dict[str, tuple[str, ...]] = {
    "subscription": ("ARM_SUBSCRIPTION_ID",),
    "tenant": ("ARM_TENANT_ID",),
}
_VARIABLES: dict[str, dict[str, tuple[str, ...]]] = {
    "aws": {"region": ("AWS_REGION", "AWS_DEFAULT_REGION"), "profile": ("AWS_PROFILE",)},
    "google": _GOOGLE,
    "google-beta": _GOOGLE,
    "azurerm": _AZURE,
    "azapi": _AZURE,
    "kubernetes": {"context": ("KUBE_CTX",), "host": ("KUBE_HOST",)},
}
_EXPECTED = {
    "aws": ("region", "account"),
    "google": ("project",),
    "google-beta": ("project",),
    "azurerm": ("subscription",),
    "azapi": ("subscription",),
}
_ARN = re.compile(r"arn:[\w-]+:[\w-]+:[\w-]*:(\d{12}):")
_SUBSCRIPTION = r"/subscriptions/([\w-]+)/"
_HOST = r"(?s)(?:\w+://)?(?:.*@)?([^/?#]*)"


def provider_places(
    plan: Plan, configurations: Mapping[ProviderAddress, Value], environ: Mapping[str, str]
) -> tuple[ProviderPlace, ...]:
    """`configurations` carry their marks. Objects that the refresh did not find tell nothing."""
    changes: dict[ProviderAddress, list[Change]] = defaultdict(list)
    for change in (*plan.changes, *plan.invocations):
        changes[change.provider].append(change)
    recorded = plan.drift if plan.options.mode is PlanMode.REFRESH_ONLY else ()
    recording = {change.provider for change in recorded}
    for change in recorded:
        if change.action is not Action.DELETE:
            changes[change.provider].append(change)
    lost = {change.provider for change in plan.drift if change.action is Action.DELETE}
    callers = _callers(plan.prior_state.objects.items() if plan.prior_state else ())
    places = []
    for address in {*configurations, *changes, *recording}:
        if address.source.is_built_in:
            continue
        type, own = address.source.type, changes[address]
        facts: dict[str, tuple[str, ...]] = dict.fromkeys(_EXPECTED.get(type, ()), ())
        facts |= {name: (text,) for name, text in _configured(configurations.get(address))}
        variables = {n: v for n, v in _VARIABLES.get(type, {}).items() if not facts.get(n)}
        is_changing = address in recording or any(map(_does_something, own))
        place = ProviderPlace(_name(address), facts, variables, is_changing, address in lost)
        place = replace(place, facts=facts | from_environment(place, environ))
        objects = ((c.identity, c.before if c.action.destroys else c.after) for c in own)
        told = {fact for each in objects for fact in _of_object(type, *each)}
        places.append(_with(place, told | callers[address]))
    return tuple(sorted(places, key=lambda place: place.name))


def from_environment(place: ProviderPlace, environ: Mapping[str, str]) -> dict[str, tuple[str]]:
    found = {}
    for fact, names in place.variables.items():
        if text := next(filter(None, map(environ.get, names)), ""):
            found[fact] = (_shown(fact, text),)
    return found


def with_created(
    places: Iterable[ProviderPlace], created: Iterable[StoredObject]
) -> tuple[ProviderPlace, ...]:
    """Adds what new objects tell, which may be the first that is known of an account."""
    told: dict[str, set[tuple[str, str]]] = defaultdict(set)
    for stored in created:
        identity = json_codec.decode_implied(stored.identity) if stored.identity else None
        type = stored.provider.source.type
        value = peek(stored) if type in _EXPECTED else None
        told[_name(stored.provider)].update(_of_object(type, identity, value))
    return tuple(_with(place, told[place.name]) for place in places)


def masked(place: ProviderPlace, secrets: Secrets) -> ProviderPlace:
    facts = {n: tuple(dict.fromkeys(map(secrets.mask, v))) for n, v in place.facts.items()}
    return replace(place, name=secrets.mask(place.name), facts=facts)


def _does_something(change: Change) -> bool:
    return change.action not in (Action.NO_OP, Action.READ) or bool(change.importing)


def _name(address: ProviderAddress) -> str:
    alias = f".{address.alias}" if address.alias else ""
    return f"{path_prefix(address.path)}{address.source.type}{alias}{key_text(address.key)}"


def _with(place: ProviderPlace, told: set[tuple[str, str]]) -> ProviderPlace:
    """Objects would give away a fact that the configuration keeps secret."""
    facts = dict(place.facts)
    for name, text in sorted(told):
        known = facts.get(name, ())
        if text not in known and MASK not in known:
            facts[name] = (*known, text)
    return replace(place, facts=facts)


def _part(value: Value | None, *keys: str | int) -> Value | None:
    for key in keys:
        if isinstance(value, Marked):
            break
        if isinstance(value, MappingValue) and isinstance(key, str):
            value = value.items.get(key)
        elif isinstance(value, SequenceValue) and isinstance(key, int) and value.items:
            value = value.items[key]
        else:
            return None
    return value


def _text(value: Value | None, *keys: str | int) -> str:
    part = _part(value, *keys)
    return part if isinstance(part, str) else ""


def _shown(fact: str, text: str) -> str:
    """A URL may hold a login or a token, so only its host is kept."""
    found = re.match(_HOST, text) if fact == "host" else None
    return found[1] if found else text


def _configured(config: Value | None) -> _Facts:
    for argument, fact in _ARGUMENTS.items():
        if isinstance(part := _part(config, argument), Marked) and isinstance(part.value, str):
            yield fact, MASK
        elif text := _text(config, argument):
            yield fact, _shown(fact, text)
    allowed = _part(config, "allowed_account_ids")
    accounts = list(allowed.elements()) if isinstance(allowed, Collection) else []
    if len(accounts) == 1 and isinstance(accounts[0], str):
        yield "account", accounts[0]
    # Of a chain of roles, the last one does the work.
    if found := _ARN.match(_text(config, "assume_role", -1, "role_arn")):
        yield "account", found[1]


def _of_object(type: str, identity: Value | None, value: Value | None) -> Iterable[tuple[str, str]]:
    found = {fact: _text(identity, name) for name, fact in _IDENTITY.items()} if identity else {}
    if type == "aws":
        arn = _ARN.match(_text(value, "arn"))
        found["account"] = found.get("account") or (arn[1] if arn else "")
        found["region"] = found.get("region") or _text(value, "region")
    elif type in ("google", "google-beta"):
        found["project"] = found.get("project") or _text(value, "project")
    elif type in ("azurerm", "azapi") and (id := re.match(_SUBSCRIPTION, _text(value, "id"))):
        found["subscription"] = id[1]
    # A part of the identity may be an attribute that the configuration marks as sensitive.
    secret = (f for name, f in _IDENTITY.items() if isinstance(_part(value, name), Marked))
    found |= dict.fromkeys(secret, "")
    return [(fact, text) for fact, text in found.items() if text]


def _callers(
    objects: Iterable[tuple[ObjectAddress, StoredObject]],
) -> dict[ProviderAddress, set[tuple[str, str]]]:
    """Finds the accounts that `aws_caller_identity` has read, which no change holds."""
    found: dict[ProviderAddress, set[tuple[str, str]]] = defaultdict(set)
    for address, stored in objects:
        name = address.instance.resource
        is_caller = name.type == "aws_caller_identity" and name.mode is Mode.DATA
        if is_caller and (account := _text(peek(stored), "account_id")):
            found[stored.provider].add(("account", account))
    return found
