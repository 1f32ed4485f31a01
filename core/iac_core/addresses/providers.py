"""Defines the addresses of providers and their configurations."""

from msgspec import Struct

from iac_core.addresses.resources import Key, ModulePath, key_text, path_prefix

OPENTOFU_REGISTRY = "registry.opentofu.org"
TERRAFORM_REGISTRY = "registry.terraform.io"
LEGACY_NAMESPACE = "-"


class ProviderSource(Struct, frozen=True, cache_hash=True, order=True):
    host: str
    namespace: str
    type: str

    @property
    def is_built_in(self) -> bool:
        return (self.host, self.namespace) == ("terraform.io", "builtin")

    @property
    def is_legacy(self) -> bool:
        return self.namespace == LEGACY_NAMESPACE

    def __str__(self) -> str:
        return f"{self.host}/{self.namespace}/{self.type}"


TERRAFORM_PROVIDER = ProviderSource("terraform.io", "builtin", "terraform")
FILES_PROVIDER = ProviderSource("terraform.io", "builtin", "files")


class ProviderAddress(Struct, frozen=True, cache_hash=True):
    """Names a provider configuration and, if it has `for_each`, one of its instances."""

    source: ProviderSource
    path: ModulePath = ()
    alias: str = ""
    key: Key = None

    def __str__(self) -> str:
        alias = f".{self.alias}" if self.alias else ""
        return f'{path_prefix(self.path)}provider["{self.source}"]{alias}{key_text(self.key)}'
