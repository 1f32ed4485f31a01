import base64

import botocore.endpoint
import pytest

from iac_core.backends.locks import StateLocked
from iac_core.backends.s3 import storage as s3
from iac_core.diagnostics import DiagnosticError
from tests.support.states import add, names

KEY = "shop/main.tfstate"
ROLE = 'role_arn = "arn:aws:iam::123456789012:role/deploy"'


@pytest.fixture
def sent(monkeypatch):
    requests, send = [], botocore.endpoint.Endpoint._send

    def spy(endpoint, request):
        requests.append(request)
        return send(endpoint, request)

    monkeypatch.setattr(botocore.endpoint.Endpoint, "_send", spy)
    return requests


def upload_headers(folder, aws, sent, *settings):
    add(folder.configure(aws.backend(*settings)).init().store("default"), "t.a")
    upload = next(r for r in sent if r.method == "PUT" and r.url.endswith(KEY))
    return {n.lower(): v.decode() if isinstance(v, bytes) else v for n, v in upload.headers.items()}


CUSTOMER_KEY = base64.b64encode(b"k" * 32).decode()
ENCRYPTION = "x-amz-server-side-encryption"


@pytest.mark.parametrize(
    ("settings", "header", "value"),
    [
        ("encrypt = true", ENCRYPTION, "AES256"),
        ('encrypt = true\nkms_key_id = "alias/k"', f"{ENCRYPTION}-aws-kms-key-id", "alias/k"),
        (
            f'encrypt = true\nsse_customer_key = "{CUSTOMER_KEY}"',
            f"{ENCRYPTION}-customer-key",
            CUSTOMER_KEY,
        ),
        ('acl = "private"', "x-amz-acl", "private"),
        ('state_tags = { a = "b=c" }', "x-amz-tagging", "a=b%3Dc"),
        ("skip_s3_checksum = true", "x-amz-checksum-sha256", None),
    ],
)
def test_uploads_follow_the_settings(folder, aws, sent, settings, header, value):
    assert upload_headers(folder, aws, sent, settings).get(header) == value


@pytest.mark.parametrize(
    ("settings", "signer", "asked"),
    [
        ("", "test/", ""),
        ('access_key = "given"\nsecret_key = "s"\nskip_metadata_api_check = true', "given/", ""),
        ('profile = "team"\nshared_credentials_files = ["keys"]', "filed/", ""),
        (f'assume_role = {{ {ROLE}, duration = "30m" }}', "ASIA", "DurationSeconds=1800"),
        (f'{ROLE}\nexternal_id = "outer"', "ASIA", "ExternalId=outer"),
        (
            f'assume_role_with_web_identity = {{ {ROLE}, web_identity_token_file = "token" }}',
            "ASIA",
            "WebIdentityToken=proof",
        ),
    ],
)
def test_requests_are_signed_by_whom_the_settings_name(folder, aws, sent, settings, signer, asked):
    (folder.path / "keys").write_text("[team]\naws_access_key_id=filed\naws_secret_access_key=s")
    (folder.path / "token").write_text("proof\n")
    assert f"Credential={signer}" in upload_headers(folder, aws, sent, settings)["authorization"]
    assert asked in str(sent[0].body)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ('allowed_account_ids = ["1"]', "123456789012, is not allowed"),
        ('forbidden_account_ids = ["123456789012"]', "is not allowed"),
        ('profile = "missing"', "missing"),
        ('sse_customer_key = "short"', "32 bytes"),
        (f"{ROLE}\nassume_role = {{ {ROLE} }}", "cannot be set together"),
        ('endpoint = "http://127.0.0.1:9"\nmax_retries = 0', "Could not connect"),
    ],
)
def test_settings_that_cannot_work_are_refused(folder, aws, settings, message):
    with pytest.raises(DiagnosticError, match=message):
        folder.configure(aws.backend(settings)).init()


def test_a_proxy_is_used_unless_no_proxy_exempts_the_host(folder, aws, moto):
    settings = ('endpoint = "http://127.0.0.2:9"', f'http_proxy = "{moto}"', "max_retries = 0")
    assert folder.configure(aws.backend(*settings)).init().workspaces() == ["default"]
    folder.environ["NO_PROXY"] = "a, 127.0.0.0/8"
    with pytest.raises(DiagnosticError, match="Could not connect"):
        folder.init().workspaces()


def test_a_missing_lock_table_is_explained(folder, aws):
    with pytest.raises(DiagnosticError, match='correct "dynamodb_table"'):
        folder.configure(aws.backend('dynamodb_table = "absent"')).init().store("default").read()


def test_a_missing_bucket_is_not_an_empty_state(folder, aws):
    store = folder.configure(aws.backend()).init().store("default")
    aws.s3.delete_bucket(Bucket=aws.name)
    with pytest.raises(DiagnosticError, match="NoSuchBucket"):
        store.read()


def test_init_names_a_bucket_that_is_missing(folder, aws):
    aws.s3.delete_bucket(Bucket=aws.name)
    with pytest.raises(DiagnosticError, match=f"s3://{aws.name}: .*NoSuchBucket"):
        folder.configure(aws.backend()).init()


def test_a_state_that_differs_from_its_digest_is_refused(folder, aws, monkeypatch):
    monkeypatch.setattr(s3, "DIGEST_PAUSES", (0,))
    store = folder.configure(aws.backend(f'dynamodb_table = "{aws.name}"')).init().store("default")
    add(store, "t.a")
    earlier = store.current.data
    assert names(add(store, "t.b")) == ["t.a", "t.b"]
    aws.s3.put_object(Bucket=aws.name, Key=KEY, Body=earlier)
    with pytest.raises(DiagnosticError, match="digest"):
        store.read()


def test_of_two_locks_neither_is_kept_if_one_is_taken(folder, aws):
    table = f'dynamodb_table = "{aws.name}"'
    folder.configure(aws.backend(table)).init().store("default").lock("apply")
    both = folder.configure(aws.backend(table, "use_lockfile = true")).init(reconfigure=True)
    with pytest.raises(StateLocked):
        both.store("default").lock("apply")
    assert "Contents" not in aws.s3.list_objects_v2(Bucket=aws.name)


def test_one_bucket_name_at_two_endpoints_is_two_places(folder, aws, moto):
    def store(endpoint):
        block = aws.backend(f'endpoint = "{endpoint}"')
        return folder.configure(block).init(reconfigure=True).store("default")

    first, second = store(moto), store(moto.replace("127.0.0.1", "localhost"))
    assert first.description == second.description and first.location_id != second.location_id


def before_each_upload(store, action):
    events = store._slot.bucket._client.meta.events
    events.register("provide-client-params.s3.PutObject", lambda params, **_: action(params))


def test_a_state_written_between_the_check_and_the_upload_is_not_replaced(folder, aws):
    add(store := folder.configure(aws.backend()).init().store("default"), "t.a")
    before_each_upload(store, lambda _: add(folder.store(), "t.theirs") and None)
    with pytest.raises(DiagnosticError, match="has changed the state"):
        add(store, "t.ours")
    assert names(store.read()) == ["t.a", "t.theirs"]


def test_a_store_that_refuses_every_condition_is_still_written_to(folder, aws):
    def misread(request):
        if "IfMatch" in request:
            request["IfMatch"] = '"never"'

    add(store := folder.configure(aws.backend()).init().store("default"), "t.a")
    before_each_upload(store, misread)
    add(store, "t.b")
    assert names(store.read()) == ["t.a", "t.b"]
