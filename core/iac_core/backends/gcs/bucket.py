"""This module reads and writes a bucket's objects through the JSON API of Cloud Storage."""

import os
from base64 import b64encode
from collections.abc import Iterator, Mapping
from functools import partial
from hashlib import md5, sha256
from urllib.parse import quote

import requests
from msgspec import Struct, json

from iac_core.backends.gcs.settings import GcsSettings
from iac_core.clouds.google.credentials import as_os_error
from iac_core.clouds.google.storage import GcsObject, listed_names, storage_refusal
from iac_core.network.answers import decoded

ABSENT = "0"
"""A condition names this generation for an object that does not exist."""
PAGE_SIZE = 1000


class ObjectEncryption(Struct, frozen=True):
    """Cloud Storage encrypts an object with a key that it is sent, or with one in Cloud KMS."""

    customer_key: bytes = b""
    kms_key: str = ""

    def headers(self) -> dict[str, str]:
        if not self.customer_key:
            return {}
        return {
            "x-goog-encryption-algorithm": "AES256",
            "x-goog-encryption-key": b64encode(self.customer_key).decode(),
            "x-goog-encryption-key-sha256": b64encode(sha256(self.customer_key).digest()).decode(),
        }


class GcsBucket:
    def __init__(self, session: requests.Session, settings: GcsSettings) -> None:
        self._session = session
        endpoint, objects = settings.endpoint, f"/b/{quote(settings.bucket, safe='')}/o"
        self._objects = endpoint.geturl() + objects
        self._uploads = endpoint._replace(path=f"/upload/storage/v1{objects}").geturl()

    def get(self, name: str, encryption: ObjectEncryption) -> tuple[bytes, str]:
        """The result is the object's bytes and its generation."""
        response = self._send(
            "GET", self._url(name), {"alt": "media"}, (404,), encryption.headers()
        )
        if response.status_code == 404:
            return b"", ABSENT
        if not (generation := response.headers.get("x-goog-generation")):
            raise OSError("the server's answer names no generation, so it is not Cloud Storage's")
        return response.content, generation

    def put(
        self, name: str, data: bytes, generation: str, encryption: ObjectEncryption
    ) -> str | None:
        """The result is the new generation, or None if the object is not at `generation`."""
        digest = b64encode(md5(data, usedforsecurity=False).digest()).decode()
        metadata = json.encode({"name": name, "md5Hash": digest})
        boundary = os.urandom(16).hex()
        start = f"--{boundary}\r\nContent-Type: application/json\r\n\r\n".encode()
        body = b"".join([start, metadata, b"\r\n", start, data, f"\r\n--{boundary}--\r\n".encode()])
        query = {"uploadType": "multipart", "name": name, "ifGenerationMatch": generation}
        if encryption.kms_key:
            query["kmsKeyName"] = encryption.kms_key
        headers = encryption.headers() | {"Content-Type": f"multipart/related; boundary={boundary}"}
        response = self._send("POST", self._uploads, query, (412,), headers, body)
        return decoded(response.content, GcsObject).generation if response.ok else None

    def delete(self, name: str, generation: str = "") -> None:
        """With a `generation`, an object that has another one stays."""
        query = {"ifGenerationMatch": generation} if generation else {}
        self._send("DELETE", self._url(name), query, (404, 412))

    def names(self, prefix: str) -> Iterator[str]:
        """The names are those directly under the prefix."""
        query = {"prefix": prefix, "delimiter": "/", "maxResults": str(PAGE_SIZE)}
        return listed_names(partial(self._send, "GET", self._objects), query)

    def _url(self, name: str) -> str:
        return f"{self._objects}/{quote(name, safe='')}"

    def _send(
        self,
        method: str,
        url: str,
        query: Mapping[str, str],
        tolerated: tuple[int, ...] = (),
        headers: Mapping[str, str] | None = None,
        body: bytes | None = None,
    ) -> requests.Response:
        with as_os_error():
            response = self._session.request(
                method,
                url,
                params=query,
                headers=dict(headers or {}),
                data=body,
                allow_redirects=False,
            )
        if response.status_code >= 300 and response.status_code not in tolerated:
            raise storage_refusal(response)
        return response
