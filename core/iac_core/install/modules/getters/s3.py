"""Modules in Amazon S3, or in another store that speaks its protocol."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from iac_core.clouds.aws.credentials import authorised_session
from iac_core.clouds.aws.session import Aws, as_os_error
from iac_core.config.options import Options
from iac_core.install.modules.getters.buckets import cannot_fetch, get_from_bucket
from iac_core.install.modules.getters.protocol import Fetch
from iac_core.values.model import Value

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client
    from mypy_boto3_s3.type_defs import GetObjectRequestTypeDef

_AWS_HOST = re.compile(
    r"(?:(?P<bucket>.+)\.)?s3(?:[.-](?P<region>[a-z0-9-]+))?\.amazonaws\.com(?:\.cn)?"
)
_LOGIN_OPTIONS = {
    "aws_access_key_id": "access_key",
    "aws_access_key_secret": "secret_key",
    "aws_access_token": "token",
    "aws_profile": "profile",
}


def get(fetch: Fetch) -> None:
    url, options = urlsplit(fetch.package.url), fetch.package.options
    settings: dict[str, Value] = {
        _LOGIN_OPTIONS[name]: value for name, value in options.items() if name in _LOGIN_OPTIONS
    }
    path = unquote(url.path).removeprefix("/")
    if aws := _AWS_HOST.fullmatch(url.netloc):
        path = f"{aws['bucket']}/{path}" if aws["bucket"] else path
        settings["region"] = aws["region"] or "us-east-1"
    else:
        settings["region"] = options.get("region") or "us-east-1"
        settings["endpoint"] = f"{'http' if url.scheme == 'http' else 'https'}://{url.netloc}"
    name, slash, key = path.partition("/")
    if not slash:
        raise cannot_fetch(fetch, "the address must have a bucket and a path")
    login = Options("the module's address", settings | {"use_path_style": True}, fetch.http.environ)
    get_from_bucket(
        fetch, _S3Bucket(name, login, fetch.http.config.folder), key, options.get("version", "")
    )


class _S3Bucket:
    def __init__(self, name: str, login: Options, folder: Path) -> None:
        self._name = name
        self._login = login
        self._folder = folder

    @cached_property
    def _client(self) -> "S3Client":
        aws = Aws(self._login, self._folder)
        return authorised_session(aws).client("s3", **aws.client_arguments("s3"))

    def names(self, prefix: str) -> Iterator[str]:
        with as_os_error():
            pages = self._client.get_paginator("list_objects_v2")
            for page in pages.paginate(Bucket=self._name, Prefix=prefix):
                yield from (item["Key"] for item in page.get("Contents", ()))

    def read(self, name: str, version: str) -> Iterator[bytes]:
        request: GetObjectRequestTypeDef = {"Bucket": self._name, "Key": name}
        if version:
            request["VersionId"] = version
        with as_os_error():
            yield from self._client.get_object(**request)["Body"].iter_chunks(1 << 18)
