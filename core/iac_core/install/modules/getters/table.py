"""The kinds of module source, by scheme or `prefix::`. A getter is loaded when it is used."""

from pkgutil import resolve_name
from typing import cast

from iac_core.diagnostics import error
from iac_core.install.modules.getters.protocol import Getter

GETTERS = {
    "file": "file:get",
    "gcs": "gcs:get",
    "git": "git:get",
    "http": "http:get",
    "https": "http:get",
    "oci": "oci:get",
    "s3": "s3:get",
}


def getter_for(kind: str) -> Getter:
    if kind not in GETTERS:
        raise error(
            "Unsupported module source",
            f'Modules cannot be installed from "{kind}" sources. Use a local directory, a '
            f"registry, or one of: {', '.join(GETTERS)}.",
        )
    return cast(Getter, resolve_name(f"{__package__}.{GETTERS[kind]}"))
