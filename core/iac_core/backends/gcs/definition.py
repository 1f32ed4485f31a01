"""This module defines the gcs backend's arguments, and which state they name."""

from pathlib import Path

from iac_core.backends.arguments import arguments
from iac_core.backends.gcs.settings import GcsSettings
from iac_core.backends.identity import StateIdentity, origin
from iac_core.backends.protocol import BackendType, Storage
from iac_core.config.options import Options
from iac_core.extras import needing_extra
from iac_core.values.types import STRING, list_of


class _Gcs:
    arguments = arguments(
        {
            STRING: """
                access_token bucket credentials encryption_key impersonate_service_account
                kms_encryption_key prefix storage_custom_endpoint universe_domain
            """,
            list_of(STRING): "impersonate_service_account_delegates",
        }
    )
    locating = frozenset({"bucket", "prefix", "storage_custom_endpoint", "universe_domain"})

    def state_identity(self, options: Options, folder: Path, workspace: str) -> StateIdentity:
        settings = GcsSettings(options)
        # Google's private and regional endpoints all lead to the same buckets.
        is_googles = (settings.endpoint.hostname or "").endswith(".googleapis.com")
        where = "" if is_googles else f" at {origin(settings.endpoint)}"
        key = settings.url_of(settings.state_of(workspace))
        return StateIdentity(key + where, key=key)

    def connect(self, options: Options, folder: Path) -> Storage:
        with needing_extra("gcp", "The gcs backend"):
            from iac_core.backends.gcs.storage import GcsStorage

        return GcsStorage(options, folder)


BACKEND_TYPE: BackendType = _Gcs()
