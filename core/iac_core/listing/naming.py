"""Chooses resource names that a person would recognise."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from iac_core.addresses.resources import Mode, ResourceName
from iac_core.genconfig.names import Namespace
from iac_core.listing.model import Found
from iac_core.masking.secrets import Secrets
from iac_core.values.model import MappingValue, ObjectValue, Value

_LONGEST = 60
_GENERATED = re.compile(r"\b(?:[a-z]+-)*(?=[a-f]*\d)[0-9a-f]{8,}(?:-[0-9a-f]{4,})*\w*")
_LOCATOR = re.compile(r"^(?:arn:|https?://).*[:/]")


def readable_names(
    objects: Mapping[Found, Value], taken: Iterable[ResourceName], secrets: Secrets
) -> dict[Found, str]:
    """An object with no name of its own, or a common one, takes that of what it belongs to."""
    own = {found: _own_name(found, value, secrets) for found, value in objects.items()}
    uses = Counter((found.type, name) for found, name in own.items())
    by_id = {_text(value, "id"): found for found, value in objects.items() if own[found]}
    by_id.pop("", None)
    existing = defaultdict(list)
    for each in taken:
        if each.mode is Mode.MANAGED:
            existing[each.type].append(each.name)
    spaces = {found.type: Namespace(existing[found.type]) for found in objects}
    by_key = {found.key: found for found in objects}

    def whole(found: Found) -> str:
        value = objects.get(found, found.value)
        name = own[found] if found in own else _own_name(found, value, secrets)
        if name and uses[found.type, name] <= 1:
            return name
        if found.parent:
            owner = whole(by_key.get(found.parent.key, found.parent))
        else:
            named = (by_id.get(text) for key, text in _texts(value) if key.endswith("_id"))
            owner = next((own[each] for each in named if each and each is not found), "")
        return name if owner in name else f"{owner}_{name}".strip("_")

    return {
        found: spaces[found.type].free(whole(found)[:_LONGEST] or _fallback(found, secrets))
        for found in objects
    }


def _own_name(found: Found, value: Value, secrets: Secrets) -> str:
    tags = value.items.get("tags") if isinstance(value, ObjectValue) else None
    for text in (_text(tags, "Name"), found.display_name, _text(value, "description")):
        if not secrets.holds(text) and (name := _words(text)):
            return name
    return ""


def _fallback(found: Found, secrets: Secrets) -> str:
    shown = "" if secrets.holds(found.display_name) else found.display_name.lower()[:_LONGEST]
    return shown or found.type.rpartition("_")[2]


def _words(text: str) -> str:
    chosen = _GENERATED.sub("", _LOCATOR.sub("", text).lower())
    return "_".join(re.findall(r"[a-z0-9]+", chosen))


def _texts(value: Value | None) -> list[tuple[str, str]]:
    items = value.items.items() if isinstance(value, MappingValue) else ()
    return sorted((key, item) for key, item in items if isinstance(item, str))


def _text(value: Value | None, key: str) -> str:
    text = value.items.get(key) if isinstance(value, MappingValue) else None
    return text if isinstance(text, str) else ""
