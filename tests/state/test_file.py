import json

import pytest
from msgspec.structs import replace

from iac_core import LANGUAGE_VERSION
from iac_core.addresses.parsing import parse_provider_address
from iac_core.diagnostics import DiagnosticError
from iac_core.state.file.codec import decode_state, digest, encode_state, same_content
from iac_core.state.model import State, StoredOutput
from tests.support.states import Folder, at, state_of, thing

PROVIDER = 'provider["terraform.io/builtin/terraform"]'
CONFIGURATION = """
variable "size" {
  default = 11
  validation {
    condition     = var.size > 0
    error_message = "Too small."
  }
}
resource "terraform_data" "counted" {
  count = var.size
  input = { secret = sensitive("<é>"), number = 0.1 + count.index, big = 1e30 }
  lifecycle { create_before_destroy = true }
}
resource "terraform_data" "keyed" {
  for_each = toset(["a \\"b\\"", "$${c}"])
  input    = [terraform_data.counted[0].id]
}
check "fails" {
  assert {
    condition     = var.size < 0
    error_message = "Never."
  }
}
output "set" { value = toset([{ a = 1.5, b = null }]) }
output "secret" {
  value     = tomap({ a = "x" })
  sensitive = true
}
"""


def document(**instance):
    entry = {"schema_version": 0, "attributes": {"id": "a"}, "sensitive_attributes": []} | instance
    resource = {"mode": "managed", "type": "t", "name": "n", "provider": PROVIDER}
    return {
        "version": 4,
        "terraform_version": LANGUAGE_VERSION,
        "serial": 3,
        "lineage": "oak",
        "outputs": {"o": {"value": 1, "type": "number"}},
        "resources": [resource | {"instances": [entry]}],
        "check_results": None,
    }


def read(content):
    return decode_state(json.dumps(content).encode(), "s.tfstate")


def rewritten(content):
    return json.loads(encode_state(read(content)))


def essentials(data):
    content = json.loads(data)
    content["check_results"].sort(key=str)
    for resource in content["resources"]:
        for instance in resource["instances"]:
            instance.pop("identity_schema_version", None)
    return content | {"terraform_version": ""}


@pytest.mark.parametrize("program", ["tofu", "terraform"])
def test_a_peers_state_is_rewritten_as_it_was_and_leaves_the_peer_nothing_to_do(tmp_path, program):
    folder, path = Folder(tmp_path), tmp_path / "terraform.tfstate"
    (tmp_path / "main.tf").write_text(CONFIGURATION)
    folder.tofu("apply", "-auto-approve", program=program)
    theirs = path.read_bytes()
    path.write_bytes(encode_state(decode_state(theirs, "s")))
    assert essentials(path.read_bytes()) == essentials(theirs)
    folder.tofu("plan", "-detailed-exitcode", program=program)


def test_unknown_fields_survive_at_every_level():
    content = document(later={"a": [1]}, identity_schema_version=2, identity={"arn": "x"})
    checked = {"object_addr": "check.c", "status": "pass", "later": 5}
    check = {"object_kind": "check", "config_addr": "check.c", "status": "pass", "later": 4}
    content |= {"later": 1, "check_results": [check | {"objects": [checked]}]}
    content["outputs"]["o"]["later"] = 2
    content["resources"][0]["later"] = None
    assert rewritten(content) == content


def test_provider_keys_are_kept_with_each_instance():
    keyed = parse_provider_address(f'module.m.{PROVIDER}.by_region["eu"]')
    state = State(
        objects={
            at("t.n[0]"): thing(provider=keyed),
            at("t.n[0]", "00c0ffee"): thing(provider=keyed),
        }
    )
    (resource,) = json.loads(encode_state(state))["resources"]
    assert "provider" not in resource and resource["instances"][1]["provider"] == str(keyed)
    assert decode_state(encode_state(state), "s").objects == state.objects


@pytest.mark.parametrize("program", ["tofu", "terraform"])
def test_a_resource_that_is_changing_provider_stays_readable(tmp_path, program):
    folder, state = Folder(tmp_path), state_of("t.n[1]")
    new = replace(thing().provider, alias="new")
    state.objects |= {at("t.n[0]"): thing(provider=new), at("t.n[0]", "00c0ffee"): thing()}
    folder.state_manager().write(state)
    assert {stored.provider for stored in folder.state_manager().read().objects.values()} == {new}
    assert folder.tofu("state", "list", program=program).stdout.split() == ["t.n[0]", "t.n[1]"]


def test_objects_from_terraform_0_12_are_read():
    content = document(attributes=None, attributes_flat={"id": "a"})
    content["resources"][0] |= {"provider": "module.m.provider.aws.west", "each": "list"}
    stored = read(content).objects[at("t.n")]
    assert str(stored.provider) == 'module.m.provider["registry.opentofu.org/-/aws"].west'
    assert (stored.attributes, stored.flat_attributes) == (None, {"id": "a"})
    assert read(rewritten(content)).objects[at("t.n")] == stored


def test_a_byte_order_mark_and_windows_line_ends_make_no_difference():
    saved = b"\xef\xbb\xbf" + json.dumps(document(), indent=2).replace("\n", "\r\n").encode()
    assert decode_state(saved, "s") == read(document())


def twice():
    content = document()
    content["resources"] *= 2
    return content


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (json.dumps(document())[:90], "damaged"),
        ("[]", "damaged"),
        ("{}", "damaged"),
        ('{"version":4,"x":' + "[" * 200_000, "damaged"),
        (json.dumps(document() | {"version": 99}), "too new.*99"),
        ('{"version": 3, "modules": []}', "too old"),
        (json.dumps(twice()), r"t\.n is in it twice"),
        (json.dumps(document(status="odd")), "damaged"),
        (json.dumps(document(deposed="x")), "deposed"),
        (json.dumps(document(provider=PROVIDER)), "one provider"),
        (json.dumps(document()).replace("provider[", "provider("), "damaged"),
        (json.dumps(document(sensitive_attributes=[[{"type": "index", "value": 1}]])), "damaged"),
        (json.dumps(document() | {"outputs": {"o": {"value": 1, "type": "odd"}}}), "damaged"),
        (
            json.dumps(document() | {"outputs": {"o": {"value": "hunter2", "type": "number"}}}),
            '"o"',
        ),
    ],
    ids=lambda value: value[-12:],
)
def test_what_cannot_be_read_is_refused_by_name(data, message):
    with pytest.raises(DiagnosticError, match=message) as refusal:
        decode_state(data.encode(), "s.tfstate")
    assert "s.tfstate" in str(refusal.value) and "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    ("a", "b", "same"),
    [
        (b'{"a":"<","b":1.5}', b'{ "b": 1.5, "a": "\\u003c" }', True),
        (b'{"a":1}', b'{"a":true}', False),
        (b'{"a":0.10000000000000000001}', b'{"a":0.10000000000000000002}', False),
    ],
)
def test_content_is_compared_by_meaning(a, b, same):
    first, second = (State(objects={at("t.n"): replace(thing(), attributes=x)}) for x in (a, b))
    assert same_content(first, second) is same


def test_an_output_of_one_is_not_an_output_of_true():
    one, true = (State(outputs={"o": StoredOutput(value)}) for value in (1, True))
    assert not same_content(one, true)


def test_the_digest_follows_content_and_serial_but_not_order():
    state = state_of("t.a", "t.b")
    assert digest(State()) == ""
    assert digest(state) == digest(state_of("t.b", "t.a"))
    assert len({digest(state), digest(replace(state, serial=1)), digest(state_of("t.a"))}) == 3


def test_malformed_json_is_placed_by_its_line():
    with pytest.raises(DiagnosticError, match="trailing comma in object on line 4"):
        decode_state(b'{\n  "version": 4,\n  "serial": 1,\n}\n', "a.tfstate")
