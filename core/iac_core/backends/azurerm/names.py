"""The azurerm backend's settings give each workspace's state a blob in a container."""

import re

from iac_core.backends.protocol import DEFAULT_WORKSPACE
from iac_core.config.options import Options


class BlobNames:
    def __init__(self, options: Options) -> None:
        self.account = options.required("storage_account_name")
        self.container = options.required("container_name")
        self._key = options.required("key")
        self.prefix = f"{self._key}env:"
        """The blob of every workspace but the default one has this prefix."""
        # These two become part of a URL, to which a credential is sent.
        if not re.fullmatch(r"[0-9a-z]{3,24}", self.account):
            raise options.invalid(
                '"storage_account_name" must be 3 to 24 lower-case letters and digits'
            )
        if not re.fullmatch(r"(?=.{3,63}$)[0-9a-z]+(-[0-9a-z]+)*", self.container):
            raise options.invalid(
                '"container_name" must be 3 to 63 lower-case letters, digits and single hyphens'
            )

    def blob_of(self, workspace: str) -> str:
        return self._key if workspace == DEFAULT_WORKSPACE else self.prefix + workspace

    def description(self, workspace: str) -> str:
        return f"azurerm://{self.account}/{self.container}/{self.blob_of(workspace)}"
