"""This module defines the azurerm backend's arguments, and which state they name."""

from pathlib import Path

from iac_core.backends.arguments import arguments
from iac_core.backends.azurerm.names import BlobNames
from iac_core.backends.identity import StateIdentity
from iac_core.backends.protocol import BackendType, Storage
from iac_core.clouds.azure.environments import known_cloud, metadata_host
from iac_core.config.options import Options
from iac_core.extras import needing_extra
from iac_core.values.types import BOOL, NUMBER, STRING


class _Azurerm:
    arguments = arguments(
        {
            STRING: """
                access_key ado_service_connection_id client_certificate client_certificate_password
                client_certificate_path client_id client_id_file_path client_secret
                client_secret_file_path container_name customer_provided_key encryption_scope
                endpoint environment key metadata_host msi_endpoint oidc_request_token
                oidc_request_url oidc_token oidc_token_file_path resource_group_name sas_token
                storage_account_name subscription_id tenant_id
            """,
            BOOL: "snapshot use_aks_workload_identity use_azuread_auth use_cli use_msi use_oidc",
            NUMBER: "timeout_seconds",
        }
    )
    locating = frozenset(
        {"storage_account_name", "container_name", "key", "environment", "metadata_host"}
    )

    def state_identity(self, options: Options, folder: Path, workspace: str) -> StateIdentity:
        cloud = known_cloud(options)
        where = cloud.storage_suffix if cloud else metadata_host(options)
        key = BlobNames(options).description(workspace)
        return StateIdentity(f"{key} at {where}", key=key)

    def connect(self, options: Options, folder: Path) -> Storage:
        with needing_extra("azure", "The azurerm backend"):
            from iac_core.backends.azurerm.storage import AzureStorage

        return AzureStorage(options, folder)


BACKEND_TYPE: BackendType = _Azurerm()
