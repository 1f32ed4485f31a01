"""A credential plugin, such as `aws eks get-token`, prints the login for a cluster.

The library's own runner logs a plugin's failure and goes on without a login, and takes the
terminal from under the app.
"""

from base64 import b64encode
from collections.abc import Mapping
from pathlib import Path

import msgspec
from msgspec import Struct, json

from iac_core.backends.kubernetes.kubeconfig import KubeContext, Section
from iac_core.children.process import run_helper

_EXTENSION = "client.authentication.k8s.io/exec"
_SHARED_FIELDS = (
    "server",
    "tls-server-name",
    "insecure-skip-tls-verify",
    "certificate-authority-data",
    "proxy-url",
)


class _Variable(Struct):
    name: str
    value: str


class _Plugin(Struct, rename="camel"):
    api_version: str
    command: str
    args: list[str] | None = None
    env: list[_Variable] | None = None
    install_hint: str = ""
    interactive_mode: str = ""
    provide_cluster_info: bool = False


class _Status(Struct, rename="camel"):
    token: str = ""
    client_certificate_data: str = ""
    client_key_data: str = ""


class _Printed(Struct):
    status: _Status


def plugin_login(context: KubeContext, folder: Path, environ: Mapping[str, str]) -> Section:
    """The result holds the fields of a kubeconfig's user."""
    try:
        plugin = msgspec.convert(context.user["exec"], _Plugin)
    except msgspec.ValidationError as problem:
        raise OSError(f'the kubeconfig\'s "exec" is not valid: {problem}') from None
    name = f"the credential plugin {plugin.command}"
    is_interactive = plugin.interactive_mode == "Always"
    spec: Section = {"interactive": is_interactive}
    if plugin.provide_cluster_info:
        spec["cluster"] = _cluster_info(context.cluster)
    request = {"apiVersion": plugin.api_version, "kind": "ExecCredential", "spec": spec}
    variables = {**environ, **{variable.name: variable.value for variable in plugin.env or ()}}
    variables["KUBERNETES_EXEC_INFO"] = json.encode(request).decode()
    command = [plugin.command, *(plugin.args or ())]
    try:
        done = run_helper("The credential plugin", command, variables, folder, is_interactive=True)
    except OSError as problem:
        raise OSError(f"{name} cannot be run: {problem.strerror}. {plugin.install_hint}") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip()
        raise OSError(f"{name} exited with status {done.returncode}. {said}")
    try:
        status = json.decode(done.stdout, type=_Printed).status
    except (msgspec.DecodeError, UnicodeDecodeError):
        status = _Status()
    login = {
        "token": status.token,
        "client-certificate-data": b64encode(status.client_certificate_data.encode()).decode(),
        "client-key-data": b64encode(status.client_key_data.encode()).decode(),
    }
    if not any(login.values()):
        raise OSError(f"{name} must print an ExecCredential with a token or a certificate")
    return {field: value for field, value in login.items() if value}


def _cluster_info(cluster: Section) -> Section:
    info = {name: cluster[name] for name in _SHARED_FIELDS if name in cluster}
    for extension in cluster.get("extensions") or ():
        if isinstance(extension, dict) and extension.get("name") == _EXTENSION:
            info["config"] = extension.get("extension")
    return info
