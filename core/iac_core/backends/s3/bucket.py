"""The objects in the s3 backend's bucket are encrypted and tagged as its settings say."""

from base64 import b64decode, b64encode
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from hashlib import sha256
from typing import TYPE_CHECKING, TypedDict, cast
from urllib.parse import urlencode

from botocore.exceptions import ClientError

from iac_core.clouds.aws.session import as_os_error, error_code
from iac_core.config.options import Options

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client
    from mypy_boto3_s3.literals import ObjectCannedACLType
    from mypy_boto3_s3.type_defs import PutObjectRequestTypeDef

PAGE_SIZE = 1000
_CUSTOMER_KEY_BYTES = 32
_CONDITION_REFUSED = (400, 404, 412, 501)


class _CustomerKey(TypedDict, total=False):
    SSECustomerAlgorithm: str
    SSECustomerKey: str | bytes


def _customer_key(options: Options) -> _CustomerKey:
    text = options.text("sse_customer_key", "AWS_SSE_CUSTOMER_KEY")
    if not text:
        return {}
    if options.text("kms_key_id"):
        raise options.invalid('"kms_key_id" and "sse_customer_key" cannot be set together')
    try:
        key = b64decode(text, validate=True)
    except ValueError:
        key = b""
    if len(key) != _CUSTOMER_KEY_BYTES:
        raise options.invalid('"sse_customer_key" must be 32 bytes in base64')
    if not options.flag("encrypt"):
        return {}
    return {"SSECustomerAlgorithm": "AES256", "SSECustomerKey": key}


class S3StateBucket:
    def __init__(self, client: "S3Client", options: Options) -> None:
        self.name = options.required("bucket")
        self.endpoint = client.meta.endpoint_url
        self._client = client
        self._options = options
        self._customer_key = _customer_key(options)
        self._etags: dict[str, tuple[str, bytes]] = {}

    def get(self, key: str) -> bytes | None:
        with as_os_error():
            try:
                response = self._client.get_object(Bucket=self.name, Key=key, **self._customer_key)
            except ClientError as problem:
                if error_code(problem) == "NoSuchKey":
                    self._etags.pop(key, None)
                    return None
                raise
            data = response["Body"].read()
        self._etags[key] = (response.get("ETag", ""), data)
        return data

    def replace(
        self, key: str, data: bytes, tags: Mapping[str, str], may_replace: Callable[[bytes], bool]
    ) -> bool:
        """Replaces what was last read. If the server finds other bytes, `may_replace` decides."""
        request = self._upload(key, data, tags)
        conditional = request.copy()
        if key not in self._etags:
            conditional["IfNoneMatch"] = "*"
        elif etag := self._etags[key][0]:
            conditional["IfMatch"] = etag
        with as_os_error():
            try:
                response = self._client.put_object(**conditional)
            except ClientError as problem:
                if problem.response["ResponseMetadata"]["HTTPStatusCode"] not in _CONDITION_REFUSED:
                    raise
                # A request that was sent again may find what it stored the first time.
                if (stored := self.get(key) or b"") == data:
                    return True
                if not may_replace(stored):
                    return False
                # The condition held, so this server does not support conditions.
                response = self._client.put_object(**request)
        self._etags[key] = (response.get("ETag", ""), data)
        return True

    def current(self, key: str) -> bytes:
        """The object is downloaded only if its ETag is not the one that was last seen."""
        etag, data = self._etags.get(key, ("", b""))
        with as_os_error(), suppress(ClientError):
            if etag:
                head = self._client.head_object(Bucket=self.name, Key=key, **self._customer_key)
                if head.get("ETag") == etag:
                    return data
        return self.get(key) or b""

    def create(self, key: str, data: bytes, tags: Mapping[str, str]) -> bool:
        """The result is false if there is already such an object."""
        request = self._upload(key, data, tags)
        request["IfNoneMatch"] = "*"
        with as_os_error():
            try:
                self._client.put_object(**request)
            except ClientError as problem:
                if error_code(problem) in ("PreconditionFailed", "ConditionalRequestConflict"):
                    return False
                raise
        return True

    def _upload(self, key: str, data: bytes, tags: Mapping[str, str]) -> "PutObjectRequestTypeDef":
        options = self._options
        request: PutObjectRequestTypeDef = {
            "Bucket": self.name,
            "Key": key,
            "Body": data,
            "ContentType": "application/json",
        }
        if self._customer_key:
            request["SSECustomerAlgorithm"] = self._customer_key["SSECustomerAlgorithm"]
            request["SSECustomerKey"] = self._customer_key["SSECustomerKey"]
        elif options.flag("encrypt"):
            request["ServerSideEncryption"] = "AES256"
            if kms_key := options.text("kms_key_id"):
                request["ServerSideEncryption"], request["SSEKMSKeyId"] = "aws:kms", kms_key
        if not options.flag("skip_s3_checksum"):
            request["ChecksumSHA256"] = b64encode(sha256(data).digest()).decode()
        if acl := options.text("acl"):
            # Other servers than S3 have their own, so the name is left for the server to judge.
            request["ACL"] = cast("ObjectCannedACLType", acl)
        if tags:
            request["Tagging"] = urlencode(tags)
        return request

    def delete(self, key: str) -> None:
        with as_os_error():
            self._client.delete_object(Bucket=self.name, Key=key)

    def keys(self, prefix: str) -> Iterator[str]:
        """A role that may not list gets no keys, and can still use the default workspace."""
        paginator = self._client.get_paginator("list_objects_v2")
        with as_os_error():
            try:
                pages = paginator.paginate(
                    Bucket=self.name, Prefix=prefix, PaginationConfig={"PageSize": PAGE_SIZE}
                )
                for page in pages:
                    yield from (item["Key"] for item in page.get("Contents", ()))
            except ClientError as problem:
                if error_code(problem) != "AccessDenied":
                    raise
