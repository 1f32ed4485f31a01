"""This module logs in to a Kubernetes API server, and sends it requests for one namespace."""

# The library says that it is typed, and leaves most of its functions without annotations.
# mypy: disable-error-code="no-untyped-call"

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import urllib3
from kubernetes.client.configuration import Configuration
from kubernetes.config.config_exception import ConfigException
from kubernetes.config.kube_config import KubeConfigLoader
from msgspec import Struct, json

from iac_core.backends.api_client import ApiClient
from iac_core.backends.kubernetes.exec_plugin import plugin_login
from iac_core.backends.kubernetes.kubeconfig import KubeContext, Section
from iac_core.config.options import Options
from iac_core.network.answers import decoded, refusal
from iac_core.network.tls import tls_context

_OWN_LOGINS = {"token", "tokenFile", "username", "client-certificate", "client-certificate-data"}
_IMPERSONATION = {"as": "Impersonate-User", "as-uid": "Impersonate-Uid"}
_UNSUPPORTED = ("as-groups", "as-user-extra")
# A listing needs only labels, and each Secret holds a whole state.
_ONLY_METADATA = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json"


class _Status(Struct):
    """The API server explains each refusal in this form, and a proxy in front of it does not."""

    kind: str
    reason: str = ""
    message: str = ""


class ApiServer:
    def __init__(self, context: KubeContext, options: Options, folder: Path) -> None:
        self._context = context
        self._options = options
        self._folder = folder
        self._log_in()

    def request(
        self,
        method: str,
        path: str,
        body: Section | None = None,
        *,
        query: Mapping[str, str] | None = None,
        tolerated: tuple[str, ...] = (),
    ) -> bytes | None:
        """The result is None if the server refuses for one of the `tolerated` reasons."""
        response = self._send(method, path, body, query)
        if response.status == 401:
            # A plugin's token, or a pod's, may have expired during an apply.
            self._log_in()
            response = self._send(method, path, body, query)
        if response.status < 300:
            return response.data
        status = _Status("", message=response.reason or "")
        with suppress(OSError):
            status = decoded(response.data, _Status)
        if status.reason not in tolerated:
            raise refusal("Kubernetes", response.status, status.message)
        return None

    def _send(
        self, method: str, path: str, body: Section | None, query: Mapping[str, str] | None
    ) -> urllib3.BaseHTTPResponse:
        accept = _ONLY_METADATA if query else "application/json"
        headers = self._headers | {"Accept": accept, "Content-Type": "application/json"}
        return self._api.send(
            method, path, query or {}, headers, json.encode(body) if body else None
        )

    def _log_in(self) -> None:
        cluster, user, environ = self._context.cluster, self._user(), self._options.environ
        config = {
            "clusters": [{"name": "chosen", "cluster": cluster}],
            "users": [{"name": "chosen", "user": user}],
            "contexts": [{"name": "chosen", "context": {"cluster": "chosen", "user": "chosen"}}],
        }
        loaded = Configuration()
        try:
            # The library hands certificates and keys over in files. These are gone at once.
            with TemporaryDirectory() as scratch:
                KubeConfigLoader(config, "chosen", temp_file_path=scratch).load_and_set(loaded)
                files = loaded.ssl_ca_cert, loaded.cert_file, loaded.key_file
                authorities, certificate, key = (Path(f).read_text() if f else "" for f in files)
            tls = tls_context(
                environ,
                authorities=authorities,
                certificate=certificate,
                key=key,
                verify=loaded.verify_ssl,
            )
        except (ConfigException, TypeError, ValueError) as problem:
            raise self._options.invalid(f"the cluster's login cannot be used: {problem}") from None
        if proxy := cluster.get("proxy-url"):
            environ = {"HTTP_PROXY": str(proxy), "HTTPS_PROXY": str(proxy)}
        self._api = ApiClient(
            cluster["server"], environ, tls, str(cluster.get("tls-server-name", ""))
        )
        self._headers = {header: str(user[n]) for n, header in _IMPERSONATION.items() if n in user}
        if authorization := next(iter(loaded.api_key.values()), None):
            self._headers["Authorization"] = authorization.strip()

    def _user(self) -> Section:
        user = dict(self._context.user)
        for name in _UNSUPPORTED:
            if user.get(name):
                raise self._options.invalid(f'"{name}" is not supported in a kubeconfig')
        # The library would renew this token without checking the issuer's certificate.
        match user.pop("auth-provider", None):
            case {"name": "oidc", "config": {"id-token": str(token)}}:
                user.setdefault("token", token)
            case provider if provider:
                raise self._options.invalid(
                    'the kubeconfig\'s "auth-provider" is not supported. Use a credential plugin'
                )
        if user.pop("exec", None) and not _OWN_LOGINS & user.keys():
            user |= plugin_login(self._context, self._folder, self._options.environ)
        return user
