"""`metadata functions` describes the built-in functions, for editors."""

from contextlib import suppress

from msgspec import json

from iac_core.functions.definitions import FunctionSpec, Parameter
from iac_core.functions.descriptions import DESCRIPTIONS
from iac_core.functions.library import definitions
from iac_core.hcl.eval.context import FunctionError
from iac_core.values.model import Unknown
from iac_core.values.type_json import type_to_json
from iac_core.values.types import DYNAMIC, Type

_REMOVED = ("list", "map")
"""The library has these only to say what has replaced them."""
# These take expressions, not values, so the library has no definition of them.
_SPECIAL: dict[str, dict[str, object]] = {
    "can": {"return_type": "bool", "parameters": [{"name": "expression", "type": "dynamic"}]},
    "convert": {
        "return_type": "dynamic",
        "parameters": [
            {"name": "value", "is_nullable": True, "type": "dynamic"},
            {"name": "type", "type": "dynamic"},
        ],
    },
    "try": {
        "return_type": "dynamic",
        "variadic_parameter": {"name": "expressions", "type": "dynamic"},
    },
}


def functions_json() -> bytes:
    """Returns the signature of every built-in function, in OpenTofu's JSON format."""
    signatures = {
        name: _signature(definition) for name, definition in definitions() if name not in _REMOVED
    } | _SPECIAL
    described = {
        f"{namespace}{name}": {"description": DESCRIPTIONS.get(name, ""), **signature}
        for name, signature in signatures.items()
        for namespace in ("", "core::")
    }
    return json.encode(
        {"format_version": "1.0", "function_signatures": dict(sorted(described.items()))}
    )


def _signature(definition: FunctionSpec) -> dict[str, object]:
    signature = {"return_type": type_to_json(_return_type(definition))}
    if definition.parameters:
        signature["parameters"] = [_parameter(each) for each in definition.parameters]
    if definition.variadic:
        signature["variadic_parameter"] = _parameter(definition.variadic)
    return signature


def _return_type(definition: FunctionSpec) -> Type:
    """Works out what a call gives when nothing is known of its arguments but their types."""
    if not callable(definition.returns):
        return definition.returns
    parameters = (*definition.parameters, *filter(None, [definition.variadic]))
    if all(each.type is not DYNAMIC or each.allow_untyped for each in parameters):
        with suppress(FunctionError):
            return definition.returns(*(Unknown(each.type) for each in parameters))
    return DYNAMIC


def _parameter(parameter: Parameter) -> dict[str, object]:
    nullable = {"is_nullable": True} if parameter.allow_null else {}
    return {"name": parameter.name, **nullable, "type": type_to_json(parameter.type)}
