"""A registry and a network mirror on loopback, over TLS, that follow the published protocols."""

import datetime
import hashlib
import io
import ipaddress
import json
import random
import ssl
import zipfile

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from openpgp.composed import DetachedSignature, KeyType, SecretKeyParamsBuilder

from iac_core.install.platform import ARCHITECTURE, PLATFORM, SYSTEM
from tests.support.servers import Handler, Server


def zipped(files):
    """An archive of executable files, from their names and contents."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100755 << 16
            archive.writestr(entry, content)
    return data.getvalue()


class LoopbackRegistry(Server):
    """Use it in a `with`, and add `environ` to the client's so that it trusts the certificate.

    `routes` maps a path to bytes, to data for JSON, to (status, headers, bytes), or to a list of
    those to answer with in turn. Module registries go under /v1/modules/.
    """

    def __init__(self, folder, token=None):
        self.token = token
        """If set, the registry's and the mirror's JSON needs it."""
        self.requests = []
        """Each path asked for, with its Authorization header."""
        services = {"providers.v1": "/v1/providers/", "modules.v1": "/v1/modules/"}
        self.routes = {"/.well-known/terraform.json": services}
        self._key = (
            SecretKeyParamsBuilder()
            .key_type(KeyType.ed25519_legacy())
            .can_sign(True)
            .primary_user_id("Test publisher")
            .generate()
        )
        certificate = _certificate(folder)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(certificate)
        super().__init__(_Handler, tls)
        self.mirror_url = f"{self.url}/mirror/"
        self.environ = {"SSL_CERT_FILE": str(certificate)}

    def publish(self, name, version, binary, other_platforms=()):
        """Offers `binary`, as bytes, as `<host>/<name>`, where name is "namespace/type".

        Returns the routes of our platform's "download" document, "archive", "sums" and "signature".
        """
        stem = f"terraform-provider-{name.partition('/')[2]}"
        binaries = {each: each.encode() for each in other_platforms} | {PLATFORM: binary}
        filenames = {platform: f"{stem}_{version}_{platform}.zip" for platform in binaries}
        digests = {}
        for platform, content in binaries.items():
            archive = zipped({f"{stem}_v{version}": content, "LICENSE": b"none"})
            self.routes[f"/files/{filenames[platform]}"] = archive
            digests[platform] = hashlib.sha256(archive).hexdigest()
        lines = [f"{digests[platform]}  {filenames[platform]}\n" for platform in binaries]
        sums = "".join([*lines, f"{'0' * 64}  {stem}_{version}_plan9_mips.zip\n"]).encode()
        signature = DetachedSignature.sign_binary_data(
            random.Random(0), self._key, None, "sha256", sums
        ).to_bytes()
        downloads = f"/v1/providers/{name}/{version}/download"
        paths = {
            "download": f"{downloads}/{SYSTEM}/{ARCHITECTURE}",
            "archive": f"/files/{filenames[PLATFORM]}",
            "sums": f"/files/{stem}_{version}_SHA256SUMS",
            "signature": f"/files/{stem}_{version}_SHA256SUMS.sig",
        }
        self.routes |= {paths["sums"]: sums, paths["signature"]: signature}
        public = self._key.to_public_key().to_armored()
        archives = {}
        for platform, filename in filenames.items():
            system, architecture = platform.split("_")
            self.routes[f"{downloads}/{system}/{architecture}"] = {
                "protocols": ["5.0"],
                "os": system,
                "arch": architecture,
                "filename": filename,
                "download_url": f"/files/{filename}",
                "shasums_url": paths["sums"],
                "shasums_signature_url": paths["signature"],
                "shasum": digests[platform],
                "signing_keys": {"gpg_public_keys": [{"ascii_armor": public}]},
            }
            archives[platform] = {
                "url": f"/files/{filename}",
                "hashes": [f"zh:{digests[platform]}"],
            }
        listing = self.routes.setdefault(f"/v1/providers/{name}/versions", {"versions": []})
        listing["versions"].append({"version": version, "protocols": ["5.0"]})
        mirrored = f"/mirror/registry.opentofu.org/{name}"
        self.routes.setdefault(f"{mirrored}/index.json", {"versions": {}})["versions"][version] = {}
        self.routes[f"{mirrored}/{version}.json"] = {"archives": archives}
        return paths

    def answer(self, path, authorization):
        self.requests.append((path, authorization))
        is_guarded = self.token and path.startswith(("/v1/", "/mirror/"))
        if is_guarded and authorization != f"Bearer {self.token}":
            return 401, {}, b""
        found = self.routes.get(path.partition("?")[0], (404, {}, b""))
        if isinstance(found, list):
            found = found.pop(0) if len(found) > 1 else found[0]
        if isinstance(found, dict):
            return 200, {"Content-Type": "application/json"}, json.dumps(found).encode()
        return found if isinstance(found, tuple) else (200, {}, found)


class _Handler(Handler):
    def do_GET(self):
        self.reply(*self.server.answer(self.path, self.headers["Authorization"]))


def _certificate(folder):
    """Servers in one folder share it."""
    path = folder / "loopback.pem"
    if path.exists():
        return path
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "loopback")])
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    hosts = [x509.IPAddress(ipaddress.ip_address("127.0.0.1")), x509.DNSName("localhost")]
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName(hosts), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    folder.mkdir(parents=True, exist_ok=True)
    path.write_bytes(private + certificate.public_bytes(pem))
    return path
