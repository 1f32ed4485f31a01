"""This module makes AWS sessions and their clients' arguments from a block's settings."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from functools import cache
from pathlib import Path
from typing import Any, TypedDict

import boto3
import botocore.session
from botocore.awsrequest import AWSRequest
from botocore.config import Config
from botocore.credentials import CredentialProvider, CredentialResolver, Credentials
from botocore.exceptions import BotoCoreError, ClientError, NoCredentialsError
from botocore.handlers import validate_bucket_name
from botocore.hooks import HierarchicalEmitter
from botocore.utils import is_valid_endpoint_url, is_valid_ipv6_endpoint_url

from iac_core.clouds.aws.models import shared_loader
from iac_core.clouds.aws.profiles import SharedFiles
from iac_core.clouds.aws.settings import AwsSettings
from iac_core.clouds.aws.transport import Transport
from iac_core.config.options import Options

_REMEDIES = {
    "NoSuchBucket": 'there is no such bucket (NoSuchBucket). Create it, or correct "bucket".',
    "ResourceNotFoundException": "there is no such DynamoDB table (ResourceNotFoundException). "
    'Create it, or correct "dynamodb_table" or "region".',
}
_NO_CREDENTIALS = "no AWS credentials were found. Log in, or set AWS_PROFILE or AWS_ACCESS_KEY_ID."


class ClientArguments(TypedDict):
    region_name: str
    endpoint_url: str | None
    config: Config


@contextmanager
def as_os_error() -> Iterator[None]:
    try:
        yield
    except ClientError as problem:
        raise OSError(_REMEDIES.get(error_code(problem)) or str(problem)) from None
    except NoCredentialsError:
        raise OSError(_NO_CREDENTIALS) from None
    except BotoCoreError as problem:
        raise OSError(str(problem)) from None


def error_code(problem: ClientError) -> str:
    return problem.response.get("Error", {}).get("Code", "")


@cache
def _builtin_hooks() -> HierarchicalEmitter:
    """Registering botocore's own handlers is most of a new session's cost, and a copy is cheap."""
    hooks = HierarchicalEmitter()
    botocore.session.Session(event_hooks=hooks)
    return hooks


class _Session(botocore.session.Session):
    """This session takes its profiles from us, since botocore reads the files by other rules."""

    def __init__(self, profile: str, files: SharedFiles) -> None:
        self._shared: dict[str, Any] = {
            "profiles": {profile: {}} | files.profiles,
            "sso_sessions": files.sso_sessions,
            "services": files.services,
        }
        hooks = copy(_builtin_hooks())
        super().__init__(event_hooks=hooks, include_builtin_handlers=False, profile=profile)

    @property
    def full_config(self) -> dict[str, Any]:
        return self._shared


class _Chosen(CredentialProvider):
    def __init__(self, credentials: Credentials | None) -> None:
        super().__init__()
        self._credentials = credentials

    def load(self) -> Credentials | None:
        return self._credentials


class Aws(AwsSettings):
    """This makes the sessions, and the arguments of the clients, that the settings describe."""

    def __init__(self, options: Options, folder: Path) -> None:
        super().__init__(options, folder)
        if not self.region:
            raise options.invalid('"region" must be set, or AWS_REGION in the environment')
        if self.named_profile and self.profile not in self.files.profiles:
            raise options.invalid(
                f'the AWS profile "{self.profile}" is in none of the shared files'
            )
        self._transport = Transport(self)

    def core_session(self, credentials: Credentials | None = None) -> botocore.session.Session:
        """The session knows the shared files, and looks for no credentials of its own."""
        session = _Session(self.profile, self.files)
        session.set_config_variable("region", _host_label(self.region))
        loader = shared_loader(session.get_config_variable("data_path"))
        session.register_component("data_loader", loader)
        resolver = CredentialResolver([_Chosen(credentials)])
        session.register_component("credential_provider", resolver)
        events = session.get_component("event_emitter")
        events.register("before-send", self._transport.send)
        events.register("before-sign", self._restore_region)
        # Other servers than S3 have other names for buckets, such as Ceph's `tenant:bucket`.
        events.unregister("before-parameter-build.s3", validate_bucket_name)
        return session

    def _restore_region(self, request: AWSRequest, region_name: str, **_: object) -> None:
        if region_name == _host_label(self.region) != self.region:
            request.context.setdefault("signing", {})["region"] = self.region

    def session(self, credentials: Credentials | None) -> boto3.Session:
        return boto3.Session(botocore_session=self.core_session(credentials))

    def client_arguments(self, service: str) -> ClientArguments:
        region = (service == "sts" and self.options.text("sts_region")) or self.region
        url = self.endpoint(service)
        if url and not is_valid_endpoint_url(url) and not is_valid_ipv6_endpoint_url(url):
            raise self.options.invalid(f"the endpoint for {service} is not a URL")
        if not url and _host_label(region) != region:
            raise self.options.invalid(f'AWS has no region "{region}", and no endpoint is set')
        config = self._config()
        return {"region_name": _host_label(region), "endpoint_url": url or None, "config": config}

    def _config(self) -> Config:
        options = self.options
        mode = options.text("retry_mode", "AWS_RETRY_MODE", default="standard")
        if mode not in ("standard", "adaptive"):
            raise options.invalid('"retry_mode" must be "standard" or "adaptive"')
        by_path = options.flag("use_path_style") or options.flag("force_path_style")
        return Config(
            retries={
                "mode": "adaptive" if mode == "adaptive" else "standard",
                "max_attempts": options.number("max_retries", default=5),
            },
            s3={"addressing_style": "path" if by_path else "virtual"},
            use_dualstack_endpoint=options.flag("use_dualstack_endpoint") or None,
            use_fips_endpoint=options.flag("use_fips_endpoint") or None,
            # Uploads name their own checksum, in a form that other servers than S3 accept.
            request_checksum_calculation="when_required",
            response_checksum_validation=(
                "when_required" if options.flag("skip_s3_checksum") else "when_supported"
            ),
        )


def _host_label(region: str) -> str:
    """botocore takes only a region that could be part of a host's name. Other servers take any."""
    return re.sub(r"[^a-zA-Z0-9-]", "-", region).strip("-") or "region"
