"""The JSON stream gives an address in parts, so that programs need not parse it."""

from iac_core.addresses.resources import InstanceAddress


def resource_json(address: InstanceAddress, noun: str = "resource") -> dict[str, object]:
    whole, name = str(address), address.resource
    return {
        "addr": whole,
        "module": str(address.module),
        noun: whole.removeprefix(address.module.prefix),
        "implied_provider": name.type.partition("_")[0],
        f"{noun}_type": name.type,
        f"{noun}_name": name.name,
        f"{noun}_key": address.key,
    }
