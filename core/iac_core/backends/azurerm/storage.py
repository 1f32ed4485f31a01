"""The azurerm backend logs in to a storage account, and keeps a blob for each workspace."""

from base64 import b64decode
from pathlib import Path
from urllib.parse import quote, urlsplit

from azure.core.credentials import AzureNamedKeyCredential, AzureSasCredential, TokenCredential
from azure.storage.blob import ContainerClient
from msgspec import Struct

from iac_core.backends.azurerm.blobs import BlobEncryption, BlobLease, StateBlob
from iac_core.backends.azurerm.names import BlobNames
from iac_core.backends.protocol import StateClient, Storage
from iac_core.backends.versioned import VersionedClient
from iac_core.clouds.azure.credentials import subscription_id, token_credential
from iac_core.clouds.azure.session import Azure, as_os_error
from iac_core.config.options import Options
from iac_core.diagnostics import reported

PAGE_SIZE = 5000


class _Key(Struct):
    value: str


class _Keys(Struct):
    keys: list[_Key]


class AzureStorage(Storage):
    def __init__(self, options: Options, folder: Path) -> None:
        self._names = names = BlobNames(options)
        self._encryption = BlobEncryption.of(options)
        self._snapshot = options.flag("snapshot", "ARM_SNAPSHOT")
        with reported("use the azurerm backend", names.account), as_os_error():
            azure = Azure(options, folder)
            credential = _credential(azure, names.account)
        url = urlsplit(f"https://{names.account}.blob.{azure.cloud.storage_suffix}")
        # `requests` would send a user's name in the URL in place of the credential.
        self._endpoint = url._replace(netloc=url.netloc.rpartition("@")[2]).geturl()
        self._container = ContainerClient(
            self._endpoint, names.container, credential, **azure.client_arguments()
        )

    def workspaces(self) -> list[str]:
        prefix = self._names.prefix
        with as_os_error():
            blobs = self._container.list_blob_names(
                name_starts_with=prefix, results_per_page=PAGE_SIZE
            )
            names = [blob.removeprefix(prefix) for blob in blobs]
        return [name for name in names if name and "/" not in name]

    def client(self, workspace: str) -> StateClient:
        blob = self._container.get_blob_client(self._names.blob_of(workspace))
        state = StateBlob(blob, self._encryption, snapshot=self._snapshot)
        return VersionedClient(
            self._names.description(workspace),
            self._endpoint,
            state,
            BlobLease(blob, self._encryption),
        )


def _credential(
    azure: Azure, account: str
) -> AzureNamedKeyCredential | AzureSasCredential | TokenCredential:
    options = azure.options
    if key := options.text("access_key", "ARM_ACCESS_KEY"):
        try:
            b64decode(key.strip(), validate=True)
        except ValueError:
            raise options.invalid('"access_key" is not in base64') from None
        return AzureNamedKeyCredential(account, key.strip())
    if signature := options.text("sas_token", "ARM_SAS_TOKEN"):
        return AzureSasCredential(signature.strip())
    credential = token_credential(azure)
    if options.flag("use_azuread_auth", "ARM_USE_AZUREAD"):
        return credential
    return AzureNamedKeyCredential(account, _listed_key(azure, credential, account))


def _listed_key(azure: Azure, credential: TokenCredential, account: str) -> str:
    """Unless `use_azuread_auth` is set, a login serves only to ask for the account's access key."""
    if not (group := azure.options.text("resource_group_name")):
        raise azure.options.invalid(
            '"resource_group_name" is needed to look up the access key. Set it, or set '
            '"use_azuread_auth", "access_key" or "sas_token"'
        )
    url = (
        f"{azure.cloud.resource_manager}/subscriptions/{quote(subscription_id(azure), safe='')}"
        f"/resourceGroups/{quote(group, safe='')}/providers/Microsoft.Storage"
        f"/storageAccounts/{account}/listKeys?api-version=2023-05-01"
    )
    token = credential.get_token(f"{azure.cloud.audience}/.default").token
    keys = azure.fetch("the storage account's access keys", "POST", url, _Keys, token).keys
    if not keys:
        raise OSError("the storage account has no access key")
    return keys[0].value
