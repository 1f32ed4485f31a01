"""Writes the results of conditions, as `show -json` gives them."""

from collections.abc import Iterable

from iac_core.addresses.parsing import parse_instance
from iac_core.plans.json.shapes import Json, present
from iac_core.state.model import CheckedObject, CheckResult


def checks_json(checks: Iterable[CheckResult]) -> list[Json]:
    return [
        present(
            address=_block_address(check),
            status=check.status,
            instances=[
                _instance(check.kind, item)
                for item in sorted(check.objects, key=lambda item: item.address)
            ],
        )
        for check in sorted(checks, key=lambda check: check.address)
    ]


def _block_address(check: CheckResult) -> Json:
    if check.kind != "resource":
        kind = "output_value" if check.kind == "output" else check.kind
        module, name = _module_and_name(check.address)
        return present(kind=kind, module=module, name=name, to_display=check.address)
    address = parse_instance(check.address)
    return present(
        kind=check.kind,
        mode=address.resource.mode.value,
        module=str(address.module),
        name=address.resource.name,
        to_display=check.address,
        type=address.resource.type,
    )


def _instance(kind: str, item: CheckedObject) -> Json:
    address: Json = {}
    if kind == "resource":
        instance = parse_instance(item.address)
        module = str(instance.module)
        if instance.key is not None:
            address["instance_key"] = instance.key
    else:
        module = _module_and_name(item.address)[0]
    return present(
        address=address | present(module=module, to_display=item.address),
        status=item.status,
        problems=[{"message": message} for message in sorted(item.messages)],
    )


def _module_and_name(address: str) -> tuple[str, str]:
    """Splits an address that ends in `var.NAME`, `output.NAME` or `check.NAME`."""
    *module, _, name = address.rsplit(".", 2)
    return "".join(module), name
