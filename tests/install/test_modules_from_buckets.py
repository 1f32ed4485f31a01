import json
import os
from urllib.parse import parse_qsl, unquote, urlsplit

import boto3
import pytest

from tests.support import peers
from tests.support.command import iac_tui
from tests.support.configurations import call
from tests.support.folders import write
from tests.support.registry import zipped
from tests.support.servers import Handler, Server

OBJECTS = {
    "net.zip": zipped({"main.tf": "# zipped"}),
    "net/main.tf": b"# loose",
    "net/in side/main.tf": b"# inner",
    "net/": b"",
    "network/other.tf": b"# a neighbour",
    "evil/../../main.tf": b"",
}
CASES = [
    ("net.zip", {"main.tf": "# zipped"}),
    ("net", {"main.tf": "# loose", "in side/main.tf": "# inner"}),
    ("absent", "no object has that prefix"),
    ("absent.zip", "Cannot fetch module"),
    ("evil", "leads outside"),
    ("net.zip?checksum=" + "0" * 64, "Checksum mismatch"),
]


def installed(folder, source, environ):
    """Gives the installed module's files, or else what init said."""
    finished = iac_tui(write(folder, call(source=source)), "init", "-no-color", environ=environ)
    if finished.code:
        return " ".join(finished.text.split())
    module = folder / ".terraform/modules/m"
    return {str(path.relative_to(module)): path.read_text() for path in module.rglob("*.tf")}


def matches(found, expected):
    return expected in found if isinstance(expected, str) else expected == found


@pytest.fixture(scope="module")
def s3(moto):
    client = boto3.Session("test", "test", region_name="us-east-1").client("s3", endpoint_url=moto)
    client.create_bucket(Bucket=(name := f"modules-{os.urandom(4).hex()}"))
    client.put_bucket_versioning(Bucket=name, VersioningConfiguration={"Status": "Enabled"})
    first = client.put_object(Bucket=name, Key="net.zip", Body=zipped({"main.tf": "# first"}))
    for key, data in OBJECTS.items():
        client.put_object(Bucket=name, Key=key, Body=data)
    return name, first["VersionId"]


@pytest.mark.parametrize(("path", "expected"), CASES)
def test_s3_gives_an_archive_or_the_objects_under_a_prefix(s3, moto, tmp_path, path, expected):
    found = installed(tmp_path, f"s3::{moto}/{s3[0]}/{path}", peers.environment())
    assert matches(found, expected), found


@pytest.mark.parametrize(
    "address",
    [
        "s3.amazonaws.com/{}",
        "{}.s3.eu-west-1.amazonaws.com",
        "s3::https://{}.s3-eu-west-1.amazonaws.com",
    ],
)
def test_an_address_at_aws_goes_to_the_configured_endpoint_for_its_version(
    s3, moto, tmp_path, address
):
    source = f"{address.format(s3[0])}/net.zip?version={s3[1]}"
    environ = peers.environment(moto) | peers.LOOPBACK_ONLY
    assert installed(tmp_path, source, environ) == {"main.tf": "# first"}


class _CloudStorage(Handler):
    """Serves `OBJECTS` as the bucket "b", one to a page. OpenTofu downloads from the short path."""

    def do_GET(self):
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        if url.path == "/storage/v1/b/b/o":
            found = [{"name": name} for name in sorted(OBJECTS) if name.startswith(query["prefix"])]
            at = int(query.get("pageToken", 0))
            more = {"nextPageToken": str(at + 1)} if at + 1 < len(found) else {}
            return self.reply(200, {}, json.dumps({"items": found[at : at + 1]} | more).encode())
        name = unquote(url.path.removeprefix("/storage/v1/b/b/o/").removeprefix("/b/"))
        if query.get("generation") == "7":
            return self.reply(200, {}, zipped({"main.tf": "# first"}))
        if name in OBJECTS:
            return self.reply(200, {}, OBJECTS[name])
        return self.reply(403, {}, b'{"error": {"message": "No access."}}')


@pytest.fixture
def gcs():
    with Server(_CloudStorage) as server:
        yield peers.environment() | peers.LOOPBACK_ONLY | {"STORAGE_EMULATOR_HOST": server.host}


GCS_BUCKET = "gcs::https://www.googleapis.com/storage/v1/b"


@pytest.mark.parametrize(
    ("path", "expected"), [*CASES, ("other.zip", "denied the request (403): No access.")]
)
def test_gcs_gives_an_archive_or_the_objects_under_a_prefix(gcs, tmp_path, path, expected):
    found = installed(tmp_path, f"{GCS_BUCKET}/{path}", gcs)
    assert matches(found, expected), found


def test_a_fragment_names_a_generation_as_in_opentofu(gcs, tmp_path):
    assert installed(tmp_path, f"{GCS_BUCKET}/net.zip#7", gcs) == {"main.tf": "# first"}
    theirs = write(tmp_path / "theirs", call(source=f"{GCS_BUCKET}/net.zip#7"))
    peers.run("tofu", theirs, "init", environ=gcs)
    assert (theirs / ".terraform/modules/m/main.tf").read_text() == "# first"
    manifests = [folder / ".terraform/modules/modules.json" for folder in (tmp_path, theirs)]
    sources = [{m["Source"] for m in json.loads(p.read_text())["Modules"]} for p in manifests]
    assert sources[0] == sources[1]
