"""This module defines the consul backend's arguments, and which state they name."""

from pathlib import Path

from iac_core.backends.arguments import arguments
from iac_core.backends.consul.settings import ConsulSettings
from iac_core.backends.identity import StateIdentity
from iac_core.backends.protocol import BackendType, Storage
from iac_core.config.options import Options
from iac_core.values.types import BOOL, STRING


class _Consul:
    arguments = arguments(
        {
            STRING: """
                access_token address ca_file cert_file datacenter http_auth key_file path scheme
            """,
            BOOL: "gzip lock",
        }
    )
    locating = frozenset({"address", "datacenter", "path", "scheme"})

    def state_identity(self, options: Options, folder: Path, workspace: str) -> StateIdentity:
        settings = ConsulSettings(options)
        key = settings.description(workspace)
        return StateIdentity(f"{key} at {settings.location}", key=key)

    def connect(self, options: Options, folder: Path) -> Storage:
        from iac_core.backends.consul.storage import ConsulStorage

        return ConsulStorage(options, folder)


BACKEND_TYPE: BackendType = _Consul()
