"""The s3 backend's settings give each workspace's state a key in the bucket."""

import posixpath

from iac_core.backends.protocol import DEFAULT_WORKSPACE
from iac_core.config.options import Options


class StateKeys:
    def __init__(self, options: Options) -> None:
        self._key = options.required("key")
        prefix = options.text("workspace_key_prefix", default="env:")
        for name, text in (("key", self._key), ("workspace_key_prefix", prefix)):
            if text != text.strip("/"):
                raise options.invalid(f'"{name}" must not start or end with "/"')
        self.prefix = f"{prefix}/" if prefix else ""
        """The key of every workspace but the default one starts with this."""

    def key_of(self, workspace: str) -> str:
        if workspace == DEFAULT_WORKSPACE:
            return self._key
        return posixpath.normpath(f"{self.prefix}{workspace}/{self._key}")

    def workspace_of(self, key: str) -> str:
        """The result is empty if the key is that of another object than a workspace's state."""
        name, _, rest = key.removeprefix(self.prefix).partition("/")
        return name if rest == self._key else ""
