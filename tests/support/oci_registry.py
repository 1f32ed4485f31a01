"""The reference OCI registry on loopback, over TLS and behind a password."""

import contextlib
import hashlib
import json
import shutil

import bcrypt
import pytest
import urllib3

from tests.support import peers
from tests.support.certificates import Authority

IMAGE = "application/vnd.oci.image.manifest.v1+json"
INDEX = "application/vnd.oci.image.index.v1+json"
USER, PASSWORD = "reader", "hunter2"


def descriptor(media_type, data):
    digest = f"sha256:{hashlib.sha256(data).hexdigest()}"
    return {"mediaType": media_type, "digest": digest, "size": len(data)}


class OciRegistry:
    def __init__(self, folder):
        self.authority, self.storage = Authority(folder), folder / "storage"
        self.port = peers.free_port()
        self.host = f"127.0.0.1:{self.port}"
        self.environ = {"SSL_CERT_FILE": str(self.authority.certificate)}
        self._pool = urllib3.PoolManager(ca_certs=self.authority.certificate, retries=False)

    def push_image(self, name, artifact_type, archive, tag=""):
        """Returns the descriptor of an image whose one layer is the zip archive."""
        config = self._push_blob(name, "application/vnd.oci.empty.v1+json", b"{}")
        layers = [self._push_blob(name, "archive/zip", archive)]
        return self.push_manifest(name, IMAGE, artifact_type, tag, config=config, layers=layers)

    def push_manifest(self, name, media_type, artifact_type, tag, **fields):
        types = {"mediaType": media_type, "artifactType": artifact_type}
        data = json.dumps({"schemaVersion": 2, **types, **fields}).encode()
        described = descriptor(media_type, data) | types
        url = f"https://{self.host}/v2/{name}/manifests/{tag or described['digest']}"
        self._send("PUT", url, data, media_type)
        return described

    def _push_blob(self, name, media_type, data):
        described = descriptor(media_type, data)
        place = self._send("POST", f"https://{self.host}/v2/{name}/blobs/uploads/").headers[
            "Location"
        ]
        self._send("PUT", f"{place}&digest={described['digest']}", data)
        return described

    def _send(self, method, url, body=b"", type="application/octet-stream"):
        headers = urllib3.make_headers(basic_auth=f"{USER}:{PASSWORD}") | {"Content-Type": type}
        response = self._pool.request(method, url, body=body, headers=headers)
        assert response.status < 300, response.data
        return response


@contextlib.contextmanager
def serving_oci_registry(folder):
    if not (program := shutil.which("docker-registry")):
        pytest.skip("Install docker-registry.")
    registry = OciRegistry(folder)
    hashed = bcrypt.hashpw(PASSWORD.encode(), bcrypt.gensalt(4)).decode()
    (folder / "htpasswd").write_text(f"{USER}:{hashed}\n")
    pem = str(registry.authority.server)
    config = {
        "version": 0.1,
        "storage": {"filesystem": {"rootdirectory": str(registry.storage)}},
        "http": {"addr": registry.host, "tls": {"certificate": pem, "key": pem}},
        "auth": {"htpasswd": {"realm": "test", "path": str(folder / "htpasswd")}},
    }
    (folder / "config.json").write_text(json.dumps(config))
    command = [program, "serve", folder / "config.json"]
    with peers.serving(command, lambda: peers.is_listening(registry.port)):
        yield registry
