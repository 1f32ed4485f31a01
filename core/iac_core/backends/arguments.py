"""The arguments of each backend. They are OpenTofu's to the last name, as its hash covers all."""

from collections.abc import Mapping

from iac_core.diagnostics import Range, did_you_mean, error
from iac_core.values.types import BOOL, NUMBER, STRING, ObjectType, Type, map_of, object_of, set_of


def _arguments(names: Mapping[Type, str], **nested: Type) -> ObjectType:
    types = {name: type for type, text in names.items() for name in text.split()}
    return object_of(types | nested)


_STRINGS, _TAGS = set_of(STRING), map_of(STRING)

_S3 = _arguments(
    {
        STRING: """
            access_key acl assume_role_policy bucket custom_ca_bundle dynamodb_endpoint
            dynamodb_table ec2_metadata_service_endpoint ec2_metadata_service_endpoint_mode
            endpoint external_id http_proxy https_proxy iam_endpoint key kms_key_id no_proxy
            profile region retry_mode role_arn secret_key session_name shared_credentials_file
            sse_customer_key sts_endpoint sts_region token workspace_key_prefix
        """,
        BOOL: """
            encrypt force_path_style insecure skip_credentials_validation skip_metadata_api_check
            skip_region_validation skip_requesting_account_id skip_s3_checksum
            use_dualstack_endpoint use_fips_endpoint use_lockfile use_path_style
        """,
        NUMBER: "assume_role_duration_seconds max_retries",
        _STRINGS: """
            allowed_account_ids assume_role_policy_arns assume_role_transitive_tag_keys
            forbidden_account_ids shared_config_files shared_credentials_files
        """,
        _TAGS: "assume_role_tags lock_tags state_tags",
    },
    endpoints=_arguments({STRING: "dynamodb iam s3 sts"}),
    assume_role=_arguments(
        {
            STRING: "duration external_id policy role_arn session_name",
            _STRINGS: "policy_arns transitive_tag_keys",
            _TAGS: "tags",
        }
    ),
    assume_role_with_web_identity=_arguments(
        {
            STRING: """
                duration policy role_arn session_name web_identity_token web_identity_token_file
            """,
            _STRINGS: "policy_arns",
        }
    ),
)

_PG = _arguments(
    {
        STRING: "conn_str index_name schema_name table_name",
        BOOL: "skip_index_creation skip_schema_creation skip_table_creation",
    }
)

_HTTP = _arguments(
    {
        STRING: """
            address client_ca_certificate_pem client_certificate_pem client_private_key_pem
            lock_address lock_method password unlock_address unlock_method update_method username
        """,
        BOOL: "skip_cert_verification",
        NUMBER: "retry_max retry_wait_max retry_wait_min",
        _TAGS: "headers",
    }
)

_BACKENDS = {
    "http": _HTTP,
    "local": _arguments({STRING: "path workspace_dir"}),
    "pg": _PG,
    "s3": _S3,
}


def arguments_of(backend: str, range: Range | None = None) -> ObjectType:
    if backend not in _BACKENDS:
        raise error(
            "Unsupported backend",
            f'iac-tui does not support the "{backend}" backend. It supports '
            f"{', '.join(_BACKENDS)}.{did_you_mean(backend, _BACKENDS)}",
            range,
        )
    return _BACKENDS[backend]
