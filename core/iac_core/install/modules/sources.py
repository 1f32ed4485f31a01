"""Where modules come from. `str` of a source is the form that `modules.json` records."""

import posixpath
import re
from urllib.parse import parse_qsl, quote, urlencode

from msgspec import Struct

from iac_core.addresses.parsing import normal_host
from iac_core.config.module_limits import is_local
from iac_core.diagnostics import DiagnosticError, error

_NAME = r"[0-9A-Za-z](?:[0-9A-Za-z_-]{0,62}[0-9A-Za-z])?"
_REGISTRY = rf"(?:([^/]+\.[^/]+)/)?({_NAME}/{_NAME}/[0-9a-z]{{1,64}})"
_FORCED = r"(?s)(?:([A-Za-z0-9]+)::)?(.*)"
# AWS's helper for git takes the region in the place of a scheme.
_URL = r"(?:codecommit::)?[A-Za-z][A-Za-z0-9+.-]*://"
_SCP = r"git@([^:/]+):/?(.+)"
_S3_HOST = r"(?:(?P<bucket>[^.]+)\.)??(?P<endpoint>s3(?:[.-][^.]+)?\.amazonaws\.com)"
_GIT_HOSTS = ("github.com", "bitbucket.org")
_USER = r"(?<=://)[^/\s]*@"
_QUERY = r"(?<=[?&])(?!(?:ref|depth|archive|tag|digest|version|region)=)([\w.-]+=)[^&\s'\"]*"


class LocalSource(Struct, frozen=True):
    path: str

    def __str__(self) -> str:
        return self.path if self.path.startswith("../") else f"./{self.path}"


class RegistrySource(Struct, frozen=True):
    host: str
    name: str
    """The name is the namespace, name and target system, joined with slashes."""
    subfolder: str

    def __str__(self) -> str:
        return f"{self.host}/{self.name}{_subfolder_text(self.subfolder)}"


class ModulePackage(Struct, frozen=True):
    """A package is what is downloaded. A module is its top, or one of its directories."""

    forced: str
    """The getter that is named before `::`, if one is, goes before the URL's scheme."""
    url: str
    """The URL is held without its query."""
    query: str
    token_host: str | None = None
    """A registry names an archive outright. If this is not empty, the download gets its token."""

    @property
    def kind(self) -> str:
        return self.forced or self.url.partition("://")[0].lower()

    @property
    def options(self) -> dict[str, str]:
        return dict(parse_qsl(self.query))


class RemoteSource(Struct, frozen=True):
    package: ModulePackage
    subfolder: str

    def __str__(self) -> str:
        package = self.package
        forced = f"{package.forced}::" if package.forced else ""
        query = f"?{package.query}" if package.query else ""
        return f"{forced}{package.url}{_subfolder_text(self.subfolder)}{query}"


ModuleSource = LocalSource | RegistrySource | RemoteSource


def _subfolder_text(subfolder: str) -> str:
    return f"//{subfolder}" if subfolder else ""


def without_credentials(text: str) -> str:
    """Masks the logins and the options that may be secret, in a source or a message."""
    return re.sub(_QUERY, r"\1***", re.sub(_USER, "***@", text))


def _invalid(text: str, reason: str) -> DiagnosticError:
    return error("Invalid module source", f"{without_credentials(text)!r} {reason}.")


def parse_module_source(text: str, default_host: str) -> ModuleSource:
    if is_local(text):
        if "\0" in text:
            raise _invalid(text, "holds a control character")
        return LocalSource(posixpath.normpath(text.replace("\\", "/")))
    address, subfolder = _split(text)
    if "?" not in text and (match := re.fullmatch(_REGISTRY, address)):
        host = normal_host(match[1] or default_host)
        if host and host not in _GIT_HOSTS:
            return RegistrySource(host, match[2], join_subfolders(subfolder))
    return parse_remote_source(text)


def parse_remote_source(text: str) -> RemoteSource:
    if not text.isprintable():
        raise _invalid(text, "holds a control character")
    written, _, query = text.partition("?")
    forced, rest = (part or "" for part in re.findall(_FORCED, written)[0])
    address, subfolder = _split(rest)
    host, *path = address.split("/")
    if re.match(_URL, address):
        url = address
    elif host in _GIT_HOSTS and len(path) >= 2:
        forced, url = (
            forced or "git",
            f"https://{host}/{path[0]}/{path[1].removesuffix('.git')}.git",
        )
        subfolder = "/".join([*path[2:], subfolder])
    elif scp := re.fullmatch(_SCP, address):
        forced, url = forced or "git", f"ssh://git@{scp[1]}/{_escaped(scp[2])}"
        query = urlencode(sorted(parse_qsl(query, keep_blank_values=True)))
    elif address.startswith("/"):
        url = f"file://{address}"
    elif host.endswith(".googleapis.com") and len(path) >= 4:
        forced, url = forced or "gcs", f"https://www.googleapis.com/storage/{'/'.join(path[1:])}"
    elif (s3 := re.fullmatch(_S3_HOST, host)) and path:
        inside = "/".join(filter(None, [s3["bucket"], "/".join(path)]))
        forced, url = forced or "s3", f"https://{s3['endpoint']}/{inside}"
    else:
        raise _invalid(
            text,
            "is not a registry address (namespace/name/system), a git repository or a URL. "
            'A local directory must start with "./" or "../"',
        )
    return RemoteSource(ModulePackage(forced, url, query), join_subfolders(subfolder))


def _escaped(path: str) -> str:
    return quote(path, safe="/$&+,:;=@")


def _split(text: str) -> tuple[str, str]:
    """Splits an address into the package and the directory after its `//`."""
    scheme = re.match(_URL, text)
    start = scheme.end() if scheme else 0
    package, _, subfolder = text[start:].partition("//")
    return text[:start] + package, subfolder


def join_subfolders(*parts: str) -> str:
    joined = "/".join(part.strip("/") for part in parts if part.strip("/"))
    subfolder = posixpath.normpath(joined) if joined else ""
    if subfolder.partition("/")[0] == "..":
        raise error("Invalid module source", f"The directory {subfolder!r} is outside its package.")
    return subfolder
