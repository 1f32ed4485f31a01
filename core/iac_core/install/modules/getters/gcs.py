"""Modules in Google Cloud Storage."""

from collections.abc import Iterator, Mapping
from functools import cached_property, partial
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from iac_core.config.options import Options
from iac_core.extras import needing_extra
from iac_core.install.modules.getters.buckets import cannot_fetch, get_from_bucket
from iac_core.install.modules.getters.protocol import Fetch

with needing_extra("gcp", "A module in Google Cloud Storage"):
    import requests

    from iac_core.clouds.google.credentials import as_os_error, authorised_session
    from iac_core.clouds.google.storage import listed_names, storage_refusal
    from iac_core.clouds.transport import routed


def get(fetch: Fetch) -> None:
    url = urlsplit(fetch.package.url)
    parts = unquote(url.path).split("/", 4)
    if not url.netloc.endswith(".googleapis.com") or len(parts) < 5:
        form = "https://www.googleapis.com/storage/v1/BUCKET/PATH"
        raise cannot_fetch(fetch, f"the address must have the form {form}")
    bucket = _GcsBucket(parts[3], fetch.http.environ, fetch.http.config.folder)
    get_from_bucket(fetch, bucket, parts[4], url.fragment)


class _GcsBucket:
    def __init__(self, name: str, environ: Mapping[str, str], folder: Path) -> None:
        self._environ = environ
        self._folder = folder
        self._emulator = environ.get("STORAGE_EMULATOR_HOST", "").rstrip("/")
        server = self._emulator or "https://storage.googleapis.com"
        server = server if "://" in server else f"http://{server}"
        self._objects = f"{server}/storage/v1/b/{quote(name, safe='')}/o"

    def names(self, prefix: str) -> Iterator[str]:
        return listed_names(partial(self._get, self._objects), {"prefix": prefix})

    def read(self, name: str, version: str) -> Iterator[bytes]:
        query = {"alt": "media"} | ({"generation": version} if version else {})
        with self._get(f"{self._objects}/{quote(name, safe='')}", query) as response:
            yield from response.iter_content(1 << 18)

    def _get(self, url: str, query: Mapping[str, str]) -> requests.Response:
        with as_os_error():
            response = self._session.get(url, params=query, stream=True)
        if response.status_code != 200:
            raise storage_refusal(response)
        return response

    @cached_property
    def _session(self) -> requests.Session:
        """An emulator gets no credentials. Nor does OpenTofu read `GOOGLE_CREDENTIALS` for this."""
        if self._emulator:
            return routed(requests.Session(), self._environ)
        login = Options("the module's address", {}, self._environ)
        return authorised_session(login, self._folder, prefixes=())
