"""The gcs backend's settings name a server, a bucket and each workspace's objects."""

import posixpath

from iac_core.backends.identity import server_url
from iac_core.config.options import Options

STATE_SUFFIX = ".tfstate"


class GcsSettings:
    def __init__(self, options: Options) -> None:
        self.bucket = options.required("bucket")
        prefix = posixpath.normpath(options.text("prefix").lstrip("/"))
        self.prefix = "" if prefix == "." else f"{prefix}/"
        emulator = options.environ.get("STORAGE_EMULATOR_HOST", "")
        self.is_emulated = bool(emulator)
        """An emulator is sent no credentials."""
        custom = options.text(
            "storage_custom_endpoint",
            "GOOGLE_BACKEND_STORAGE_CUSTOM_ENDPOINT",
            "GOOGLE_STORAGE_CUSTOM_ENDPOINT",
        )
        universe = options.text("universe_domain", "GOOGLE_BACKEND_UNIVERSE_DOMAIN")
        server = f"https://storage.{universe or 'googleapis.com'}"
        if emulator:
            server = emulator if "://" in emulator else f"http://{emulator}"
        if custom and "://" not in custom:
            custom = f"https://{custom}"
        url = server_url(custom or server, options, '"storage_custom_endpoint"')
        self.endpoint = url._replace(path=url.path.rstrip("/") or "/storage/v1")

    def state_of(self, workspace: str) -> str:
        return f"{self.prefix}{workspace}{STATE_SUFFIX}"

    def lock_of(self, workspace: str) -> str:
        return f"{self.prefix}{workspace}.tflock"

    def url_of(self, name: str) -> str:
        return f"gs://{self.bucket}/{name}"
