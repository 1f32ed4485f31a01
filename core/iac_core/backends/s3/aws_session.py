"""An AWS session and its clients, as the s3 backend's settings describe them."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, TypedDict

import boto3
import botocore.session
import urllib3
from botocore.config import Config
from botocore.credentials import CredentialProvider, CredentialResolver, Credentials
from botocore.exceptions import BotoCoreError, ClientError, NoCredentialsError
from botocore.utils import is_valid_endpoint_url, is_valid_ipv6_endpoint_url

from iac_core.backends.s3.profiles import SharedFiles, read_shared_files
from iac_core.config.options import Options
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


class _Session(botocore.session.Session):
    """Takes its profiles from us, since botocore reads the shared files by other rules."""

    def __init__(self, profile: str, files: SharedFiles) -> None:
        self._shared: dict[str, Any] = {
            "profiles": {profile: {}} | files.profiles,
            "sso_sessions": files.sso_sessions,
            "services": files.services,
        }
        super().__init__(profile=profile)

    @property
    def full_config(self) -> dict[str, Any]:
        return self._shared


class _Chosen(CredentialProvider):
    def __init__(self, credentials: Credentials | None) -> None:
        super().__init__()
        self._credentials = credentials

    def load(self) -> Credentials | None:
        return self._credentials


class Aws:
    def __init__(self, options: Options, folder: Path) -> None:
        options.at_most_one("shared_credentials_file", "shared_credentials_files")
        options.at_most_one("force_path_style", "use_path_style")
        self.options = options
        self.folder = folder
        self._region = options.required("region", "AWS_REGION", "AWS_DEFAULT_REGION")
        config = self.variable("AWS_SHARED_CONFIG_FILE", "AWS_CONFIG_FILE") or "~/.aws/config"
        # In OpenTofu the variable wins over this one argument, which is deprecated.
        credentials = self.variable("AWS_SHARED_CREDENTIALS_FILE") or options.text(
            "shared_credentials_file", default="~/.aws/credentials"
        )
        self.files = read_shared_files(
            map(self._shared_file, options.texts("shared_config_files") or [config]),
            map(self._shared_file, options.texts("shared_credentials_files") or [credentials]),
        )
        named = options.text("profile") or self.variable("AWS_PROFILE")
        if named and named not in self.files.profiles:
            raise options.invalid(f'the AWS profile "{named}" is in none of the shared files')
        self.profile = named or self.variable("AWS_DEFAULT_PROFILE") or "default"

    def variable(self, *names: str) -> str:
        """The first of these environment variables that is not empty."""
        return next(filter(None, map(self.options.environ.get, names)), "")

    def path(self, name: str) -> str:
        if name.startswith("~/") and (home := self.variable("HOME")):
            name = home + name[1:]
        return str(self.folder / os.path.expanduser(name))

    def _shared_file(self, name: str) -> Path:
        expanded = re.sub(r"\$(\w+|\{\w+\})", lambda m: self.variable(m[1].strip("{}")), name)
        return Path(self.path(expanded))

    def core_session(self, credentials: Credentials | None = None) -> botocore.session.Session:
        """Knows the profile and the shared files, and looks for no credentials of its own."""
        session = _Session(self.profile, self.files)
        session.set_config_variable("region", self._region)
        resolver = CredentialResolver([_Chosen(credentials)])
        session.register_component("credential_provider", resolver)
        return session

    def session(self, credentials: Credentials | None) -> boto3.Session:
        return boto3.Session(botocore_session=self.core_session(credentials))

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
