"""The types of key provider and of method. A type's code is loaded when a block uses it."""

from pkgutil import resolve_name
from typing import cast

from iac_core.encryption.protocol import KeyProvider, Method

UNENCRYPTED = "unencrypted"

KEY_PROVIDERS = {
    "aws_kms": "aws_kms:AwsKms",
    "azure_vault": "azure_vault:AzureVault",
    "external": "external:ExternalKeyProvider",
    "gcp_kms": "gcp_kms:GcpKms",
    "openbao": "openbao:OpenBao",
    "pbkdf2": "pbkdf2:Pbkdf2",
}
METHODS = {
    "aes_gcm": "aes_gcm:AesGcm",
    "external": "external:ExternalMethod",
}


def load_key_provider(name: str) -> type[KeyProvider]:
    return cast(
        type[KeyProvider], resolve_name(f"{__package__}.key_providers.{KEY_PROVIDERS[name]}")
    )


def load_method(name: str) -> type[Method]:
    return cast(type[Method], resolve_name(f"{__package__}.methods.{METHODS[name]}"))
