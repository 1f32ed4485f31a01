"""A stand-in for Google Cloud Storage, since no packaged one enforces `ifGenerationMatch`.

It has what the gcs backend uses of the JSON API, and the download by path with which OpenTofu
reads. `tests/backends/contract/test_taking_turns.py` shows that OpenTofu locks and stores on it.
"""

import itertools
import json
import re
import threading
from base64 import b64encode
from dataclasses import dataclass
from hashlib import md5
from urllib.parse import parse_qsl, unquote, urlsplit

from tests.support.servers import Handler, Server

_API = re.compile(r"(?:/upload)?/storage/v1/b/([^/]+)/o(?:/(.+))?")
_DOWNLOAD = re.compile(r"/([^/]+)/(.+)")


@dataclass
class StoredObject:
    data: bytes
    generation: str
    customer_key: str | None = None
    kms_key: str | None = None


def _refusal(status, message):
    return status, {"error": {"code": status, "message": message}}


def _md5(data):
    return b64encode(md5(data).digest()).decode()


def _resource(name, stored):
    size = str(len(stored.data))
    return {
        "name": name,
        "generation": stored.generation,
        "md5Hash": _md5(stored.data),
        "size": size,
    }


class _Handler(Handler):
    def _serve(self):
        url, body = urlsplit(self.path), self._whole_body()
        self.query, self.answer_headers = dict(parse_qsl(url.query, True)), {}
        self.key = self.headers["x-goog-encryption-key-sha256"]
        with self.server.changing:
            status, answer = self._answer(url.path, body)
        if isinstance(answer, dict):
            answer = json.dumps(answer).encode()
        self.reply(status, {"Content-Type": "application/json"} | self.answer_headers, answer)

    do_GET = do_POST = do_DELETE = _serve

    def _whole_body(self):
        if self.headers["Transfer-Encoding"] != "chunked":
            return self.body()
        chunks = []
        while size := int(self.rfile.readline(), 16):
            chunks.append(self.rfile.read(size + 2)[:-2])
        self.rfile.readline()
        return b"".join(chunks)

    def _answer(self, path, body):
        if path == "/token":
            self.server.logins.append(dict(parse_qsl(body.decode())))
            if "revoked" in self.query:
                return 400, {"error": "invalid_grant", "error_description": "It was revoked."}
            return 200, {"access_token": self.server.token, "expires_in": 3600}
        if self.headers["Authorization"] != f"Bearer {self.server.token}":
            return _refusal(401, "Invalid Credentials")
        api = _API.fullmatch(path)
        bucket, name = map(unquote, (api or _DOWNLOAD.fullmatch(path)).groups(""))
        if (objects := self.server.buckets.get(bucket)) is None:
            return _refusal(404, "The specified bucket does not exist.")
        if self.command == "POST":
            return self._insert(objects, body)
        if not name:
            return self._list(objects)
        if (stored := objects.get(name)) is None:
            return _refusal(404, f"No such object: {bucket}/{name}")
        if not self._condition_holds(stored):
            return _refusal(412, "A precondition failed.")
        if self.command == "DELETE":
            del objects[name]
            return 204, b""
        if api and self.query.get("alt") != "media":
            return 200, _resource(name, stored)
        if self.key != stored.customer_key:
            return _refusal(400, "The encryption key is not the object's.")
        self.answer_headers["X-Goog-Generation"] = stored.generation
        return 200, stored.data

    def _condition_holds(self, stored):
        return self.query.get("ifGenerationMatch") in (None, stored.generation if stored else "0")

    def _insert(self, objects, body):
        parts = (b"\r\n" + body).split(f"\r\n--{self.headers.get_boundary()}".encode())
        metadata, data = (part.partition(b"\r\n\r\n")[2] for part in parts[1:3])
        metadata = json.loads(metadata)
        name = self.query.get("name") or metadata["name"]
        if metadata.get("md5Hash") not in (None, _md5(data)):
            return _refusal(400, "The MD5 hash does not match the data.")
        if not self._condition_holds(objects.get(name)):
            return _refusal(412, "A precondition failed.")
        generation = str(next(self.server.generations))
        objects[name] = StoredObject(data, generation, self.key, self.query.get("kmsKeyName"))
        return 200, _resource(name, objects[name])

    def _list(self, objects):
        prefix, delimiter, after = (
            self.query.get(n, "") for n in ("prefix", "delimiter", "pageToken")
        )
        names = sorted(name for name in objects if name.startswith(prefix) and name > after)
        names = [name for name in names if not delimiter or delimiter not in name[len(prefix) :]]
        page = names[: int(self.query.get("maxResults", 1000))]
        answer = {"items": [_resource(name, objects[name]) for name in page]} if page else {}
        return 200, answer | ({"nextPageToken": page[-1]} if page != names else {})


class CloudStorage(Server):
    """It has the bucket "states". A login succeeds at `/token`, and fails at `/token?revoked`."""

    token = "the-google-token"

    def __init__(self):
        super().__init__(_Handler)
        self.buckets, self.logins = {"states": {}}, []
        self.generations, self.changing = itertools.count(1_700_000_000_000_001), threading.Lock()
