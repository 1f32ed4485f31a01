"""This module chooses AWS credentials, in the order of the SDK that OpenTofu uses."""

import boto3
from botocore.credentials import (
    ContainerProvider,
    Credentials,
    InstanceMetadataProvider,
    SSOProvider,
)
from botocore.tokens import SSOTokenProvider
from botocore.utils import InstanceMetadataFetcher

from iac_core.clouds.aws.assume_role import assumed_role, check_account, role_in, web_identity
from iac_core.clouds.aws.credential_process import process_credentials
from iac_core.clouds.aws.profiles import KEY_ID, SECRET_KEY, TOKEN
from iac_core.clouds.aws.session import Aws
from iac_core.config.options import Options

_NEED_A_ROLE = ("source_profile", "credential_source", "web_identity_token_file")
_SOURCES = (*_NEED_A_ROLE, "credential_process")
_SSO = ("sso_session", "sso_account_id", "sso_role_name", "sso_start_url", "sso_region")
_CONTAINER = ("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI", "AWS_CONTAINER_CREDENTIALS_FULL_URI")


def authorised_session(aws: Aws) -> boto3.Session:
    """The files and the environment are read anew, so that no earlier login is kept."""
    role, credentials = role_in(aws.options), _first_credentials(aws)
    session = aws.session(assumed_role(aws, credentials, role) if role else credentials)
    check_account(aws, session)
    return session


def _first_credentials(aws: Aws) -> Credentials | None:
    options = aws.options
    key, secret, token = map(options.text, ("access_key", "secret_key", "token"))
    if key and secret:
        return Credentials(key, secret, token or None)
    if key or secret or token:
        raise options.invalid('"access_key" and "secret_key" go together, and "token" needs both')
    if "assume_role_with_web_identity" in options:
        return web_identity(aws, options.nested("assume_role_with_web_identity"))
    if not options.text("profile"):
        if keys := _environment_keys(aws):
            return keys
        if file := aws.variable("AWS_WEB_IDENTITY_TOKEN_FILE"):
            settings = {
                "web_identity_token_file": file,
                "role_arn": aws.variable("AWS_ROLE_ARN"),
                "session_name": aws.variable("AWS_ROLE_SESSION_NAME"),
            }
            return web_identity(aws, Options("the environment's web identity", settings, {}))
    return _of_profile(aws, aws.profile, ())


def _environment_keys(aws: Aws) -> Credentials | None:
    key = aws.variable("AWS_ACCESS_KEY_ID", "AWS_ACCESS_KEY")
    secret = aws.variable("AWS_SECRET_ACCESS_KEY", "AWS_SECRET_KEY")
    token = aws.variable("AWS_SESSION_TOKEN") or None
    return Credentials(key, secret, token) if key and secret else None


def _of_profile(aws: Aws, name: str, callers: tuple[str, ...]) -> Credentials | None:
    """`callers` are the profiles that led here by `source_profile`."""
    # A profile that is its own source gives its keys to its own role.
    skipped = ("role_arn", "source_profile") if name in callers else ()
    settings = {
        setting: value
        for setting, value in aws.files.profiles.get(name, {}).items()
        if value and isinstance(value, str) and setting not in skipped
    }
    profile = Options(f'the AWS profile "{name}"', settings, {})
    _check(profile, is_source=bool(callers))
    role = profile.renamed(
        {"role_session_name": "session_name"}
        | {n: n for n in ("role_arn", "external_id", "duration_seconds", "web_identity_token_file")}
    )
    if "source_profile" in profile and not (callers and KEY_ID in profile):
        source = profile.text("source_profile")
        if source not in aws.files.profiles:
            raise profile.invalid(f'the source_profile "{source}" does not exist')
        credentials = _of_profile(aws, source, (*callers, name))
    elif "web_identity_token_file" in profile and KEY_ID not in profile:
        return web_identity(aws, role)
    else:
        credentials = _own_credentials(aws, name, profile)
    return assumed_role(aws, credentials, role) if "role_arn" in profile else credentials


def _check(profile: Options, *, is_source: bool) -> None:
    if (KEY_ID in profile) != (SECRET_KEY in profile):
        raise profile.invalid(f'"{KEY_ID}" and "{SECRET_KEY}" go together, in one file')
    if not (is_source and KEY_ID in profile):
        profile.at_most_one(*_SOURCES)
    for setting in _NEED_A_ROLE:
        if setting in profile and "role_arn" not in profile:
            raise profile.invalid(f'"{setting}" needs "role_arn"')
    if is_source and not any(setting in profile for setting in (KEY_ID, *_SOURCES, *_SSO)):
        raise profile.invalid("there are no credentials for the role that names it as its source")
    if "mfa_serial" in profile and "role_arn" in profile:
        raise profile.invalid(
            '"mfa_serial" is not supported, as in OpenTofu. Get the credentials through '
            '"credential_process", or from "aws configure export-credentials"'
        )


def _own_credentials(aws: Aws, name: str, profile: Options) -> Credentials | None:
    if KEY_ID in profile:
        key, secret, token = map(profile.text, (KEY_ID, SECRET_KEY, TOKEN))
        return Credentials(key, secret, token or None)
    match profile.text("credential_source"):
        case "Environment":
            return _environment_keys(aws)
        case "EcsContainer":
            return _of_container(aws)
        case "Ec2InstanceMetadata":
            return _of_instance(aws)
        case other if other:
            raise profile.invalid(
                '"credential_source" must be Environment, EcsContainer or Ec2InstanceMetadata'
            )
    if any(setting in profile for setting in _SSO):
        session = aws.core_session()
        tokens = SSOTokenProvider(session, profile_name=name)
        return SSOProvider(
            lambda: session.full_config, session.create_client, name, token_provider=tokens
        ).load()
    if command := profile.text("credential_process"):
        return process_credentials(command, aws.folder, aws.options.environ)
    if "login_session" in profile:
        raise profile.invalid(
            '"login_session", from "aws login", is not supported. Name a profile whose '
            '"credential_process" runs "aws configure export-credentials" on this one'
        )
    return _of_container(aws) if aws.variable(*_CONTAINER) else _of_instance(aws)


def _of_container(aws: Aws) -> Credentials | None:
    return ContainerProvider({n: text for n, text in aws.options.environ.items() if text}).load()


def _of_instance(aws: Aws) -> Credentials | None:
    options, session = aws.options, aws.core_session()
    if options.flag("skip_metadata_api_check"):
        return None
    names = ("ec2_metadata_service_endpoint", "ec2_metadata_service_endpoint_mode")
    config = {name: options.text(name) or session.get_config_variable(name) for name in names}
    config["ec2_metadata_v1_disabled"] = session.get_config_variable("ec2_metadata_v1_disabled")
    fetcher = InstanceMetadataFetcher(
        timeout=session.get_config_variable("metadata_service_timeout"),
        num_attempts=session.get_config_variable("metadata_service_num_attempts"),
        env=dict(options.environ),
        config=config,
    )
    return InstanceMetadataProvider(fetcher).load()
