"""Modules at HTTP addresses: archives, and pages that name the real source."""

import hashlib
import netrc
from collections.abc import Callable, Mapping
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import parse_qsl, quote, urlsplit

from iac_core.diagnostics import error
from iac_core.install.archives import extract
from iac_core.install.modules.registry import LOCATION_HEADER, redirected
from iac_core.install.modules.sources import Package, RemoteSource
from iac_core.install.registry_client import Registry, shown

_FORMATS = ("zip", "tar.gz", "tgz", "tar.bz2", "tbz2", "tar.tbz2", "tar.xz", "txz")
_OWN_OPTIONS = ("archive", "checksum")
_DIGESTS = {32: "md5", 40: "sha1", 64: "sha256", 128: "sha512"}


def is_archive(package: Package) -> bool:
    format = dict(parse_qsl(package.query)).get("archive")
    if format is None:
        return package.url.endswith(tuple(f".{each}" for each in _FORMATS))
    if format not in (*_FORMATS, "false"):
        raise error(
            "Unsupported archive format", f"{format!r} is not one of: {', '.join(_FORMATS)}."
        )
    return format != "false"


def unpack(
    package: Package, into: Path, registry: Registry, progress: Callable[[int, int], None]
) -> None:
    """The download is left beside `into`."""
    archive = into.with_name("archive")
    registry.download(_url(package, registry.environ), archive, progress)
    if checksum := dict(parse_qsl(package.query)).get("checksum"):
        _verify(archive, checksum, package)
    extract(archive, into)


def named_source(package: Package, registry: Registry) -> RemoteSource:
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


def _url(package: Package, environ: Mapping[str, str], *more: str) -> str:
    """The rest of the query is kept as written, since it may be signed."""
    kept = [p for p in package.query.split("&") if p and p.partition("=")[0] not in _OWN_OPTIONS]
    query = "&".join([*kept, *more])
    url = package.url.replace("://", f"://{_login(package.url, environ)}", 1)
    return f"{url}?{query}" if query else url


def _login(url: str, environ: Mapping[str, str]) -> str:
    """From the `.netrc` file, unless the address has its own."""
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


def _verify(archive: Path, checksum: str, package: Package) -> None:
    named, _, expected = checksum.lower().rpartition(":")
    algorithm = _DIGESTS.get(len(expected))
    if algorithm is None or named not in ("", algorithm):
        raise error(
            "Unsupported checksum",
            f"Write it as TYPE:HEX, where the type is one of: {', '.join(_DIGESTS.values())}.",
        )
    with archive.open("rb") as file:
        actual = hashlib.file_digest(file, algorithm).hexdigest()
    if actual != expected:
        raise error(
            "Checksum mismatch",
            f"{shown(package.url)} has the {algorithm} checksum {actual}, not {expected}.",
        )
