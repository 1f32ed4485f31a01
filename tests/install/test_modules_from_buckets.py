import os

import boto3
import pytest

from tests.support import peers
from tests.support.command import iac_tui
from tests.support.configurations import call
from tests.support.folders import write
from tests.support.registry import zipped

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
