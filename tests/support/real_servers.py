"""Fixtures that run Azurite, Consul, a Kubernetes API server, moto and Vault on loopback.

Each server starts once for all tests, so a test works under names of its own.
"""

import datetime
import ipaddress
import json
import ssl
from base64 import b64encode
from dataclasses import dataclass
from pathlib import Path

import pytest
import urllib3
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.support import peers


@dataclass(frozen=True)
class Certificate:
    """A self-signed certificate for 127.0.0.1 with its RSA key, which Kubernetes can sign with."""

    file: Path
    key_file: Path

    @staticmethod
    def write(folder, common_name="localhost"):
        key = rsa.generate_private_key(65537, 2048)
        name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, common_name)])
        now, days = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=2)
        hosts = [x509.IPAddress(ipaddress.ip_address("127.0.0.1")), x509.DNSName("localhost")]
        signed = (
            x509.CertificateBuilder(name, name, key.public_key(), 1, now - days, now + days)
            .add_extension(x509.SubjectAlternativeName(hosts), critical=False)
            .add_extension(x509.BasicConstraints(ca=True, path_length=None), critical=True)
            .sign(key, hashes.SHA256())
        )
        written = Certificate(folder / f"{common_name}.pem", folder / f"{common_name}.key")
        pem, form = serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL
        written.file.write_bytes(signed.public_bytes(pem))
        written.key_file.write_bytes(key.private_bytes(pem, form, serialization.NoEncryption()))
        return written

    def server_context(self):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.file, self.key_file)
        return context


@dataclass(frozen=True)
class RealServer:
    port: int
    token: str
    """It may do everything. For Azurite it is the account's access key."""
    certificate: Certificate | None = None

    @property
    def url(self):
        return f"{'https' if self.certificate else 'http'}://127.0.0.1:{self.port}"

    def request(self, method, path, **arguments):
        """Sends the token as Consul, Kubernetes and Vault take it."""
        trusted = self.certificate and str(self.certificate.file)
        with urllib3.PoolManager(ca_certs=trusted, retries=False, timeout=60) as pool:
            headers = {"Authorization": f"Bearer {self.token}"}
            return pool.request(method, f"{self.url}/{path}", headers=headers, **arguments)

    def accepts(self, method, path, **arguments):
        try:
            return self.request(method, path, **arguments).status < 300
        except urllib3.exceptions.HTTPError:
            return False


@dataclass(frozen=True, kw_only=True)
class KubernetesServer(RealServer):
    client: Certificate
    """It logs in as a user who may do everything."""
    powerless_token: str = "powerless-token"

    def write_kubeconfig(self, path, user=None, **cluster):
        cluster = {
            "server": self.url,
            "certificate-authority": str(self.certificate.file),
        } | cluster
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "test",
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "test", "user": {"token": self.token} if user is None else user}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        }
        path.write_text(json.dumps(config))
        return path


@pytest.fixture(scope="session")
def azurite(tmp_path_factory):
    """The blob service of the storage account "acct", which also takes Entra ID tokens."""
    program = peers.extras() / "npm/node_modules/.bin/azurite-blob"
    folder = tmp_path_factory.mktemp("azurite")
    key, certificate = b64encode(b"the key of acct").decode(), Certificate.write(folder)
    server = RealServer(peers.free_port(), key, certificate)
    command = [
        *(program, "--blobHost", "127.0.0.1", "--blobPort", server.port, "--oauth", "basic"),
        *("--cert", certificate.file, "--key", certificate.key_file, "--silent"),
        *("--inMemoryPersistence", "--skipApiVersionCheck", "--disableTelemetry"),
    ]
    accounts = {"AZURITE_ACCOUNTS": f"acct:{key}"}
    with peers.serving(command, lambda: peers.is_listening(server.port), accounts):
        yield server


@pytest.fixture(scope="session")
def consul():
    """One agent, whose access control denies whoever has no token."""
    server = RealServer(peers.free_port(), "consul-root-token")
    settings = f"""
        disable_update_check = true
        ports {{
          http = {server.port} server = {peers.free_port()} serf_lan = {peers.free_port()}
          serf_wan = -1 dns = -1 grpc = -1
        }}
        acl {{
          enabled = true default_policy = "deny"
          tokens {{ master = "{server.token}" agent = "{server.token}" }}
        }}
    """
    command = [peers.extra("consul"), "agent", "-dev", "-log-level=warn", "-hcl", settings]
    command += ["-bind", "127.0.0.1", "-client", "127.0.0.1"]
    with peers.serving(command, lambda: server.accepts("PUT", "v1/session/create")):
        yield server


@pytest.fixture(scope="session")
def moto():
    with peers.local_aws() as url:
        yield url


@pytest.fixture(scope="session")
def vault():
    """A server in development mode, with the transit engine at `transit/`."""
    server = RealServer(peers.free_port(), "vault-root-token")
    command = [
        *(peers.extra("vault"), "server", "-dev", "-dev-no-store-token"),
        *(f"-dev-root-token-id={server.token}", f"-dev-listen-address=127.0.0.1:{server.port}"),
    ]
    mount = {"json": {"type": "transit"}}
    with peers.serving(command, lambda: server.accepts("POST", "v1/sys/mounts/transit", **mount)):
        yield server


@pytest.fixture(scope="session")
def kube_apiserver(tmp_path_factory):
    """An API server over etcd, with role-based access. It has no nodes and no controllers."""
    folder = tmp_path_factory.mktemp("kubernetes")
    tls, client = Certificate.write(folder), Certificate.write(folder, "certified")
    server = KubernetesServer(peers.free_port(), "kubernetes-admin-token", tls, client=client)
    (folder / "tokens.csv").write_text(
        f"{server.token},admin,1,system:masters\n{server.powerless_token},nobody,2\n"
    )
    etcd_port, peer = peers.free_port(), f"http://127.0.0.1:{peers.free_port()}"
    etcd = f"http://127.0.0.1:{etcd_port}"
    etcd_command = [
        *(peers.extra("etcd"), f"--data-dir={folder}/etcd", f"--initial-cluster=default={peer}"),
        *(f"--listen-client-urls={etcd}", f"--advertise-client-urls={etcd}"),
        *(f"--listen-peer-urls={peer}", f"--initial-advertise-peer-urls={peer}"),
    ]
    command = [
        *(peers.extra("kube-apiserver"), f"--etcd-servers={etcd}", f"--secure-port={server.port}"),
        *("--bind-address=127.0.0.1", "--advertise-address=127.0.0.1"),
        *("--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.0.0.0/24"),
        *("--authorization-mode=RBAC", f"--token-auth-file={folder}/tokens.csv"),
        *(f"--tls-cert-file={tls.file}", f"--tls-private-key-file={tls.key_file}"),
        *(f"--client-ca-file={client.file}", f"--service-account-issuer={server.url}"),
        f"--service-account-key-file={tls.key_file}",
        f"--service-account-signing-key-file={tls.key_file}",
    ]
    rbac = "rbac.authorization.k8s.io"
    binding = {
        "metadata": {"name": "certified"},
        "roleRef": {"apiGroup": rbac, "kind": "ClusterRole", "name": "cluster-admin"},
        "subjects": [{"apiGroup": rbac, "kind": "User", "name": "certified"}],
    }

    def is_ready():
        return server.accepts("GET", "readyz") and server.accepts(
            "GET", "api/v1/namespaces/default"
        )

    with (
        peers.serving(etcd_command, lambda: peers.is_listening(etcd_port)),
        peers.serving(command, is_ready),
    ):
        assert server.accepts("POST", f"apis/{rbac}/v1/clusterrolebindings", json=binding)
        yield server
