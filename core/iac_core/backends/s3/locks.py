"""The s3 backend has two kinds of lock: an object beside the state, and an item in DynamoDB."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Protocol

from botocore.exceptions import ClientError

from iac_core.backends.locks import LockInfo
from iac_core.backends.s3.bucket import S3StateBucket
from iac_core.clouds.aws.session import as_os_error, error_code

if TYPE_CHECKING:
    from mypy_boto3_dynamodb import DynamoDBClient
    from mypy_boto3_dynamodb.type_defs import AttributeValueTypeDef


class Lock(Protocol):
    """A lock stays until someone releases it, and anyone can read who holds it."""

    def take(self, info: LockInfo) -> bool:
        """The result is false if the lock is held already."""

    def holder(self) -> LockInfo | None: ...

    def release(self) -> None: ...


class ObjectLock:
    def __init__(self, bucket: S3StateBucket, state_key: str, tags: Mapping[str, str]) -> None:
        self._bucket = bucket
        self._key = f"{state_key}.tflock"
        self._tags = tags

    def take(self, info: LockInfo) -> bool:
        return self._bucket.create(self._key, info.encode(), self._tags)

    def holder(self) -> LockInfo | None:
        data = self._bucket.get(self._key)
        return None if data is None else LockInfo.decode(data)

    def release(self) -> None:
        self._bucket.delete(self._key)


class Item:
    """This is one text attribute of one item of the lock table."""

    def __init__(self, client: "DynamoDBClient", table: str, id: str, attribute: str) -> None:
        self.id = id
        self._client = client
        self._table = table
        self._attribute = attribute

    def get(self) -> str | None:
        with as_os_error():
            item = self._client.get_item(
                TableName=self._table, Key={"LockID": {"S": self.id}}, ConsistentRead=True
            ).get("Item")
        return item.get(self._attribute, {}).get("S", "") if item else None

    def put(self, text: str) -> None:
        with as_os_error():
            self._client.put_item(TableName=self._table, Item=self._with(text))

    def create(self, text: str) -> bool:
        """The result is false if there is already such an item."""
        with as_os_error():
            try:
                self._client.put_item(
                    TableName=self._table,
                    Item=self._with(text),
                    ConditionExpression="attribute_not_exists(LockID)",
                )
            except ClientError as problem:
                if error_code(problem) == "ConditionalCheckFailedException":
                    return False
                raise
        return True

    def _with(self, text: str) -> dict[str, "AttributeValueTypeDef"]:
        return {"LockID": {"S": self.id}, self._attribute: {"S": text}}

    def delete(self) -> None:
        with as_os_error():
            self._client.delete_item(TableName=self._table, Key={"LockID": {"S": self.id}})


class TableLock:
    def __init__(self, item: Item) -> None:
        self._item = item

    def take(self, info: LockInfo) -> bool:
        return self._item.create(info.encode().decode())

    def holder(self) -> LockInfo | None:
        text = self._item.get()
        return None if text is None else LockInfo.decode(text)

    def release(self) -> None:
        self._item.delete()
