"""This module finds the profile, region and endpoints that AWS's settings choose, without boto3."""

import re
from pathlib import Path

from iac_core.clouds.aws.profiles import read_shared_files
from iac_core.config.options import Options

_DEPRECATED_ENDPOINTS = {"s3": "endpoint", "dynamodb": "dynamodb_endpoint", "sts": "sts_endpoint"}


class AwsSettings:
    """An argument wins over the environment, and the environment over the profile."""

    def __init__(self, options: Options, folder: Path) -> None:
        options.at_most_one("shared_credentials_file", "shared_credentials_files")
        self.options = options
        self.folder = folder
        self.region = options.text("region") or self.variable("AWS_REGION", "AWS_DEFAULT_REGION")
        config = self.variable("AWS_SHARED_CONFIG_FILE", "AWS_CONFIG_FILE") or "~/.aws/config"
        # In OpenTofu the variable wins over this one argument, which is deprecated.
        credentials = self.variable("AWS_SHARED_CREDENTIALS_FILE") or options.text(
            "shared_credentials_file", default="~/.aws/credentials"
        )
        self.files = read_shared_files(
            map(self._shared_file, options.texts("shared_config_files") or [config]),
            map(self._shared_file, options.texts("shared_credentials_files") or [credentials]),
        )
        self.named_profile = options.text("profile") or self.variable("AWS_PROFILE")
        """This profile, unlike a default one, must exist."""
        self.profile = self.named_profile or self.variable("AWS_DEFAULT_PROFILE") or "default"

    def variable(self, *names: str) -> str:
        """The result is the first of these environment variables that is not empty."""
        return next(filter(None, map(self.options.environ.get, names)), "")

    def of_profile(self, name: str) -> str:
        return str(self.files.profiles.get(self.profile, {}).get(name, ""))

    def path(self, name: str) -> str:
        return str(self.options.path(name, self.folder))

    def _shared_file(self, name: str) -> Path:
        expanded = re.sub(r"\$(\w+|\{\w+\})", lambda m: self.variable(m[1].strip("{}")), name)
        return Path(self.path(expanded))

    def endpoint(self, service: str) -> str:
        """The result is a URL, or empty if nothing chooses another endpoint than AWS's own."""
        options, upper = self.options, service.upper()
        new, old = options.nested("endpoints").text(service), _DEPRECATED_ENDPOINTS.get(service, "")
        if new and old in options:
            raise options.invalid(f'"{old}" and "endpoints.{service}" cannot be set together')
        own = new or options.text(old, f"AWS_ENDPOINT_URL_{upper}", f"AWS_{upper}_ENDPOINT")
        url = own or self._shared_endpoint(service)
        return f"https://{url}" if url and "://" not in url else url

    def _shared_endpoint(self, service: str) -> str:
        ignored = self.variable("AWS_IGNORE_CONFIGURED_ENDPOINT_URLS")
        if (ignored or self.of_profile("ignore_configured_endpoint_urls")).lower() == "true":
            return ""
        section = self.files.services.get(self.of_profile("services"), {}).get(service)
        of_service = section.get("endpoint_url") if isinstance(section, dict) else ""
        return self.variable("AWS_ENDPOINT_URL") or of_service or self.of_profile("endpoint_url")
