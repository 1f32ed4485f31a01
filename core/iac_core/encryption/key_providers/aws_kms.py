"""The `aws_kms` key provider, which takes data keys from the AWS Key Management Service."""

from functools import cached_property
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from iac_core.clouds.aws.arguments import AWS_ARGUMENTS
from iac_core.clouds.aws.credentials import authorised_session
from iac_core.clouds.aws.session import Aws, as_os_error
from iac_core.encryption.protocol import BlockSettings, KeyProvider, StoredMetadata
from iac_core.values.types import STRING, map_of, object_of

if TYPE_CHECKING:
    from mypy_boto3_kms import KMSClient


class _Metadata(Struct, frozen=True, omit_defaults=True):
    ciphertext_blob: bytes
    encryption_context: dict[str, str] = {}


class AwsKms(KeyProvider):
    ARGUMENTS = object_of(
        {
            **AWS_ARGUMENTS,
            "encryption_context": map_of(STRING),
            "endpoints": object_of({"iam": STRING, "sts": STRING}),
            "key_spec": STRING,
            "kms_key_id": STRING,
        }
    )

    def __init__(self, settings: BlockSettings) -> None:
        self._settings = settings
        self._key_id = settings.options.required("kms_key_id")
        self.key_length = {"AES_128": 16, "AES_256": 32}.get(settings.options.required("key_spec"))
        if self.key_length is None:
            raise settings.options.invalid('"key_spec" must be "AES_128" or "AES_256"')

    def new_key(self) -> tuple[bytes, object]:
        spec: Literal["AES_128", "AES_256"] = "AES_128" if self.key_length == 16 else "AES_256"
        context = self._settings.options.mapping("encryption_context")
        with as_os_error():
            key = self._client.generate_data_key(
                KeyId=self._key_id, KeySpec=spec, EncryptionContext=context
            )
        return key["Plaintext"], _Metadata(key["CiphertextBlob"], context)

    def stored_key(self, metadata: StoredMetadata) -> bytes:
        stored = metadata.decode(_Metadata)
        with as_os_error():
            return self._client.decrypt(
                KeyId=self._key_id,
                CiphertextBlob=stored.ciphertext_blob,
                EncryptionContext=stored.encryption_context,
            )["Plaintext"]

    @cached_property
    def _client(self) -> "KMSClient":
        aws = Aws(self._settings.options, self._settings.folder)
        return authorised_session(aws).client("kms", **aws.client_arguments("kms"))
