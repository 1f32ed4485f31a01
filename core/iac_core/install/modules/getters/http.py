"""Modules at HTTP addresses: archives, and pages that name the real source."""

import netrc
from collections.abc import Mapping
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import quote, urlsplit

from iac_core.diagnostics import error
from iac_core.install.modules.getters.archived import (
    ARCHIVE_OPTIONS,
    download_path,
    is_archive,
    unpack,
)
from iac_core.install.modules.getters.protocol import Fetch
from iac_core.install.modules.registry import LOCATION_HEADER, redirected
from iac_core.install.modules.sources import ModulePackage, RemoteSource
from iac_core.install.registry_client import Registry, shown


def get(fetch: Fetch) -> RemoteSource | None:
    if not is_archive(fetch.package):
        return _named_source(fetch.package, fetch.http)
    url, archive = _url(fetch.package, fetch.http.environ), download_path(fetch)
    fetch.http.download(url, archive, fetch.progress)
    unpack(archive, fetch)
    return None


def _named_source(package: ModulePackage, registry: Registry) -> RemoteSource:
    url = _url(package, registry.environ, "terraform-get=1")
    response = registry.get(url, anonymous=True).checked()
    page = _Page()
    page.feed(response.data.decode(errors="replace"))
    location = response.headers.get(LOCATION_HEADER) or page.location
    if not location:
        raise error(
            "Cannot fetch module",
            f"{shown(url)} does not say where the module is. If it is an archive, add "
            "?archive=zip or ?archive=tar.gz to the source.",
        )
    return redirected(response.url, location)


class _Page(HTMLParser):
    location = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = dict(attrs)
        if tag == "meta" and attributes.get("name") == "terraform-get" and not self.location:
            self.location = attributes.get("content") or ""


def _url(package: ModulePackage, environ: Mapping[str, str], *more: str) -> str:
    """The rest of the query is kept as written, since it may be signed."""
    kept = [p for p in package.query.split("&") if p and p.partition("=")[0] not in ARCHIVE_OPTIONS]
    query = "&".join([*kept, *more])
    url = package.url.replace("://", f"://{_login(package.url, environ)}", 1)
    return f"{url}?{query}" if query else url


def _login(url: str, environ: Mapping[str, str]) -> str:
    """Returns the login in the `.netrc` file, unless the address has its own."""
    path = Path(environ.get("NETRC") or Path(environ.get("HOME", "/"), ".netrc"))
    if not path.is_file():
        return ""
    try:
        host = urlsplit(url).netloc
        logins = netrc.netrc(str(path))
    except (netrc.NetrcParseError, ValueError):
        # Its message may quote a password.
        raise error("Cannot fetch module", f"Either {path} or the address is not valid.") from None
    login = logins.hosts.get(host) or logins.authenticators(host.partition(":")[0])
    if "@" in host or login is None:
        return ""
    return f"{quote(login[0], safe='')}:{quote(login[2] or '', safe='')}@"
