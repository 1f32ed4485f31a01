"""The consul backend's settings name an agent, and a key for each workspace's state."""

from urllib.parse import urlencode

from iac_core.backends.identity import origin, server_url
from iac_core.backends.protocol import DEFAULT_WORKSPACE
from iac_core.config.options import Options


class ConsulSettings:
    def __init__(self, options: Options) -> None:
        self._path = options.required("path")
        if self._path.startswith("/") or {".", ".."} & set(self._path.split("/")):
            raise options.invalid('"path" must not start with "/", or hold "." or ".." as a part')
        self.prefix = f"{self._path}-env:"
        """The key of every workspace but the default one has this prefix."""
        address = options.text("address") or options.environ.get("CONSUL_HTTP_ADDR")
        written, _, host = (address or "127.0.0.1:8500").rpartition("://")
        if written == "unix":
            raise options.invalid('a Unix socket is not supported as "address"')
        usual = "https" if options.flag("CONSUL_HTTP_SSL", "CONSUL_HTTP_SSL") else "http"
        scheme = options.text("scheme") or usual
        # An address that starts with http:// does not switch off TLS that was asked for.
        scheme = scheme if written in ("", "http") else written
        self.url = server_url(f"{scheme}://{host}", options, '"address" with "scheme"')
        scope = {
            "dc": options.text("datacenter"),
            "ns": options.environ.get("CONSUL_NAMESPACE", ""),
            "partition": options.environ.get("CONSUL_PARTITION", ""),
        }
        self.scope = {name: value for name, value in scope.items() if value}
        """Each request carries these parameters."""
        query = f"?{urlencode(self.scope)}" if self.scope else ""
        self.location = f"{origin(self.url)}{self.url.path.rstrip('/')}{query}"

    def key_of(self, workspace: str) -> str:
        return self._path if workspace == DEFAULT_WORKSPACE else self.prefix + workspace

    def description(self, workspace: str) -> str:
        return f"consul://{self.key_of(workspace)}"
