"""An AWS session and its clients, as the s3 backend's settings describe them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, TypedDict

import boto3
import botocore.session
import urllib3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError, NoCredentialsError
from botocore.utils import is_valid_endpoint_url, is_valid_ipv6_endpoint_url

from iac_core.backends.options import Options
from iac_core.proxies import proxy_for

Service = Literal["s3", "dynamodb", "sts"]
_OLD_ENDPOINTS = {"s3": "endpoint", "dynamodb": "dynamodb_endpoint", "sts": "sts_endpoint"}
_REMEDIES = {
    "NoSuchBucket": 'there is no such bucket (NoSuchBucket). Create it, or correct "bucket".',
    "ResourceNotFoundException": "there is no such DynamoDB table (ResourceNotFoundException). "
    'Create it, or correct "dynamodb_table" or "region".',
}
_NO_CREDENTIALS = "no AWS credentials were found. Log in, or set AWS_PROFILE or AWS_ACCESS_KEY_ID."


class ClientArguments(TypedDict):
    region_name: str
    endpoint_url: str | None
    verify: bool | str | None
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


class Aws:
    def __init__(self, options: Options, folder: Path) -> None:
        options.at_most_one("shared_credentials_file", "shared_credentials_files")
        options.at_most_one("force_path_style", "use_path_style")
        self.options = options
        self._folder = folder
        self._region = options.required("region", "AWS_REGION", "AWS_DEFAULT_REGION")

    def path(self, name: str) -> str:
        return str(self._folder / os.path.expanduser(name))

    def core_session(self) -> botocore.session.Session:
        """Knows the profile and the shared files."""
        options = self.options
        session = botocore.session.Session(profile=options.text("profile") or None)
        credentials = self._one_file("shared_credentials_files") or options.text(
            "shared_credentials_file", "AWS_SHARED_CREDENTIALS_FILE"
        )
        config = self._one_file("shared_config_files") or options.text(
            "shared_config_file", "AWS_SHARED_CONFIG_FILE", "AWS_CONFIG_FILE"
        )
        for name, value in (("credentials_file", credentials), ("config_file", config)):
            if value:
                session.set_config_variable(name, self.path(value))
        for name in ("ec2_metadata_service_endpoint", "ec2_metadata_service_endpoint_mode"):
            if name in options:
                session.set_config_variable(name, options.text(name))
        session.set_config_variable("region", self._region)
        return session

    def _one_file(self, name: str) -> str:
        files = self.options.texts(name)
        if len(files) > 1:
            raise self.options.invalid(f'iac-tui supports only one file in "{name}"')
        return files[0] if files else ""

    def base_session(self) -> boto3.Session:
        """With the keys that are given, or else the usual chain of credentials."""
        options, session = self.options, self.core_session()
        key, secret = options.text("access_key"), options.text("secret_key")
        if bool(key) != bool(secret):
            raise options.invalid('"access_key" and "secret_key" go together')
        if key:
            session.set_credentials(key, secret, options.text("token") or None)
        if options.flag("skip_metadata_api_check"):
            session.get_component("credential_provider").remove("iam-role")
        return boto3.Session(botocore_session=session)

    def client_arguments(self, service: Service) -> ClientArguments:
        options = self.options
        region = (service == "sts" and options.text("sts_region")) or self._region
        endpoint = self._endpoint(service)
        bundle = options.text("custom_ca_bundle", "AWS_CA_BUNDLE")
        verify: bool | str | None = self.path(bundle) if bundle else None
        if options.flag("insecure"):
            verify = False
            urllib3.disable_warnings(urllib3.exceptions.InsecureRequestWarning)
        usual = options.environ.get("AWS_ENDPOINT_URL", f"https://{service}.{region}.amazonaws.com")
        config = self._config(service, urllib3.util.parse_url(endpoint or usual))
        return {"region_name": region, "endpoint_url": endpoint, "verify": verify, "config": config}

    def _endpoint(self, service: Service) -> str | None:
        options, upper = self.options, service.upper()
        new, old = options.nested("endpoints").text(service), _OLD_ENDPOINTS[service]
        if new and old in options:
            raise options.invalid(f'"{old}" and "endpoints.{service}" cannot be set together')
        url = new or options.text(old, f"AWS_ENDPOINT_URL_{upper}", f"AWS_{upper}_ENDPOINT")
        url = f"https://{url}" if url and "://" not in url else url
        if url and not is_valid_endpoint_url(url) and not is_valid_ipv6_endpoint_url(url):
            raise options.invalid(f"the endpoint for {service} is not a URL")
        return url or None

    def _config(self, service: Service, url: urllib3.util.Url) -> Config:
        options = self.options
        mode = options.text("retry_mode", "AWS_RETRY_MODE", default="standard")
        if mode not in ("standard", "adaptive"):
            raise options.invalid('"retry_mode" must be "standard" or "adaptive"')
        by_path = options.flag("use_path_style") or options.flag("force_path_style")
        if service == "s3" and not by_path and (url.host or "").endswith(".amazonaws.com"):
            url = url._replace(host=f"{options.text('bucket')}.{url.host}")
        return Config(
            retries={
                "mode": "adaptive" if mode == "adaptive" else "standard",
                "max_attempts": options.number("max_retries", default=5),
            },
            s3={"addressing_style": "path" if by_path else "virtual"},
            proxies=self._proxies(url),
            use_dualstack_endpoint=options.flag("use_dualstack_endpoint") or None,
            use_fips_endpoint=options.flag("use_fips_endpoint") or None,
            # Uploads name their own checksum, in a form that other stores than S3 accept.
            request_checksum_calculation="when_required",
            response_checksum_validation=(
                "when_required" if options.flag("skip_s3_checksum") else "when_supported"
            ),
        )

    def _proxies(self, url: urllib3.util.Url) -> dict[str, str]:
        """Left to itself, botocore would read `NO_PROXY` in its own way."""
        options = self.options
        named = {
            name: options.text(name, name.upper(), name)
            for name in ("http_proxy", "https_proxy", "no_proxy")
        }
        proxy = proxy_for(url, named)
        return {url.scheme or "https": proxy} if proxy else {}
