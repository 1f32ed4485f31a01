"""This module chooses Google Cloud credentials, and makes the session that sends them."""

# The library says that it is typed, and leaves most of its functions without annotations.
# mypy: disable-error-code="no-untyped-call"

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import google.auth
import msgspec
import requests
from google.auth import compute_engine, impersonated_credentials
from google.auth.compute_engine import _metadata
from google.auth.credentials import Credentials, with_scopes_if_required
from google.auth.exceptions import GoogleAuthError, TransportError
from google.auth.transport.requests import AuthorizedSession, Request
from google.oauth2.credentials import Credentials as TokenCredentials
from msgspec import json

from iac_core.clouds.transport import routed
from iac_core.config.options import Options

CLOUD_PLATFORM = "https://www.googleapis.com/auth/cloud-platform"
_METADATA_HOSTS = "metadata.google.internal,169.254.169.254"
_NO_LOGIN = (
    'no Google Cloud credentials were found. Run "gcloud auth application-default login", or set '
    "GOOGLE_CREDENTIALS or GOOGLE_OAUTH_ACCESS_TOKEN."
)

# Without a handler, the library's warnings would be printed over the screen.
logging.getLogger("google").addHandler(logging.NullHandler())


def authorised_session(
    options: Options,
    folder: Path,
    scope: str = CLOUD_PLATFORM,
    prefixes: Sequence[str] = ("GOOGLE_",),
) -> requests.Session:
    """The session renews its token as needed. Send its requests inside `as_os_error`.

    The options are `access_token`, `credentials`, `impersonate_service_account` and its
    `_delegates`. Each of `prefixes` starts the name of a variable that can stand for an option.
    """

    def setting(name: str) -> str:
        return options.text(name) or options.text("", *(p + name.upper() for p in prefixes))

    environ = options.environ
    # Only the machine itself can ask its metadata server for a token.
    exempt = environ.get("NO_PROXY") or environ.get("no_proxy", "")
    exempt += f",{environ.get('GCE_METADATA_HOST') or _METADATA_HOSTS}"
    request = Request(routed(requests.Session(), {**environ, "NO_PROXY": exempt}))
    target = setting("impersonate_service_account")
    credentials: Credentials
    if token := options.text("access_token", "GOOGLE_OAUTH_ACCESS_TOKEN"):
        credentials = TokenCredentials(token.strip())
    else:
        found = _from_json(setting("credentials"), options, folder, request) or _of_machine(request)
        credentials = with_scopes_if_required(found, [CLOUD_PLATFORM])
    if target:
        delegates = [
            f"projects/-/serviceAccounts/{name}"
            for name in options.texts("impersonate_service_account_delegates")
        ]
        credentials = impersonated_credentials.Credentials(credentials, target, [scope], delegates)
    # A token that was given as it is cannot be renewed, so its refusal is the answer.
    renewals = 0 if token and not target else 1
    session = AuthorizedSession(credentials, max_refresh_attempts=renewals, auth_request=request)
    return routed(session, environ)


def path_or_contents(text: str, options: Options, folder: Path) -> str:
    """A setting such as `credentials` holds either a secret or the path of a file with it."""
    try:
        return options.path(text, folder).read_text("utf-8-sig")
    except (OSError, ValueError):
        return text


def _from_json(given: str, options: Options, folder: Path, request: Request) -> Credentials | None:
    """Without a setting, the file of the Application Default Credentials is read."""
    environ, subject = options.environ, '"credentials"'
    gcloud = environ.get("CLOUDSDK_CONFIG") or "~/.config/gcloud"
    usual = options.path(f"{gcloud}/application_default_credentials.json", folder)
    if not given:
        given = environ.get("GOOGLE_APPLICATION_CREDENTIALS") or (
            str(usual) if usual.exists() else ""
        )
        subject = "the file of the Application Default Credentials"
    if not given:
        return None
    try:
        info = json.decode(path_or_contents(given, options, folder), type=dict)
        found: Credentials = google.auth.load_credentials_from_dict(info, request=request)[0]
    except (msgspec.DecodeError, GoogleAuthError, ValueError):
        # The library's own message may quote the key.
        raise options.invalid(f"{subject} cannot be read as Google Cloud credentials") from None
    return found


def _of_machine(request: Request) -> Credentials:
    if not _metadata.detect_gce_residency_linux() and not _metadata.ping(request, 1, retry_count=1):
        raise OSError(_NO_LOGIN)
    return compute_engine.Credentials()


@contextmanager
def as_os_error() -> Iterator[None]:
    try:
        yield
    except TransportError as problem:
        raise OSError(f"logging in to Google Cloud failed: {problem}") from None
    except GoogleAuthError as problem:
        reason = " ".join(map(str, problem.args[:2]))
        raise OSError(f"Google Cloud denied the login: {reason}") from None
    except requests.exceptions.InvalidHeader:
        # Its own text quotes the header.
        raise OSError("the access token holds characters that no token has") from None
