"""The s3 backend signs as whom OpenTofu signs as. Each row is put to both tools."""

import json
import re

import pytest

from iac_core.diagnostics import DiagnosticError
from tests.support.servers import Handler, Server

ASSUMED = """<{0}Response><{0}Result><Credentials><AccessKeyId>{1}</AccessKeyId>
<SecretAccessKey>s</SecretAccessKey><SessionToken>t</SessionToken>
<Expiration>2999-01-01T00:00:00Z</Expiration></Credentials></{0}Result></{0}Response>"""


class Signatures(Handler):
    """An empty bucket, and an STS whose keys spell who assumed which role."""

    @property
    def signer(self):
        found = re.search("Credential=([^/]*)", self.headers.get("Authorization", ""))
        return found[1] if found else "web"

    def do_POST(self):
        body = self.body().decode()
        action, role = re.search(r"Action=(\w+)", body)[1], re.search(r"role%2F(\w+)", body)[1]
        self.reply(200, {}, ASSUMED.format(action, f"{self.signer}.{role}").encode())

    def do_GET(self):
        self.server.signers.add(self.signer)
        if "list-type" in self.path:
            self.reply(200, {}, b"<ListBucketResult></ListBucketResult>")
        else:
            self.reply(404, {}, b"<Error><Code>NoSuchKey</Code></Error>")

    def do_HEAD(self):
        self.reply(404, {}, b"")


def keys(section, id=None):
    return f"[{section}]\naws_access_key_id = {id or section}\naws_secret_access_key = s\n"


def role(name):
    return f"role_arn = arn:aws:iam::111111111111:role/{name}\n"


PRINTED = json.dumps({"Version": 1, "AccessKeyId": "WHO", "SecretAccessKey": "s"})
FILES = {
    ".aws/credentials": keys("default")
    + keys("red")
    + keys("twice", "early")
    + keys("blue")
    + keys("twice", "late")
    + keys("profile prefixed", "prefixed")
    + keys("both", "filed")
    + "[odd] ; remark\nnonsense\nAWS_ACCESS_KEY_ID: 'odd' # remark\n  aws_secret_access_key=s\r\n"
    + "[half]\naws_access_key_id = half\n",
    ".aws/config": keys("profile both", "configured")
    + keys("bare")
    + "[profile piped]\ncredential_process = cat $HOME/printed | sed s/WHO/piped/\n"
    + "[profile failing]\ncredential_process = exit 3\n"
    + keys("profile keyed", "keyed")
    + "credential_process = cat printed\n"
    + f"[profile one]\n{role('one')}source_profile = red\n"
    + f"[profile two]\n{role('two')}source_profile = one\n"
    + f"{keys('profile own', 'own')}{role('self')}source_profile = own\n"
    + f"{keys('profile direct', 'direct')}{role('plain')}"
    + f"[profile outer]\n{role('outer')}credential_source = Environment\n"
    + f"[profile web]\n{role('filed')}web_identity_token_file = token\n"
    + f"[profile loop]\n{role('loop')}source_profile = loop\n"
    + f"[profile mfa]\n{role('mfa')}source_profile = red\nmfa_serial = device\n",
    "first": keys("default", "first") + keys("red", "first"),
    "second": keys("default", "second"),
    "printed": PRINTED,
    "token": "proof",
}
KEYS = {"AWS_ACCESS_KEY_ID": "environment", "AWS_SECRET_ACCESS_KEY": "s"}
WEB = {"AWS_WEB_IDENTITY_TOKEN_FILE": "token", "AWS_ROLE_ARN": role("job").split()[-1]}
# The argument is a set, so the files are read in the order of their names.
SEVERAL = 'shared_credentials_files = ["second", "absent", "$HOME/first"]'
WEB_BLOCK = (
    f'assume_role_with_web_identity = {{ role_arn = "{WEB["AWS_ROLE_ARN"]}", '
    'web_identity_token = "proof" }'
)
BY_PROFILE = {
    "": "default",
    "twice": "late",
    "both": "filed",
    "odd": "odd",
    "piped": "piped",
    "keyed": "keyed",
    "two": "red.one.two",
    "own": "own.self",
    "direct": "direct.plain",
    "web": "web.filed",
} | dict.fromkeys(["absent", "prefixed", "bare", "half", "failing", "loop", "mfa"])
ROWS = [
    *(("", {"AWS_PROFILE": name}, signer) for name, signer in BY_PROFILE.items()),
    ("", {"AWS_PROFILE": "red", "AWS_DEFAULT_PROFILE": "blue"}, "red"),
    ("", {"AWS_PROFILE": "", "AWS_DEFAULT_PROFILE": "blue"}, "blue"),
    ("", KEYS | {"AWS_PROFILE": "one"}, "environment"),
    ("", KEYS | {"AWS_PROFILE": "absent"}, None),
    ("", KEYS | {"AWS_DEFAULT_PROFILE": "absent"}, "environment"),
    ("", {"AWS_ACCESS_KEY": "old", "AWS_SECRET_KEY": "s"}, "old"),
    ("", {"AWS_ACCESS_KEY_ID": "alone"}, "default"),
    ("", WEB | {"AWS_PROFILE": "one"}, "web.job"),
    ("", WEB | KEYS, "environment"),
    ('profile = "red"', KEYS | WEB | {"AWS_PROFILE": "blue"}, "red"),
    ('profile = "outer"', KEYS, "environment.outer"),
    (SEVERAL, {}, "second"),
    (SEVERAL, {"AWS_PROFILE": "red"}, "first"),
    ('shared_credentials_file = "first"', {"AWS_SHARED_CREDENTIALS_FILE": "second"}, "second"),
    ('shared_config_files = ["first", "second"]\nshared_credentials_files = ["no"]', {}, "second"),
    (WEB_BLOCK, KEYS, "web.job"),
    (f'{WEB_BLOCK}\naccess_key = "given"\nsecret_key = "s"', {}, "given"),
]


@pytest.fixture
def signers(folder):
    """Sets the folder up, and returns the keys that the bucket goes on to see."""

    def set_up(settings, variables):
        (folder.path / ".aws").mkdir()
        for name, text in FILES.items():
            (folder.path / name).write_text(text)
        folder.environ = {n: v for n, v in folder.environ.items() if not n.startswith("AWS_")}
        folder.environ |= variables | {
            "HTTPS_PROXY": "http://127.0.0.1:9",
            "HOME": str(folder.path),
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_ENDPOINT_URL_S3": server.url,
            "AWS_ENDPOINT_URL_STS": server.url,
        }
        folder.configure(
            'backend "s3" {\nbucket = "states"\nkey = "k"\nregion = "eu-west-1"\nmax_retries = 1\n'
            "use_path_style = true\nskip_credentials_validation = true\n"
            f"skip_requesting_account_id = true\n{settings}\n}}"
        )
        return server.signers

    with Server(Signatures) as server:
        server.signers = set()
        yield set_up


@pytest.mark.parametrize(("settings", "variables", "signer"), ROWS)
def test_credentials_are_chosen_as_opentofu_chooses(folder, signers, settings, variables, signer):
    seen = signers(settings, variables)
    folder.tofu("init", check=False)
    assert seen == {signer} - {None}, "OpenTofu disagrees with this row"
    seen.clear()
    if signer:
        folder.init(reconfigure=True)
    else:
        with pytest.raises(DiagnosticError):
            folder.init(reconfigure=True)
    assert seen == {signer} - {None}


def test_a_later_login_is_used_by_the_same_process(folder, signers):
    seen = signers("", {})
    folder.init()
    (folder.path / ".aws/credentials").write_text(keys("default", "later"))
    seen.clear()
    folder.state_manager().read()
    assert seen == {"later"}


def test_a_session_from_aws_login_is_refused_by_name(folder, signers):
    signers("", {"AWS_PROFILE": "console", "AWS_CONFIG_FILE": str(folder.path / "console")})
    (folder.path / "console").write_text("[profile console]\nlogin_session = arn:aws:iam::1:root\n")
    with pytest.raises(DiagnosticError, match="login_session"):
        folder.init()
