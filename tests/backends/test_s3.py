import base64

import pytest

from iac_core.backends.declaration import Declaration
from iac_core.backends.locks import StateLocked
from iac_core.backends.s3 import storage as s3
from iac_core.clouds.aws.transport import Transport
from iac_core.diagnostics import DiagnosticError
from tests.support.real_servers import Certificate
from tests.support.servers import Handler, Server
from tests.support.states import add, names

KEY = "shop/main.tfstate"
ROLE = 'role_arn = "arn:aws:iam::123456789012:role/deploy"'


@pytest.fixture
def sent(monkeypatch):
    requests, send = [], Transport.send

    def spy(transport, request, **_):
        requests.append(request)
        return send(transport, request)

    monkeypatch.setattr(Transport, "send", spy)
    return requests


def upload_headers(folder, aws, sent, *settings):
    add(folder.configure(aws.backend(*settings)).init().state_manager("default"), "t.a")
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
        ('endpoint = "http://127.0.0.1:9"\nmax_retries = 0', "the request to .* failed"),
    ],
)
def test_settings_that_cannot_work_are_refused(folder, aws, settings, message):
    with pytest.raises(DiagnosticError, match=message):
        folder.configure(aws.backend(settings)).init()


def test_a_proxy_is_used_unless_no_proxy_exempts_the_host(folder, aws, moto):
    settings = ('endpoint = "http://127.0.0.2:9"', f'http_proxy = "{moto}"', "max_retries = 0")
    assert folder.configure(aws.backend(*settings)).init().workspaces() == ["default"]
    folder.environ["NO_PROXY"] = "a, 127.0.0.0/8"
    with pytest.raises(DiagnosticError, match=r"the request to .* failed"):
        folder.init().workspaces()


def test_a_missing_lock_table_is_explained(folder, aws):
    with pytest.raises(DiagnosticError, match='correct "dynamodb_table"'):
        folder.configure(aws.backend('dynamodb_table = "absent"')).init().state_manager(
            "default"
        ).read()


def test_a_missing_bucket_is_not_an_empty_state(folder, aws):
    manager = folder.configure(aws.backend()).init().state_manager("default")
    aws.s3.delete_bucket(Bucket=aws.name)
    with pytest.raises(DiagnosticError, match="NoSuchBucket"):
        manager.read()


def test_init_names_a_bucket_that_is_missing(folder, aws):
    aws.s3.delete_bucket(Bucket=aws.name)
    with pytest.raises(DiagnosticError, match=f"s3://{aws.name}: .*NoSuchBucket"):
        folder.configure(aws.backend()).init()


def test_a_state_that_differs_from_its_digest_is_refused(folder, aws, monkeypatch):
    monkeypatch.setattr(s3, "DIGEST_PAUSES", (0,))
    manager = (
        folder.configure(aws.backend(f'dynamodb_table = "{aws.name}"'))
        .init()
        .state_manager("default")
    )
    add(manager, "t.a")
    earlier = manager.current.data
    assert names(add(manager, "t.b")) == ["t.a", "t.b"]
    aws.s3.put_object(Bucket=aws.name, Key=KEY, Body=earlier)
    with pytest.raises(DiagnosticError, match="digest"):
        manager.read()


def test_of_two_locks_neither_is_kept_if_one_is_taken(folder, aws):
    table = f'dynamodb_table = "{aws.name}"'
    folder.configure(aws.backend(table)).init().state_manager("default").lock("apply")
    both = folder.configure(aws.backend(table, "use_lockfile = true")).init(reconfigure=True)
    with pytest.raises(StateLocked):
        both.state_manager("default").lock("apply")
    assert "Contents" not in aws.s3.list_objects_v2(Bucket=aws.name)


def test_one_bucket_name_at_two_endpoints_is_two_local_paths(folder, aws, moto):
    def state_manager(endpoint):
        block = aws.backend(f'endpoint = "{endpoint}"')
        return folder.configure(block).init(reconfigure=True).state_manager("default")

    first, second = state_manager(moto), state_manager(moto.replace("127.0.0.1", "localhost"))
    assert first.description == second.description and first.location_id != second.location_id


def before_each_upload(manager, action):
    events = manager._client._bucket._client.meta.events
    events.register("provide-client-params.s3.PutObject", lambda params, **_: action(params))


def test_a_state_written_between_the_check_and_the_upload_is_not_replaced(folder, aws):
    add(manager := folder.configure(aws.backend()).init().state_manager("default"), "t.a")
    before_each_upload(manager, lambda _: add(folder.state_manager(), "t.theirs") and None)
    with pytest.raises(DiagnosticError, match="has changed the state"):
        add(manager, "t.ours")
    assert names(manager.read()) == ["t.a", "t.theirs"]


def test_a_store_that_refuses_every_condition_is_still_written_to(folder, aws):
    def misread(request):
        if "IfMatch" in request:
            request["IfMatch"] = '"never"'

    add(manager := folder.configure(aws.backend()).init().state_manager("default"), "t.a")
    before_each_upload(manager, misread)
    add(manager, "t.b")
    assert names(manager.read()) == ["t.a", "t.b"]


class EmptyBucket(Handler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers["Authorization"]))
        if self.server.busy:
            self.reply(503, {"Retry-After": self.server.busy.pop()}, b"")
        else:
            self.reply(404, {}, b"<Error><Code>NoSuchKey</Code></Error>")


def read_from(server, folder, **settings):
    server.requests, server.busy = [], getattr(server, "busy", [])
    usual = {"bucket": "b", "key": "k", "endpoint": server.url, "use_path_style": True}
    declaration = Declaration.of("s3", usual | {"max_retries": len(server.busy)} | settings)
    assert declaration.connect(folder.path, folder.environ).client("default").get() == b""
    return server.requests[-1]


@pytest.mark.parametrize(
    ("settings", "path", "region"),
    [
        ({"bucket": "tenant:states"}, "/tenant%3Astates/k", "eu-west-1"),
        ({"region": "zone_group_1"}, "/b/k", "zone_group_1"),
        ({"region": ""}, "/b/k", "eu-west-1"),
        ({"key": "./k"}, "/b/./k", "eu-west-1"),
    ],
)
def test_names_that_only_other_servers_have_are_sent_as_given(folder, settings, path, region):
    with Server(EmptyBucket) as server:
        asked, signature = read_from(server, folder, **settings)
    assert asked == path and f"/{region}/s3/aws4_request" in signature


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "AWS_CA_BUNDLE"])
def test_a_private_authority_is_trusted_once_the_environment_names_it(folder, variable):
    certificate = Certificate.write(folder.path)
    with Server(EmptyBucket, certificate.server_context()) as server:
        with pytest.raises(OSError, match="certificate verify failed"):
            read_from(server, folder)
        read_from(server, folder, insecure=True)
        folder.environ[variable] = str(certificate.file)
        read_from(server, folder)


def test_a_busy_server_is_left_alone_for_as_long_as_it_asks(folder, monkeypatch):
    pauses = []
    with Server(EmptyBucket) as server:
        server.busy = ["17"]
        monkeypatch.setattr("time.sleep", pauses.append)
        read_from(server, folder)
    assert 17 in pauses and len(server.requests) == 2
