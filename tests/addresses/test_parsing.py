import pytest

from iac_core.addresses.parsing import (
    parse_config_address,
    parse_instance,
    parse_module,
    parse_provider_address,
    parse_provider_source,
    parse_target,
)
from iac_core.addresses.references import ReferenceKind, reference
from iac_core.addresses.resources import ROOT, InstanceAddress, Mode, ResourceName
from iac_core.addresses.scanning import scan
from iac_core.diagnostics import DiagnosticError


@pytest.mark.parametrize(
    "text", ["a.b", "data.a.b[0]", 'module.m["x.y"].module.n[2].ephemeral.a.b', "module.é-1"]
)
def test_a_target_reads_back_as_it_is_written(text):
    assert str(parse_target(text)) == text


@pytest.mark.parametrize("key", ["", '"]', "a\\b\n\t", "${x} %{y}", "$${x}", "\x1b\U000e0001", "0"])
def test_any_key_survives_the_round_trip(key):
    address = InstanceAddress(ROOT.child("m", key), ResourceName(Mode.MANAGED, "a", "b"), key)
    assert parse_instance(str(address)) == address


@pytest.mark.parametrize(
    "text", ["", "a", "module", "a.b.c", "a.b[k]", "a.b[-1]", "a.b[0][1]", "data.a", "a.1", 'a.b["']
)
def test_anything_else_is_refused(text):
    with pytest.raises(DiagnosticError, match="Invalid address"):
        parse_target(text)


def test_each_kind_of_address_refuses_the_others():
    assert parse_module("") == ROOT
    assert str(parse_config_address("module.m[0].a.b[1]")) == "module.m.a.b"
    for parse, text in ((parse_module, "a.b"), (parse_instance, "module.m")):
        with pytest.raises(DiagnosticError, match="is needed here"):
            parse(text)


def test_provider_addresses_are_read_in_their_old_form_too():
    text = 'module.m.provider["example.com:8443/acme/x"].east["k"]'
    assert str(parse_provider_address(text)) == text
    old = parse_provider_address("provider.aws.east")
    assert str(old) == 'provider["registry.opentofu.org/-/aws"].east'


@pytest.mark.parametrize(
    ("text", "expected"),
    [("aws", "h.io/hashicorp/aws"), ("Acme/X", "h.io/acme/x"), ("X.io:443/a/b", "x.io/a/b")],
)
def test_a_provider_source_is_completed_and_normalised(text, expected):
    assert str(parse_provider_source(text, "h.io")) == expected


@pytest.mark.parametrize("text", ["", "a//b", "a/b_c", "../a/b", "a/terraform-provider-x"])
def test_a_wrong_provider_source_is_refused(text):
    with pytest.raises(DiagnosticError, match="Invalid provider source"):
        parse_provider_source(text, "h.io")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("var.a.b", (ReferenceKind.VARIABLE, "a", "None", None, "", 1)),
        ("tofu.workspace", (ReferenceKind.TERRAFORM, "workspace", "None", None, "", 1)),
        ("self.id", (ReferenceKind.SELF, "", "None", None, "", 0)),
        ("a.b[0].id", (ReferenceKind.RESOURCE, "b", "a.b", 0, "", 1)),
        ("resource.var.b", (ReferenceKind.RESOURCE, "b", "var.b", None, "", 2)),
        ('data.a.b["k"]', (ReferenceKind.RESOURCE, "b", "data.a.b", "k", "", 2)),
        ("module.m[1].out.x", (ReferenceKind.MODULE, "m", "None", 1, "out", 1)),
    ],
)
def test_a_reference_says_what_it_names(text, expected):
    r = reference(scan(text))
    assert (r.kind, r.name, str(r.resource), r.key, r.output, r.used) == expected


@pytest.mark.parametrize("text", ["var", 'local["a"]', "data.a", "word", "module.m[0][1]", "arg.x"])
def test_an_incomplete_reference_is_refused(text):
    with pytest.raises(DiagnosticError):
        reference(scan(text))
