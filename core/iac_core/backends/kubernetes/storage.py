"""The kubernetes backend keeps a Secret and a Lease for each workspace."""

from base64 import b64decode, b64encode
from pathlib import Path

from msgspec import Struct, field
from msgspec.structs import replace

from iac_core.backends.api_client import gunzipped, gzipped
from iac_core.backends.kubernetes.api_server import ApiServer
from iac_core.backends.kubernetes.kubeconfig import Section, chosen_context
from iac_core.backends.kubernetes.names import (
    STATE_LABEL,
    SUFFIX_LABEL,
    WORKSPACE_LABEL,
    SecretNames,
)
from iac_core.backends.locks import LockInfo
from iac_core.backends.protocol import StateClient, Storage
from iac_core.backends.versioned import VersionedClient
from iac_core.config.options import Options
from iac_core.diagnostics import reported
from iac_core.network.answers import decoded

PAGE_SIZE = 500
_LARGEST_SECRET_BYTES = 1024 * 1024
_HOLDER = "app.terraform.io/lock-info"
_RELEASE_ATTEMPTS = 3


class _Metadata(Struct):
    labels: dict[str, str] = {}
    next_page: str = field(default="", name="continue")


class _Item(Struct):
    metadata: _Metadata


class _Page(Struct):
    metadata: _Metadata
    items: list[_Item] | None = None


class KubernetesStorage(Storage):
    def __init__(self, options: Options, folder: Path) -> None:
        self._names = SecretNames(options)
        context = chosen_context(options, folder)
        self._location = context.location
        with reported("use the kubernetes backend", context.location):
            self._server = ApiServer(context, options, folder)
        self._namespace = f"api/v1/namespaces/{self._names.namespace}"
        self._secrets = f"{self._namespace}/secrets"
        self._leases = f"apis/coordination.k8s.io/v1/namespaces/{self._names.namespace}/leases"

    def workspaces(self) -> list[str]:
        selector = f"{STATE_LABEL}=true,{SUFFIX_LABEL}={self._names.suffix},{WORKSPACE_LABEL}"
        query, names = {"labelSelector": selector, "limit": str(PAGE_SIZE)}, []
        while True:
            page = decoded(self._server.request("GET", self._secrets, query=query) or b"", _Page)
            names += [item.metadata.labels[WORKSPACE_LABEL] for item in page.items or ()]
            if not page.metadata.next_page:
                return names
            query["continue"] = page.metadata.next_page

    def client(self, workspace: str) -> StateClient:
        name, labels = self._names.secret_of(workspace), self._names.labels_of(workspace)
        secret = _Resource(self._server, self._secrets, name, labels)
        lease = _Resource(self._server, self._leases, f"lock-{name}", labels)
        description = self._names.description(workspace)
        return VersionedClient(
            description, self._location, _Secret(self._namespace, secret, lease), _Lease(lease)
        )


class _Resource(Struct, frozen=True):
    """Its document is edited whole, so that what others have added to it stays."""

    server: ApiServer
    collection: str
    name: str
    labels: dict[str, str]

    def get(self) -> Section:
        """One that does not exist yet comes as a new document, with no `resourceVersion`."""
        answer = self.server.request("GET", self._path, tolerated=("NotFound",))
        if answer is None:
            return {"metadata": {"name": self.name, "labels": self.labels}}
        decoded(answer, _Item)
        return decoded(answer, dict)

    def save(self, document: Section) -> Section | None:
        """The result is None if the resource has changed since the document was read."""
        if _exists(document):
            answer = self.server.request(
                "PUT", self._path, document, tolerated=("Conflict", "NotFound")
            )
        else:
            answer = self.server.request(
                "POST", self.collection, document, tolerated=("AlreadyExists",)
            )
        return None if answer is None else decoded(answer, dict)

    def delete(self) -> None:
        if self.get()["metadata"].get("labels", {}).get(STATE_LABEL) != "true":
            raise OSError(f'{self.name} lacks the label "{STATE_LABEL}", so it was left alone')
        self.server.request("DELETE", self._path, tolerated=("NotFound",))

    @property
    def _path(self) -> str:
        return f"{self.collection}/{self.name}"


def _exists(document: Section) -> bool:
    return "resourceVersion" in document["metadata"]


class _Secret(Struct, frozen=True):
    namespace: str
    secret: _Resource
    lease: _Resource

    def read(self) -> tuple[bytes, Section]:
        document = self.secret.get()
        if not _exists(document):
            # A Secret in a namespace that does not exist is not found either.
            self.secret.server.request("GET", self.namespace, tolerated=("Forbidden",))
        payload = b64decode(document.get("data", {}).get("tfstate", ""))
        try:
            return gunzipped(payload), document
        except OSError:
            if len(payload) < _LARGEST_SECRET_BYTES:
                raise
            raise OSError("a state that Terraform split over Secrets is not supported") from None

    def write(self, data: bytes, version: Section, lock: LockInfo | None) -> Section | None:
        if len(payload := gzipped(data)) > _LARGEST_SECRET_BYTES:
            raise OSError(
                f"the state is {len(payload):,} bytes when compressed, and a Secret holds at most "
                f"{_LARGEST_SECRET_BYTES:,}. Split the configuration, or move to another backend."
            )
        metadata = {"annotations": {"encoding": "gzip"}} | version["metadata"]
        entries = version.get("data", {}) | {"tfstate": b64encode(payload).decode()}
        return self.secret.save(version | {"metadata": metadata, "data": entries})

    def delete(self, lock: LockInfo | None) -> None:
        self.secret.delete()
        self.lease.delete()


class _Lease(Struct, frozen=True):
    """The Lease stays when the lock is released, with no holder."""

    lease: _Resource

    def take(self, info: LockInfo) -> LockInfo | None:
        document = self.lease.get()
        if _holder_of(document) is None:
            document.setdefault("spec", {})["holderIdentity"] = info.id
            document["metadata"].setdefault("annotations", {})[_HOLDER] = info.encode().decode()
            # A request that was sent again may find the lock that it took the first time.
            document = self.lease.save(document) or self.lease.get()
        holder = _holder_of(document)
        return info if holder and holder.id == info.id else None

    def holder(self) -> LockInfo | None:
        return _holder_of(self.lease.get())

    def release(self, id: str) -> None:
        for _ in range(_RELEASE_ATTEMPTS):
            holder = _holder_of(document := self.lease.get())
            if holder is None or holder.id != id:
                return
            del document["spec"]["holderIdentity"]
            document["metadata"].get("annotations", {}).pop(_HOLDER, None)
            if self.lease.save(document):
                return
        raise OSError("something else keeps changing the Lease")


def _holder_of(lease: Section) -> LockInfo | None:
    if not (id := lease.get("spec", {}).get("holderIdentity")):
        return None
    return replace(
        LockInfo.decode(lease["metadata"].get("annotations", {}).get(_HOLDER, "")), id=id
    )
