"""This module assumes roles, renews them as they expire, and checks which account is used."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import boto3
from botocore.credentials import Credentials, DeferredRefreshableCredentials

from iac_core.clouds.aws.session import Aws
from iac_core.config.options import Options
from iac_core.hcl.eval.context import FunctionError

if TYPE_CHECKING:
    from mypy_boto3_sts.type_defs import (
        AssumeRoleRequestTypeDef,
        AssumeRoleWithWebIdentityRequestTypeDef,
        CredentialsTypeDef,
    )

_OLD_NAMES = {
    "role_arn": "role_arn",
    "session_name": "session_name",
    "external_id": "external_id",
    "assume_role_duration_seconds": "duration_seconds",
    "assume_role_policy": "policy",
    "assume_role_policy_arns": "policy_arns",
    "assume_role_tags": "tags",
    "assume_role_transitive_tag_keys": "transitive_tag_keys",
}


def role_in(options: Options) -> Options | None:
    """The settings name a role in `assume_role`, or in the deprecated arguments."""
    for name in _OLD_NAMES:
        options.at_most_one("assume_role", name)
    if "assume_role" in options:
        return options.nested("assume_role")
    return options.renamed(_OLD_NAMES) if options.text("role_arn") else None


def assumed_role(aws: Aws, base: Credentials | None, role: Options) -> Credentials:
    request: AssumeRoleRequestTypeDef = {
        "RoleArn": role.required("role_arn"),
        "RoleSessionName": role.text("session_name") or _session_name(),
        "DurationSeconds": _seconds(role),
    }
    if external_id := role.text("external_id"):
        request["ExternalId"] = external_id
    if tags := role.mapping("tags"):
        request["Tags"] = [{"Key": key, "Value": value} for key, value in tags.items()]
    if keys := role.texts("transitive_tag_keys"):
        request["TransitiveTagKeys"] = keys
    _limit(request, role)
    sts = aws.session(base).client("sts", **aws.client_arguments("sts"))
    return _renewing(lambda: sts.assume_role(**request)["Credentials"])


def web_identity(aws: Aws, role: Options) -> Credentials:
    role.at_most_one("web_identity_token", "web_identity_token_file")
    token = role.text("web_identity_token", "AWS_WEB_IDENTITY_TOKEN")
    file = "" if token else role.required("web_identity_token_file", "AWS_WEB_IDENTITY_TOKEN_FILE")
    request: AssumeRoleWithWebIdentityRequestTypeDef = {
        "RoleArn": role.required("role_arn", "AWS_ROLE_ARN"),
        "RoleSessionName": role.text("session_name", "AWS_ROLE_SESSION_NAME") or _session_name(),
        "DurationSeconds": _seconds(role),
        "WebIdentityToken": token,
    }
    _limit(request, role)
    sts = aws.session(None).client("sts", **aws.client_arguments("sts"))

    def assume() -> "CredentialsTypeDef":
        request["WebIdentityToken"] = token or Path(aws.path(file)).read_text().strip()
        return sts.assume_role_with_web_identity(**request)["Credentials"]

    return _renewing(assume)


def _limit(
    request: "AssumeRoleRequestTypeDef | AssumeRoleWithWebIdentityRequestTypeDef", role: Options
) -> None:
    if policy := role.text("policy").strip():
        request["Policy"] = policy
    if arns := role.texts("policy_arns"):
        request["PolicyArns"] = [{"arn": arn} for arn in arns]


def _session_name() -> str:
    return f"iac-tui-{time.time_ns()}"


def _seconds(role: Options) -> int:
    if "duration" not in role:
        return role.number("duration_seconds") or 3600
    from iac_core.functions.dates import nanoseconds

    try:
        return nanoseconds(role.text("duration")) // 10**9
    except FunctionError:
        raise role.invalid('"duration" must be such as "1h30m"') from None


def _renewing(assume: Callable[[], "CredentialsTypeDef"]) -> Credentials:
    def fetch() -> dict[str, str]:
        granted = assume()
        return {
            "access_key": granted["AccessKeyId"],
            "secret_key": granted["SecretAccessKey"],
            "token": granted["SessionToken"],
            "expiry_time": granted["Expiration"].isoformat(),
        }

    return DeferredRefreshableCredentials(fetch, "assume-role")


def check_account(aws: Aws, session: boto3.Session) -> None:
    options = aws.options
    options.at_most_one("allowed_account_ids", "forbidden_account_ids")
    allowed, forbidden = map(options.texts, ("allowed_account_ids", "forbidden_account_ids"))
    if allowed or forbidden:
        sts = session.client("sts", **aws.client_arguments("sts"))
        account = sts.get_caller_identity()["Account"]
        if account in forbidden or (allowed and account not in allowed):
            raise options.invalid(f"the credentials' account, {account}, is not allowed")
