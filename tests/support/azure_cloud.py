"""A stand-in for the rest of an Azure cloud around Azurite: its metadata, Entra ID and keys."""

import json
import time
from base64 import urlsafe_b64encode
from urllib.parse import parse_qsl, urlsplit

from azure.core.credentials import AzureNamedKeyCredential
from azure.storage.blob import ContainerClient

from tests.support.servers import Handler, Server


def storage_token():
    """Azurite checks a token's issuer, audience and times, and not its signature."""
    now = int(time.time())
    claims = {"iss": "https://sts.windows.net/tenant/", "aud": "https://storage.azure.com"}
    claims |= {"iat": now - 60, "nbf": now - 60, "exp": now + 3600}
    parts = (json.dumps(part).encode() for part in ({"alg": "RS256", "typ": "JWT"}, claims, ""))
    return ".".join(urlsafe_b64encode(part).decode().rstrip("=") for part in parts)


def container(azurite, name):
    credential = AzureNamedKeyCredential("acct", azurite.token)
    trusted = str(azurite.certificate.file)
    return ContainerClient(f"{azurite.url}/acct", name, credential, connection_verify=trusted)


class _Handler(Handler):
    def _serve(self):
        status, answer = self._answer(self.server, urlsplit(self.path).path, self.body().decode())
        self.reply(status, {"Content-Type": "application/json"}, json.dumps(answer).encode())

    do_GET = do_POST = _serve

    def _answer(self, cloud, path, body):
        if path == "/metadata/endpoints":
            return 200, {
                "authentication": {"loginEndpoint": cloud.url, "audiences": [cloud.url]},
                "resourceManager": cloud.url,
                # What precedes the @ reads as a user's name, so the host needs no DNS.
                "suffixes": {"storage": f"x@{cloud.blob_host}/acct"},
            }
        if path.endswith("/openid-configuration"):
            tenant = f"{cloud.url}/tenant"
            names = ("token", "authorization")
            return 200, {f"{n}_endpoint": f"{tenant}/{n}" for n in names} | {"issuer": tenant}
        if path.startswith("/tenant/") and path.endswith("/token"):
            cloud.logins.append(dict(parse_qsl(body)))
            if "revoked" in body:
                return 401, {"error": "invalid_client", "error_description": "AADSTS7000215"}
            return 200, {"access_token": storage_token(), "expires_in": 3600}
        if path == "/pipeline" and self.headers["Authorization"] == "Bearer the-jobs-token":
            if "serviceConnectionId=shop" in self.path:
                return 200, {"oidcToken": "the-connections-id-token"}
            return 200, {"value": "the-pipelines-id-token"}
        if path.startswith("/subscriptions/sub/resourceGroups/group/"):
            return 200, {"keys": [{"value": cloud.key}]}
        return 403, {}


class AzureCloud(Server):
    """It lets any login in that is not "revoked", and keeps each one's form in `logins`."""

    def __init__(self, azurite, blob_host):
        super().__init__(_Handler, azurite.certificate.server_context())
        self.key, self.blob_host, self.logins = azurite.token, blob_host, []
