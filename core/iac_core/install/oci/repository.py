"""One repository of an OCI registry, read through the OCI distribution protocol."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urljoin

from msgspec import Struct, field

from iac_core.diagnostics import DiagnosticError, error
from iac_core.install.oci.authorization import authorization
from iac_core.install.registry_client import Progress, Registry, Response

IMAGE = "application/vnd.oci.image.manifest.v1+json"
INDEX = "application/vnd.oci.image.index.v1+json"
TAG = re.compile(r"\w[\w.-]{0,127}", re.ASCII)
DIGEST = re.compile(r"sha256:[0-9a-f]{64}|sha384:[0-9a-f]{96}|sha512:[0-9a-f]{128}")

_SEGMENT = r"[a-z0-9]++(?:(?:[._]|__|-++)[a-z0-9]++)*+"
_ADDRESS = re.compile(rf"((?:[\w.-]+|\[[0-9a-fA-F:]+\])(?::\d+)?)/({_SEGMENT}(?:/{_SEGMENT})*+)")
_NEXT_PAGE = re.compile(r"<([^>]*)>")
_MOST_PAGES = 1000


class Platform(Struct, frozen=True):
    os: str = ""
    architecture: str = ""
    os_version: str = field(default="", name="os.version")


class Descriptor(Struct, frozen=True, rename="camel"):
    media_type: str
    digest: str
    artifact_type: str = ""
    platform: Platform | None = None


class OciManifest(Struct, frozen=True, rename="camel"):
    """An image has layers, and an index has the manifests of images."""

    media_type: str = ""
    artifact_type: str = ""
    layers: list[Descriptor] = []
    manifests: list[Descriptor] = []


class _Tags(Struct, frozen=True):
    tags: list[str] | None = None


class OciRepository:
    """Whatever is asked for by its digest is held to it. The methods raise `DiagnosticError`."""

    def __init__(self, address: str, http: Registry) -> None:
        if not (parts := _ADDRESS.fullmatch(address)):
            raise error(
                "Invalid OCI repository",
                "Write it as host/name, with the name in lower case, and with no login or tag.",
            )
        self._address = address
        self._host, self._name = parts.groups()
        self._url = f"https://{self._host}/v2/{self._name}/"
        self._http = http
        self._headers = {"Accept": f"{IMAGE}, {INDEX}, application/json"}

    def tags(self) -> Iterator[str]:
        """Lists the tags, of which a repository that does not exist has none."""
        url = f"{self._url}tags/list"
        for _ in range(_MOST_PAGES):
            response = self._get(url)
            if response.status == 404:
                return
            yield from response.json(_Tags).tags or ()
            if not (link := _NEXT_PAGE.match(response.headers.get("Link", ""))):
                return
            url = urljoin(url, link[1])
            if not url.startswith(f"https://{self._host}/"):
                raise self.invalid("continues its list of tags on another host")
        raise self.invalid(f"has more than {_MOST_PAGES} pages of tags")

    def manifest(self, reference: str, media_type: str, artifact_type: str) -> OciManifest:
        """Fetches the manifest of a tag or a digest, which must have the given types."""
        if not (TAG.fullmatch(reference) or DIGEST.fullmatch(reference)):
            raise self.invalid("names a manifest by something that is not a digest")
        response = self._get(f"{self._url}manifests/{reference}")
        if response.status == 404:
            raise error("OCI artifact not found", f"{self._address} has no {reference}.")
        manifest = response.json(OciManifest)
        algorithm, _, expected = reference.partition(":")
        if expected and hashlib.new(algorithm, response.data).hexdigest() != expected:
            raise self._mismatch(reference)
        if (manifest.media_type, manifest.artifact_type) != (media_type, artifact_type):
            raise self.invalid(
                f"has at {reference} the artifact type {manifest.artifact_type!r} in "
                f"{manifest.media_type!r}, where {artifact_type!r} in {media_type!r} is needed"
            )
        return manifest

    def zip_layer(self, image: OciManifest) -> str:
        """Returns the digest of the image's one zip archive."""
        digests = [layer.digest for layer in image.layers if layer.media_type == "archive/zip"]
        if len(digests) != 1 or not DIGEST.fullmatch(digests[0]):
            raise self.invalid('has an image without exactly one valid layer of type "archive/zip"')
        return digests[0]

    def download(self, digest: str, to: Path, progress: Progress) -> None:
        """Saves a layer, with the authorization that its manifest was fetched with."""
        self._http.download(f"{self._url}blobs/{digest}", to, progress, self._headers)
        algorithm, _, expected = digest.partition(":")
        with to.open("rb") as file:
            if hashlib.file_digest(file, algorithm).hexdigest() != expected:
                raise self._mismatch(digest)

    def invalid(self, predicate: str) -> DiagnosticError:
        return error("Invalid OCI artifact", f"{self._address} {predicate}.")

    def _mismatch(self, digest: str) -> DiagnosticError:
        detail = f"What {self._address} sent does not have the digest {digest}."
        return error("Checksum mismatch", detail)

    def _get(self, url: str) -> Response:
        response = self._http.get(url, anonymous=True, headers=self._headers)
        # Only the registry itself may ask for its credentials, and not a host that it redirects to.
        if response.status == 401 and response.url.startswith(f"https://{self._host}/"):
            challenge = response.headers.get("WWW-Authenticate", "")
            if granted := authorization(challenge, self._host, self._name, self._http):
                self._headers["Authorization"] = granted
                response = self._http.get(url, anonymous=True, headers=self._headers)
        if response.status in (401, 403):
            raise error(
                "OCI registry denied the request",
                f"{self._address} answered with status {response.status}. Log in with a tool such "
                "as docker, or check the oci_credentials block in the CLI configuration.",
            )
        return response
