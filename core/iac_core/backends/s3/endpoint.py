"""The S3 endpoint that settings, the environment or an AWS profile choose, found without boto3."""

import os
from pathlib import Path

from iac_core.backends.s3.profiles import read_shared_files
from iac_core.config.options import Options


def configured_endpoint(options: Options, folder: Path) -> str:
    """Empty if nothing chooses one, which leaves AWS's own."""
    own = options.nested("endpoints").text("s3") or options.text(
        "endpoint", "AWS_ENDPOINT_URL_S3", "AWS_S3_ENDPOINT"
    )
    if own or options.environ.get("AWS_IGNORE_CONFIGURED_ENDPOINT_URLS", "").lower() == "true":
        return own
    return options.environ.get("AWS_ENDPOINT_URL") or _of_profile(options, folder)


def _of_profile(options: Options, folder: Path) -> str:
    environ = options.environ
    usual = environ.get("AWS_SHARED_CONFIG_FILE") or environ.get("AWS_CONFIG_FILE")
    home = environ.get("HOME") or os.path.expanduser("~")
    paths = [
        folder / (home + name[1:] if name.startswith("~/") else name)
        for name in options.texts("shared_config_files") or [usual or "~/.aws/config"]
    ]
    files = read_shared_files(paths, ())
    name = options.text("profile", "AWS_PROFILE", "AWS_DEFAULT_PROFILE") or "default"
    profile = files.profiles.get(name, {})
    if str(profile.get("ignore_configured_endpoint_urls")).lower() == "true":
        return ""
    service = files.services.get(str(profile.get("services")), {}).get("s3")
    of_service = service.get("endpoint_url") if isinstance(service, dict) else ""
    return of_service or str(profile.get("endpoint_url", ""))
