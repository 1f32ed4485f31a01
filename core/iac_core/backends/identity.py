"""Which stored state a backend's settings lead to, worked out without reaching the backend."""

import os
import posixpath
import re
from collections.abc import Callable, Mapping
from hashlib import sha256
from pathlib import Path
from urllib.parse import SplitResult, parse_qsl, quote, unquote, urlencode, urlsplit

from msgspec import Struct

from iac_core.backends.arguments import arguments_of
from iac_core.backends.local.storage import STATE_FILE, WORKSPACE_DIR
from iac_core.backends.pg.address import connection_parameters
from iac_core.backends.protocol import DEFAULT_WORKSPACE
from iac_core.backends.s3.endpoint import configured_endpoint
from iac_core.backends.workspaces import check_name
from iac_core.config.options import Options, conform_all
from iac_core.diagnostics import error
from iac_core.values.marks import unmark_deep
from iac_core.values.model import Value, is_wholly_known

LOCATING = frozenset(
    {"path", "workspace_dir"}
    | {"bucket", "key", "workspace_key_prefix", "endpoint", "endpoints"}
    | {"conn_str", "schema_name", "table_name"}
    | {"address"}
)
"""The arguments that say where a state is. The others say how to reach it or lock it."""

_PORTS = {"http": 80, "https": 443}
_LOOPBACK = ("127.0.0.1", "::1")
_AWS_HOST = re.compile(r"s3(-fips)?([.-](dualstack\.)?[a-z0-9-]+)?\.amazonaws\.com(\.cn)?")
_PARTITIONS = {"cn-": "aws-cn", "us-gov-": "aws-us-gov"}
_CREDENTIAL = re.compile(r"(\w+_)?(token|password|secret|signature|api_?key)", re.IGNORECASE)


class StateIdentity(Struct, frozen=True):
    """Equal for every spelling of one state. It holds no credentials."""

    kind: str
    endpoint: str
    """The server. Empty for a local file, and for AWS's own S3."""
    bucket: str
    """The bucket, or the database."""
    key: str
    workspace: str = ""
    """Empty where the workspace is only a way to spell the key."""

    @property
    def description(self) -> str:
        if self.kind == "s3":
            at = f" at {self.endpoint}" if self.endpoint else ""
            return f"s3://{self.bucket}/{self.key}{at}"
        if self.kind == "pg":
            return f"pg://{self.endpoint}/{self.bucket}/{self.key}/{self.workspace}"
        return self.endpoint + self.key


def state_identity(
    type: str,
    settings: Mapping[str, Value],
    folder: Path,
    environ: Mapping[str, str],
    workspace: str,
) -> StateIdentity:
    """Takes a backend's settings, or the `config` of a `terraform_remote_state`.

    Settings may be marked, and those outside `LOCATING` may be unknown. Raises `DiagnosticError`
    if the settings are invalid or do not say where the state is.
    """
    arguments = arguments_of(type)
    known = {}
    for name, value in settings.items():
        if is_wholly_known(value):
            known[name] = unmark_deep(value)[0]
        elif name in LOCATING:
            raise error("State location not known", f'"{name}" is not known before planning.')
    options = Options(f"the {type} backend", conform_all(known, arguments).items, environ)
    return _IDENTITIES[type](options, folder, check_name(workspace))


def _local(options: Options, folder: Path, workspace: str) -> StateIdentity:
    path = options.text("path") or STATE_FILE
    if workspace != DEFAULT_WORKSPACE:
        path = os.path.join(options.text("workspace_dir") or WORKSPACE_DIR, workspace, STATE_FILE)
    if "\0" in path:
        raise options.invalid("a path cannot hold a null character")
    return StateIdentity("local", "", "", os.path.realpath(folder / path))


def _s3(options: Options, folder: Path, workspace: str) -> StateIdentity:
    bucket, key = options.required("bucket"), options.required("key")
    if workspace != DEFAULT_WORKSPACE:
        prefix = options.text("workspace_key_prefix", default="env:")
        key = posixpath.normpath(posixpath.join(prefix, workspace, key))
    if text := configured_endpoint(options, folder):
        url = _url(text if "://" in text else f"https://{text}", options, "the endpoint")
        if not _AWS_HOST.fullmatch(url.hostname or ""):
            return StateIdentity("s3", _origin(url) + url.path.rstrip("/"), bucket, key)
    # A bucket's name is unique across all the regions of a partition.
    region = options.text("region", "AWS_REGION", "AWS_DEFAULT_REGION")
    partition = next((name for start, name in _PARTITIONS.items() if region.startswith(start)), "")
    return StateIdentity("s3", partition, bucket, key)


def _pg(options: Options, folder: Path, workspace: str) -> StateIdentity:
    given = connection_parameters(options)
    hosts = (given["hostaddr"] or given["host"]).split(",")
    ports = given["port"].split(",")
    ports += ports[-1:] * len(hosts)
    servers = {f"{_host(h)}:{p.lstrip('0') or 5432}" for h, p in zip(hosts, ports, strict=False)}
    endpoint = ",".join(sorted(servers))
    if given["service"] and not any(hosts):
        endpoint = f"service={given['service']}"
    schema = options.text("schema_name", "PG_SCHEMA_NAME") or "terraform_remote_state"
    table = options.text("table_name", "PG_TABLE_NAME") or "states"
    key = f"{quote(schema, safe='')}/{quote(table, safe='')}"
    return StateIdentity("pg", endpoint, given["dbname"], key, workspace)


def _http(options: Options, folder: Path, workspace: str) -> StateIdentity:
    if workspace != DEFAULT_WORKSPACE:
        raise options.invalid('there is only the workspace "default"')
    url = _url(options.required("address", "TF_HTTP_ADDRESS"), options, '"address"')
    key = "/".join(quote(unquote(part), safe=":@") for part in url.path.split("/")) or "/"
    pairs = parse_qsl(url.query, keep_blank_values=True)
    if query := sorted(pair for pair in pairs if not _CREDENTIAL.fullmatch(pair[0])):
        # A query can choose the state, but it can also hold a credential under any name.
        key += f"?{sha256(urlencode(query).encode()).hexdigest()[:16]}"
    return StateIdentity("http", _origin(url), "", key)


def _url(text: str, options: Options, subject: str) -> SplitResult:
    try:
        url = urlsplit(text)
        if url.scheme in _PORTS and url.hostname and url.port != 0:
            return url
    except ValueError:
        pass
    raise options.invalid(f"{subject} must be an http or https URL")


def _origin(url: SplitResult) -> str:
    port = "" if url.port in (None, _PORTS[url.scheme]) else f":{url.port}"
    return f"{url.scheme}://{_host(url.hostname or '')}{port}"


def _host(name: str) -> str:
    if name.startswith("/"):
        return posixpath.normpath(name)
    if not name or name in _LOOPBACK:
        return "localhost"
    return f"[{name.lower()}]" if ":" in name else name.lower().removesuffix(".")


_IDENTITIES: dict[str, Callable[[Options, Path, str], StateIdentity]] = {
    "http": _http,
    "local": _local,
    "pg": _pg,
    "s3": _s3,
}
