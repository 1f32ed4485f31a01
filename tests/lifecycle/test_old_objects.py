"""Objects that a state holds in another shape, or under another name, than the engine expects."""

import pytest

from iac_core.state.file.codec import decode_state
from iac_core.state.removed_attributes import pruned
from iac_core.values.types import DYNAMIC, NUMBER, list_of, map_of, object_of, set_of
from tests.support.command import iac_tui
from tests.support.folders import write

_INNER = object_of({"n": NUMBER})


@pytest.mark.parametrize(
    ("type", "stored", "kept"),
    [
        (_INNER, '{"n":0.10000000000000000000001,"old":1}', '{"n":0.10000000000000000000001}'),
        (list_of(_INNER), '[{"n":1,"old":1},null]', '[{"n":1},null]'),
        (set_of(_INNER), '[{"old":1}]', "[{}]"),
        (map_of(_INNER), '{"any":{"n":1,"old":1}}', '{"any":{"n":1}}'),
        (object_of({"a": DYNAMIC}), '{"a":{"old":1}}', '{"a":{"old":1}}'),
        (_INNER, "[1]", "[1]"),
    ],
)
def test_pruning_drops_only_attributes_that_the_type_lacks(type, stored, kept):
    assert pruned(stored.encode(), type) == kept.encode()


def applied(folder, text):
    assert iac_tui(write(folder, {"main.tf": text}), "apply", "-auto-approve").code == 0
    return folder / "terraform.tfstate"


def test_an_attribute_that_the_schema_has_lost_is_dropped(tmp_path):
    path = applied(tmp_path, 'resource "terraform_data" "a" { input = "kept" }')
    path.write_text(path.read_text().replace('"attributes":{', '"attributes":{"old":1,'))
    assert '"old"' in path.read_text()
    assert iac_tui(tmp_path, "plan", "-detailed-exitcode").code == 0
    assert "kept" in iac_tui(tmp_path, "state", "show", "terraform_data.a").out


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ('resource "terraform_data" "a" { count = 1 }', "terraform_data.a[0]"),
        (
            'resource "terraform_data" "b" {}\n'
            "moved {\n from = terraform_data.a\n to = terraform_data.b\n}",
            "terraform_data.b",
        ),
    ],
)
def test_nothing_is_imported_where_an_object_is_about_to_move(tmp_path, text, address):
    path = applied(tmp_path, 'resource "terraform_data" "a" {}')
    before = path.read_bytes()
    finished = iac_tui(write(tmp_path, {"main.tf": text}), "import", address, "other")
    assert (finished.code, path.read_bytes()) == (1, before)
    assert "already managed" in finished.err


def test_an_object_with_an_infinite_number_is_not_made(tmp_path):
    write(tmp_path, {"main.tf": 'resource "terraform_data" "a" { input = [1, log(0, 10)] }'})
    finished = iac_tui(tmp_path, "apply", "-auto-approve")
    assert (finished.code, "infinite number" in finished.err) == (1, True)
    assert iac_tui(tmp_path, "state", "list").out.strip() == ""
    assert "in flight" not in iac_tui(tmp_path, "plan").text


def test_an_infinite_output_is_refused_before_anything_is_applied(tmp_path):
    write(tmp_path, {"main.tf": 'output "o" { value = { a = log(0, 10) } }'})
    finished = iac_tui(tmp_path, "apply", "-auto-approve")
    assert finished.code == 1
    assert "main.tf:1" in finished.err
    assert not (tmp_path / "terraform.tfstate").exists()


def test_the_keys_in_an_old_states_dependencies_are_dropped(tmp_path):
    path = applied(tmp_path, 'resource "terraform_data" "a" {}')
    old = '"dependencies":["module.m[0].terraform_data.b"],"attributes":'
    state = decode_state(path.read_text().replace('"attributes":', old).encode(), "old")
    (stored,) = state.objects.values()
    assert stored.dependencies == ("module.m.terraform_data.b",)


@pytest.mark.parametrize(
    ("address", "code"), [("terraform_data.new", 0), ("module.b.terraform_data.new", 1)]
)
def test_an_import_never_blocks_a_move_that_is_pending(tmp_path, address, code):
    new = 'resource "terraform_data" "new" {}\n'
    module = (
        'resource "terraform_data" "kept" {}\n'
        'data "terraform_remote_state" "d" {\n backend = "local"\n config = { path = "other" }\n}\n'
    )
    write(tmp_path, {"other": '{"version":4,"lineage":"l"}', "m/main.tf": module})
    old = 'module "a" { source = "./m" }'
    iac_tui(write(tmp_path, {"main.tf": old}), "init")
    applied(tmp_path, old)
    root = 'module "b" { source = "./m" }\nmoved {\n from = module.a\n to = module.b\n}\n'
    iac_tui(write(tmp_path, {"main.tf": root + new, "m/main.tf": module + new}), "init")
    finished = iac_tui(tmp_path, "import", address, "id")
    assert (finished.code, "would block a move" in finished.err) == (code, bool(code))
    plan = iac_tui(tmp_path, "plan")
    assert plan.code == 0 and "0 to destroy" in plan.text
