import os

import boto3
import pytest

from tests.support import peers
from tests.support.postgres import local_postgres
from tests.support.state_fixtures import folder, server  # noqa: F401
from tests.support.stores import shared, store  # noqa: F401


@pytest.fixture(scope="session")
def postgres():
    with local_postgres() as connection_string:
        yield connection_string


class Account:
    """A new bucket and lock table, both called `name`."""

    def __init__(self):
        self.name = f"states-{os.urandom(4).hex()}"
        session = boto3.Session()
        self.s3, self.dynamodb = session.client("s3"), session.client("dynamodb")
        location = {"LocationConstraint": session.region_name or "eu-west-1"}
        self.s3.create_bucket(Bucket=self.name, CreateBucketConfiguration=location)
        self.dynamodb.create_table(
            TableName=self.name,
            KeySchema=[{"AttributeName": "LockID", "KeyType": "HASH"}],
            AttributeDefinitions=[{"AttributeName": "LockID", "AttributeType": "S"}],
            BillingMode="PAY_PER_REQUEST",
        )

    def backend(self, *settings):
        lines = [f'bucket = "{self.name}"', 'key = "shop/main.tfstate"', "use_path_style = true"]
        return "\n".join(['backend "s3" {', *lines, *settings, "}"])


@pytest.fixture
def aws(moto, monkeypatch, folder):  # noqa: F811
    folder.environ = peers.environment(moto) | {"AWS_DEFAULT_REGION": "eu-west-1"}
    for name, value in folder.environ.items():
        monkeypatch.setenv(name, value)
    return Account()
