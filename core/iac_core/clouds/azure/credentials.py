"""This module chooses how to log in to Entra ID, in the order that OpenTofu tries."""

import shutil
from base64 import b64decode
from collections.abc import Callable
from functools import partial
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from azure.core.credentials import TokenCredential
from azure.identity import (
    AzureCliCredential,
    AzurePipelinesCredential,
    CertificateCredential,
    ClientAssertionCredential,
    ClientSecretCredential,
    ManagedIdentityCredential,
    WorkloadIdentityCredential,
)
from msgspec import Struct

from iac_core.children.process import run_helper
from iac_core.clouds.azure.session import Azure

_CLI_TIMEOUT_SECONDS = 60
_SERVICE_CONNECTION = (
    "ARM_ADO_PIPELINE_SERVICE_CONNECTION_ID",
    "ARM_OIDC_AZURE_SERVICE_CONNECTION_ID",
    "AZURESUBSCRIPTION_SERVICE_CONNECTION_ID",
)
_NO_LOGIN = (
    'there is no way to log in to Azure. Run "az login"; or set "tenant_id" and "client_id" with '
    '"client_secret", "client_certificate" or "use_oidc"; or set "use_msi" or '
    '"use_aks_workload_identity"'
)


class _IdToken(Struct):
    value: str


def token_credential(azure: Azure) -> TokenCredential:
    """The credential makes no request until a token is asked of it."""
    try:
        found = _service_principal(azure) or _machine_identity(azure) or _cli(azure)
    except ValueError as problem:
        raise azure.options.invalid(f"the login cannot be used: {problem}".rstrip(".")) from None
    if found is None:
        raise azure.options.invalid(_NO_LOGIN)
    return found


def subscription_id(azure: Azure) -> str:
    """Where no setting names a subscription, the one that the Azure CLI has selected is used."""
    if named := _setting(azure, "subscription_id"):
        return named
    if _has_cli(azure):
        command = ["az", "account", "show", "--query", "id", "--output", "tsv"]
        done = run_helper("The Azure CLI", command, azure.options.environ, azure.folder)
        if not done.returncode:
            return done.stdout.decode(errors="replace").strip()
    raise azure.options.invalid('"subscription_id" must be set, unless "az login" has selected one')


def _setting(azure: Azure, name: str, *variables: str) -> str:
    return azure.options.text(name, f"ARM_{name.upper()}", *variables)


def _flag(azure: Azure, name: str, *, default: bool = False) -> bool:
    return azure.options.flag(name, f"ARM_{name.upper()}", default=default)


def _given_or_filed(azure: Azure, name: str, *path_variables: str) -> str:
    given, path = _setting(azure, name), _setting(azure, f"{name}_file_path", *path_variables)
    filed = path and azure.options.file(path, azure.folder).decode("utf-8-sig", "replace").strip()
    if given and filed and given != filed:
        raise azure.options.invalid(f'"{name}" differs from the file "{name}_file_path"')
    return given or filed


def _arguments(azure: Azure) -> dict[str, Any]:
    # The public cloud cannot vouch for a private cloud's authority.
    private = {} if azure.is_known_cloud else {"disable_instance_discovery": True}
    return azure.client_arguments() | {"authority": azure.cloud.authority} | private


def _service_principal(azure: Azure) -> TokenCredential | None:
    tenant, client = _setting(azure, "tenant_id"), _given_or_filed(azure, "client_id")
    if not tenant or not client:
        return None
    if certificate := _certificate(azure):
        password = _setting(azure, "client_certificate_password") or None
        return CertificateCredential(
            tenant, client, certificate_data=certificate, password=password, **_arguments(azure)
        )
    if secret := _given_or_filed(azure, "client_secret"):
        return ClientSecretCredential(tenant, client, secret, **_arguments(azure))
    if not _flag(azure, "use_oidc"):
        return None
    connection = azure.options.text("ado_service_connection_id", *_SERVICE_CONNECTION)
    if connection and "SYSTEM_OIDCREQUESTURI" in azure.options.environ and _job_token(azure):
        return AzurePipelinesCredential(
            tenant_id=tenant,
            client_id=client,
            service_connection_id=connection,
            system_access_token=_job_token(azure),
            **_arguments(azure),
        )
    if id_token := _id_token_source(azure):
        return ClientAssertionCredential(tenant, client, id_token, **_arguments(azure))
    return None


def _certificate(azure: Azure) -> bytes:
    given = b64decode(_setting(azure, "client_certificate"))
    path = _setting(azure, "client_certificate_path")
    filed = azure.options.file(path, azure.folder) if path else b""
    if given and filed and given != filed:
        raise azure.options.invalid('"client_certificate" differs from "client_certificate_path"')
    return given or filed


def _job_token(azure: Azure) -> str:
    variables = "ACTIONS_ID_TOKEN_REQUEST_TOKEN", "SYSTEM_ACCESSTOKEN"
    return _setting(azure, "oidc_request_token", *variables)


def _id_token_source(azure: Azure) -> Callable[[], str] | None:
    """The source is asked at each login, since a pipeline's token may not last a whole apply."""
    given = partial(_given_or_filed, azure, "oidc_token", "AZURE_FEDERATED_TOKEN_FILE")
    if given():
        return given
    url = urlsplit(_setting(azure, "oidc_request_url", "ACTIONS_ID_TOKEN_REQUEST_URL"))
    bearer = _job_token(azure)
    if not url.netloc or not bearer:
        return None
    query = urlencode({"audience": "api://AzureADTokenExchange"} | dict(parse_qsl(url.query)))
    address = url._replace(query=query).geturl()
    return lambda: azure.fetch("an OIDC token", "GET", address, _IdToken, bearer).value


def _machine_identity(azure: Azure) -> TokenCredential | None:
    environ, client = azure.options.environ, _given_or_filed(azure, "client_id")
    if _flag(azure, "use_msi"):
        if _setting(azure, "msi_endpoint") and "MSI_ENDPOINT" not in environ:
            raise azure.options.invalid('"msi_endpoint" is not supported. Set MSI_ENDPOINT instead')
        return ManagedIdentityCredential(client_id=client or None, **azure.client_arguments())
    if _flag(azure, "use_aks_workload_identity"):
        return WorkloadIdentityCredential(
            tenant_id=environ.get("AZURE_TENANT_ID"),
            client_id=environ.get("AZURE_CLIENT_ID"),
            token_file_path=environ.get("AZURE_FEDERATED_TOKEN_FILE"),
            **_arguments(azure),
        )
    return None


def _has_cli(azure: Azure) -> bool:
    path = azure.options.environ.get("PATH")
    return _flag(azure, "use_cli", default=True) and bool(shutil.which("az", path=path))


def _cli(azure: Azure) -> TokenCredential | None:
    if not _has_cli(azure):
        return None
    subscription = _setting(azure, "subscription_id")
    return AzureCliCredential(
        # The CLI refuses to be given both, and a subscription belongs to one tenant.
        tenant_id="" if subscription else _setting(azure, "tenant_id"),
        subscription=subscription or None,
        process_timeout=_CLI_TIMEOUT_SECONDS,
    )
