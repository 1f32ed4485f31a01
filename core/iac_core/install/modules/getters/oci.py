"""Modules in OCI registries, at `oci://host/repository` with a `tag` or a `digest`."""

from urllib.parse import parse_qsl

from iac_core.diagnostics import error
from iac_core.install.archives import extract
from iac_core.install.modules.getters.archived import download_path
from iac_core.install.modules.getters.protocol import Fetch
from iac_core.install.oci.repository import DIGEST, IMAGE, TAG, OciRepository

_REFERENCES = {"tag": TAG, "digest": DIGEST}


def get(fetch: Fetch) -> None:
    repository = OciRepository(fetch.package.url.partition("://")[2], fetch.http)
    reference = _reference(fetch.package.query)
    manifest = repository.manifest(reference, IMAGE, "application/vnd.opentofu.modulepkg")
    repository.download(repository.zip_layer(manifest), download_path(fetch), fetch.progress)
    extract(download_path(fetch), fetch.into)


def _reference(query: str) -> str:
    (name, value), *more = parse_qsl(query, keep_blank_values=True) or [("tag", "latest")]
    if more or name not in _REFERENCES:
        raise error("Invalid OCI source", 'It takes only one option, either "tag" or "digest".')
    if not _REFERENCES[name].fullmatch(value):
        raise error("Invalid OCI source", f"{value!r} is not a valid {name}.")
    return value
