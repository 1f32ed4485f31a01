"""This module defines the s3 backend's arguments, and which state they name."""

import re
from pathlib import Path

from iac_core.backends.arguments import arguments
from iac_core.backends.identity import StateIdentity, origin, server_url
from iac_core.backends.protocol import BackendType, Storage
from iac_core.backends.s3.keys import StateKeys
from iac_core.clouds.aws.settings import AwsSettings
from iac_core.config.options import Options
from iac_core.values.types import BOOL, NUMBER, STRING, map_of, set_of

_STRINGS, _TAGS = set_of(STRING), map_of(STRING)
_AWS_HOST = re.compile(r"s3(-fips)?([.-](dualstack\.)?[a-z0-9-]+)?\.amazonaws\.com(\.cn)?")
_PARTITIONS = {"cn-": "aws-cn", "us-gov-": "aws-us-gov"}


class _S3:
    arguments = arguments(
        {
            STRING: """
                access_key acl assume_role_policy bucket custom_ca_bundle dynamodb_endpoint
                dynamodb_table ec2_metadata_service_endpoint ec2_metadata_service_endpoint_mode
                endpoint external_id http_proxy https_proxy iam_endpoint key kms_key_id no_proxy
                profile region retry_mode role_arn secret_key session_name
                shared_credentials_file sse_customer_key sts_endpoint sts_region token
                workspace_key_prefix
            """,
            BOOL: """
                encrypt force_path_style insecure skip_credentials_validation
                skip_metadata_api_check skip_region_validation skip_requesting_account_id
                skip_s3_checksum use_dualstack_endpoint use_fips_endpoint use_lockfile
                use_path_style
            """,
            NUMBER: "assume_role_duration_seconds max_retries",
            _STRINGS: """
                allowed_account_ids assume_role_policy_arns assume_role_transitive_tag_keys
                forbidden_account_ids shared_config_files shared_credentials_files
            """,
            _TAGS: "assume_role_tags lock_tags state_tags",
        },
        endpoints=arguments({STRING: "dynamodb iam s3 sts"}),
        assume_role=arguments(
            {
                STRING: "duration external_id policy role_arn session_name",
                _STRINGS: "policy_arns transitive_tag_keys",
                _TAGS: "tags",
            }
        ),
        assume_role_with_web_identity=arguments(
            {
                STRING: """
                    duration policy role_arn session_name web_identity_token web_identity_token_file
                """,
                _STRINGS: "policy_arns",
            }
        ),
    )
    locating = frozenset({"bucket", "key", "workspace_key_prefix", "endpoint", "endpoints"})

    def state_identity(self, options: Options, folder: Path, workspace: str) -> StateIdentity:
        name = f"s3://{options.required('bucket')}/{StateKeys(options).key_of(workspace)}"
        aws = AwsSettings(options, folder)
        if endpoint := aws.endpoint("s3"):
            url = server_url(endpoint, options, "the endpoint")
            if not _AWS_HOST.fullmatch(url.hostname or ""):
                return StateIdentity(f"{name} at {origin(url)}{url.path.rstrip('/')}", key=name)
        # A bucket's name is unique across all the regions of a partition.
        for start, partition in _PARTITIONS.items():
            if aws.region.startswith(start):
                return StateIdentity(f"{name} at {partition}", key=name)
        return StateIdentity(name, key=name)

    def connect(self, options: Options, folder: Path) -> Storage:
        from iac_core.backends.s3.storage import S3Storage

        return S3Storage(options, folder)


BACKEND_TYPE: BackendType = _S3()
