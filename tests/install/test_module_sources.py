import pytest

from iac_core.diagnostics import DiagnosticError
from iac_core.install.modules.sources import parse_module_source

RECORDED = {
    "./a/../b/": "./b",
    ".\\a\\b": "./a/b",
    "../../a": "../../a",
    "acme/net/aws": "default.test/acme/net/aws",
    "Host.test:443/acme/net/aws//modules/./a": "host.test/acme/net/aws//modules/a",
    "github.com/acme/net": "git::https://github.com/acme/net.git",
    "github.com/acme/net.git//a?ref=v1": "git::https://github.com/acme/net.git//a?ref=v1",
    "github.com/acme/net/modules//a": "git::https://github.com/acme/net.git//modules/a",
    "git@host.test:acme/net.git//a?ref=v1&depth=1": (
        "git::ssh://git@host.test/acme/net.git//a?depth=1&ref=v1"
    ),
    "git::git@host.test:acme/net": "git::ssh://git@host.test/acme/net",
    "git::/srv/net.git//a": "git::file:///srv/net.git//a",
    "https://host.test/net.zip?next=//a": "https://host.test/net.zip?next=//a",
    "git@host.test:my net//a": "git::ssh://git@host.test/my%20net//a",
    "git::codecommit::eu-west-1://net//a": "git::codecommit::eu-west-1://net//a",
    "b.s3.amazonaws.com/m.zip": "s3::https://s3.amazonaws.com/b/m.zip",
    "b.s3.eu-west-1.amazonaws.com/m//a": "s3::https://s3.eu-west-1.amazonaws.com/b/m//a",
    "s3-eu-west-1.amazonaws.com/b/x/m.zip": "s3::https://s3-eu-west-1.amazonaws.com/b/x/m.zip",
    "www.googleapis.com/storage/v1/b/m.zip": "gcs::https://www.googleapis.com/storage/v1/b/m.zip",
    "/srv/net": "file:///srv/net",
}


@pytest.mark.parametrize(("written", "recorded"), RECORDED.items())
def test_a_source_is_recorded_as_opentofu_spells_it(written, recorded):
    assert str(parse_module_source(written, "default.test")) == recorded


@pytest.mark.parametrize(
    "text",
    ["", "modules/a", "acme/net/aws//../a", "git::--upload-pack=x", "github.com/a", "git::/a\nb"],
)
def test_what_is_no_source_is_refused(text):
    with pytest.raises(DiagnosticError, match="Invalid module source"):
        parse_module_source(text, "default.test")
