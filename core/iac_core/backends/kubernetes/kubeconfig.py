"""This module chooses a cluster and a user from kubeconfig files, a pod, and the settings."""

import os
from base64 import b64encode
from pathlib import Path
from typing import Any, TypeAlias

import msgspec
import yaml
from msgspec import Struct

from iac_core.backends.identity import origin, server_url
from iac_core.config.options import Options

Section: TypeAlias = dict[str, Any]

SERVICE_ACCOUNT = Path("/var/run/secrets/kubernetes.io/serviceaccount")
_PATHS = ("certificate-authority", "client-certificate", "client-key", "tokenFile")


class KubeContext(Struct, frozen=True):
    """The cluster and the user are sections of a kubeconfig file, with absolute paths."""

    cluster: Section
    user: Section
    location: str
    """This is the server's URL in its usual form."""


class _Named(Struct):
    name: str
    cluster: Section | None = None
    user: Section | None = None
    context: Section | None = None


class _File(Struct, rename="kebab"):
    current_context: str | None = None
    clusters: list[_Named] | None = None
    users: list[_Named] | None = None
    contexts: list[_Named] | None = None


def chosen_context(options: Options, folder: Path) -> KubeContext:
    """As in OpenTofu, neither `KUBECONFIG` nor `~/.kube/config` is read unless it is named."""
    paths, host = _paths(options), options.text("host", "KUBE_HOST")
    is_in_pod = (
        "KUBERNETES_SERVICE_HOST" in options.environ and (SERVICE_ACCOUNT / "token").exists()
    )
    if options.flag("in_cluster_config", "KUBE_IN_CLUSTER_CONFIG") or (is_in_pod and not paths):
        cluster, user = _of_pod(options)
    else:
        cluster, user = _of_files([options.path(path, folder) for path in paths], options)
    _lay_settings_over(cluster, user, options)
    if not (server := host or str(cluster.get("server") or "")):
        missing = "".join(
            f" There is no file {p}." for p in paths if not options.path(p, folder).exists()
        )
        detail = f'no cluster is named. Set "config_path", "host" or "in_cluster_config".{missing}'
        raise options.invalid(detail.rstrip("."))
    url = server_url(server if "://" in server else f"https://{server}", options, '"host"')
    cluster["server"] = url.geturl()
    return KubeContext(cluster, user, origin(url) + url.path.rstrip("/"))


def _paths(options: Options) -> list[str]:
    if path := options.text("config_path", "KUBE_CONFIG_PATH"):
        return [path]
    listed = options.environ.get("KUBE_CONFIG_PATHS", "").split(os.pathsep)
    return options.texts("config_paths") or list(filter(None, listed))


def _of_pod(options: Options) -> tuple[Section, Section]:
    host, port = (options.environ.get(f"KUBERNETES_SERVICE_{name}") for name in ("HOST", "PORT"))
    if not host or not port:
        raise options.invalid('"in_cluster_config" works only inside a pod')
    server = f"https://[{host}]:{port}" if ":" in host else f"https://{host}:{port}"
    cluster = {"server": server, "certificate-authority": str(SERVICE_ACCOUNT / "ca.crt")}
    return cluster, {} if options.blocks("exec") else {"tokenFile": str(SERVICE_ACCOUNT / "token")}


def _of_files(paths: list[Path], options: Options) -> tuple[Section, Section]:
    """The first file that gives a name, or a current context, wins."""
    current = options.text("config_context", "KUBE_CTX")
    sections: dict[tuple[str, str], Section] = {}
    for path in filter(Path.exists, paths):
        file = _read(path, options)
        current = current or file.current_context or ""
        for kind in ("cluster", "user", "context"):
            for named in getattr(file, f"{kind}s") or ():
                sections.setdefault((kind, named.name), _anchored(getattr(named, kind) or {}, path))

    def section(kind: str, name: str) -> Section:
        if name and (kind, name) not in sections:
            raise options.invalid(f'the kubeconfig has no {kind} "{name}"')
        return sections.get((kind, name), {})

    context = section("context", current)
    cluster = options.text("config_context_cluster", "KUBE_CTX_CLUSTER") or context.get("cluster")
    user = options.text("config_context_auth_info", "KUBE_CTX_AUTH_INFO")
    # A context may name a user who is not there, when the settings give the login.
    of_context = sections.get(("user", str(context.get("user"))), {})
    return section("cluster", str(cluster or "")), section("user", user) if user else of_context


def _read(path: Path, options: Options) -> _File:
    try:
        return msgspec.convert(yaml.safe_load(options.file(str(path), path.parent)) or {}, _File)
    except (yaml.YAMLError, msgspec.ValidationError):
        # The parser's own message quotes the line, which may hold a token.
        raise options.invalid(f"{path} is not a kubeconfig file") from None


def _anchored(section: Section, file: Path) -> Section:
    """A path in a kubeconfig file is relative to that file."""
    section = {name: value for name, value in section.items() if value not in (None, "")}
    section |= {name: str(file.parent / str(section[name])) for name in _PATHS if name in section}
    plugin = section.get("exec")
    if isinstance(plugin, dict) and "/" in str(plugin.get("command")):
        plugin["command"] = str(file.parent / plugin["command"])
    return section


def _lay_settings_over(cluster: Section, user: Section, options: Options) -> None:
    for section, field, name, variable in (
        (
            cluster,
            "certificate-authority-data",
            "cluster_ca_certificate",
            "KUBE_CLUSTER_CA_CERT_DATA",
        ),
        (user, "client-certificate-data", "client_certificate", "KUBE_CLIENT_CERT_DATA"),
        (user, "client-key-data", "client_key", "KUBE_CLIENT_KEY_DATA"),
    ):
        if pem := options.text(name, variable):
            section[field] = b64encode(pem.encode()).decode()
    for name, variable in (("username", "USER"), ("password", "PASSWORD"), ("token", "TOKEN")):
        if text := options.text(name, f"KUBE_{variable}"):
            user[name] = text
    if options.flag("insecure", "KUBE_INSECURE"):
        cluster["insecure-skip-tls-verify"] = True
    if len(plugins := options.blocks("exec")) > 1:
        raise options.invalid('there may be only one "exec" block')
    for plugin in plugins:
        user["exec"] = {
            "apiVersion": plugin.required("api_version"),
            "command": plugin.required("command"),
            "args": plugin.texts("args"),
            "env": [
                {"name": name, "value": value} for name, value in plugin.mapping("env").items()
            ],
        }
