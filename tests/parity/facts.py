"""What is compared of a plan and of a state."""

import json
import re
import time
from decimal import Context
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

CHANGE_KEYS = (
    "actions",
    "before",
    "after",
    "after_unknown",
    "before_sensitive",
    "after_sensitive",
    "importing",
)
INSTANCE_KEYS = ("attributes", "schema_version", "status", "create_before_destroy", "private")


def load_json(text: str) -> Any:
    """Fractions are compared to 40 digits, and all of today's timestamps count as one."""
    text = re.sub(rf"{time.strftime('%F', time.gmtime())}T[\d:.]+Z", "(now)", text)
    digits = Context(prec=40)
    return json.loads(text, parse_float=lambda s: f"\0{digits.create_decimal(s).normalize(digits)}")


def in_any_order(items: list[Any] | None) -> list[str]:
    return sorted(json.dumps(item, sort_keys=True) for item in items or [])


def unique(key: str, taken: dict[str, Any]) -> str:
    while key in taken:
        key += "'"
    return key


def plan_facts(plan: dict[str, Any]) -> dict[str, Any]:
    changes: dict[str, Any] = {}
    for entry in plan.get("resource_changes", []):
        if entry["mode"] == "ephemeral":  # opening one is no change
            continue
        change = entry["change"]
        key = unique(entry["address"] + (" (deposed)" if entry.get("deposed") else ""), changes)
        changes[key] = {k: change.get(k) for k in CHANGE_KEYS} | {
            "replace_paths": in_any_order(change.get("replace_paths")),
            "action_reason": entry.get("action_reason"),
            "previous_address": entry.get("previous_address"),
        }
    invoked = in_any_order(plan.get("action_invocations"))
    return ({"invocations": invoked} if invoked else {}) | {
        "changes": changes,
        "drift": {d["address"]: d["change"]["actions"] for d in plan.get("resource_drift", [])},
        "outputs": {
            name: {k: change.get(k) for k in CHANGE_KEYS}
            for name, change in plan.get("output_changes", {}).items()
        },
        "checks": {c["address"]["to_display"]: c["status"] for c in plan.get("checks", [])},
    }


def junit_facts(element: Element) -> dict[str, Any]:
    """Times vary, and the text of a failure is each tool's own."""
    varying = ("time", "timestamp", *["message"] * (element.tag == "failure"))
    attributes = {k: "" if k in varying else v for k, v in element.attrib.items()}
    return {"tag": element.tag, "attributes": attributes, "in": list(map(junit_facts, element))}


def state_facts(path: Path) -> dict[str, Any]:
    state = load_json(path.read_text() or "{}") if path.exists() else {}
    objects: dict[str, Any] = {}
    for resource in state.get("resources", []):
        name = ".".join(resource[k] for k in ("module", "mode", "type", "name") if k in resource)
        if not resource["instances"]:
            objects[name] = "an entry with no instances"
        for instance in resource["instances"]:
            key = name + (f"[{instance['index_key']!r}]" if "index_key" in instance else "")
            key = unique(key + (" (deposed)" if instance.get("deposed") else ""), objects)
            objects[key] = {k: instance.get(k) for k in INSTANCE_KEYS} | {
                "provider": instance.get("provider") or resource.get("provider"),
                "dependencies": sorted(instance.get("dependencies", [])),
                "sensitive_attributes": in_any_order(instance.get("sensitive_attributes")),
            }
    return {"objects": objects, "outputs": state.get("outputs", {})}
