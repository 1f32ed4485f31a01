"""The arguments by which a block says how to reach AWS and log in to it."""

from collections.abc import Mapping

from iac_core.values.types import BOOL, NUMBER, STRING, Type, map_of, object_of, set_of

_STRINGS = set_of(STRING)
_ROLE: dict[str, Type] = {
    **dict.fromkeys(("duration", "policy", "role_arn", "session_name"), STRING),
    "policy_arns": _STRINGS,
}

AWS_ARGUMENTS: Mapping[str, Type] = {
    **dict.fromkeys(("access_key", "secret_key", "token", "profile"), STRING),
    **dict.fromkeys(("region", "sts_region", "retry_mode", "custom_ca_bundle"), STRING),
    **dict.fromkeys(("http_proxy", "https_proxy", "no_proxy"), STRING),
    **dict.fromkeys(
        ("ec2_metadata_service_endpoint", "ec2_metadata_service_endpoint_mode"), STRING
    ),
    **dict.fromkeys(("insecure", "use_dualstack_endpoint", "use_fips_endpoint"), BOOL),
    **dict.fromkeys(("skip_credentials_validation", "skip_requesting_account_id"), BOOL),
    **dict.fromkeys(("allowed_account_ids", "forbidden_account_ids"), _STRINGS),
    **dict.fromkeys(("shared_config_files", "shared_credentials_files"), _STRINGS),
    "skip_metadata_api_check": BOOL,
    "max_retries": NUMBER,
    "assume_role": object_of(
        _ROLE | {"external_id": STRING, "tags": map_of(STRING), "transitive_tag_keys": _STRINGS}
    ),
    "assume_role_with_web_identity": object_of(
        _ROLE | {"web_identity_token": STRING, "web_identity_token_file": STRING}
    ),
}
