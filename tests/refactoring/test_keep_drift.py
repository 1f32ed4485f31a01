"""`keep-drift` writes an outside change into the literal that it came from, and nothing else."""

import pytest

from iac_core.diagnostics import DiagnosticError
from tests.support.bench import actions, thing
from tests.support.refactoring import sources

VARIABLE = 'variable "v" { default = "unused" }\n'


def drifted(bench, files, name="a", **attributes):
    bench.write_files({"main.tf": ""} | files)
    bench.apply()
    bench.world.edit(bench.attributes(name)["id"], **attributes)
    return sources(bench.folder)


def keep(bench, address="scripted_thing.a", **options):
    # A proof reuses the last refresh, as it does in the app.
    bench.plan()
    refactoring = bench.run(bench.root.refactor.keep_drift(address, **options))
    bench.run(bench.root.refactor.write(refactoring))
    return refactoring


def undo(bench):
    bench.run(bench.root.refactor.write(bench.run(bench.root.refactor.undo())))


# In each, @ marks the literal that is rewritten.
HOMES = {
    "block": {"main.tf": thing("a", 'value = "@" # why')},
    "local": {
        "main.tf": 'locals { v = { k = "@", l = "old" } }\n' + thing("a", "value = local.v.k")
    },
    "default": {"main.tf": 'variable "v" { default = "@" }\n' + thing("a", "value = var.v")},
    "variable file": {
        "main.tf": VARIABLE + thing("a", "value = var.v"),
        "terraform.tfvars": 'v = "old"',
        "z.auto.tfvars": '\ufeff# é\r\nv = "@" # wins',
    },
    "JSON variable file": {
        "main.tf": VARIABLE + thing("a", "value = var.v"),
        "terraform.tfvars.json": '{"v": "@"}',
    },
    "branch": {"main.tf": thing("a", 'value = 1 > 2 ? "old" : "@"')},
    "heredoc": {"main.tf": thing("a", "value = <<-E\n    @\n  E")},
    "heredoc with CRLF": {"main.tf": thing("a", "value = <<E\n@\nE").replace("\n", "\r\n")},
}
ENDS = {"heredoc": "\n", "heredoc with CRLF": "\r\n"}


def filled(files, word):
    return {name: text.replace("@", word) for name, text in files.items()}


@pytest.mark.parametrize("home", HOMES)
def test_only_the_literal_changes_and_undo_restores_it(bench, home):
    before = drifted(bench, filled(HOMES[home], "old"), value="new ${x}" + ENDS.get(home, ""))
    keep(bench)
    word = "new ${x}" if "JSON" in home else "new $${x}"
    after = {name: text.encode() for name, text in filled(HOMES[home], word).items()}
    assert sources(bench.folder) == before | after
    assert actions(bench.plan()) == {}
    undo(bench)
    assert sources(bench.folder) == before


def test_a_literal_in_a_module_call_is_found_by_the_instances_key(bench):
    call = (
        'module "m" {\n  source = "./m"\n  for_each = { x = "old", y = "@" }\n  v = each.value\n}'
    )
    files = {"main.tf": call, "m/main.tf": VARIABLE + thing("a", "value = var.v")}
    drifted(bench, filled(files, "old"), 'module.m["y"].a', value="new")
    keep(bench, "module.m")
    assert (bench.folder / "main.tf").read_text() == call.replace("@", "new")


def test_keys_are_added_and_removed_beside_their_comments(bench):
    tags = 'tags = {\n    a = "1" # stays\n    @\n  }'
    drifted(
        bench, {"main.tf": thing("a", tags.replace("@", 'b = "2"'))}, tags={"a": "1", "c d": "3"}
    )
    keep(bench)
    assert (bench.folder / "main.tf").read_text() == thing("a", tags.replace("@", '"c d" = "3"'))


def test_other_objects_that_would_change_are_listed(bench):
    users = "".join(thing(name, "value = local.v") for name in "ab")
    drifted(bench, {"main.tf": 'locals { v = "old" }\n' + users}, value="new")
    (proof,) = keep(bench).proofs
    assert [str(change.address) for change in proof.others] == ["scripted_thing.b"]
    assert actions(bench.plan()) == {"b": "update"}


@pytest.mark.parametrize(
    ("line", "options", "note"),
    [
        ('value = upper("old")', {}, "value is not set by a literal value"),
        ('secret = "old"', {}, "secret is secret"),
        ('value = "old"', {"ignore": True}, ""),
    ],
)
def test_ignore_changes_stands_in_for_a_literal(bench, line, options, note):
    name = line.split()[0]
    drifted(bench, {"main.tf": thing("a", line)}, **{name: "hunter2-new"})
    assert note in "".join(keep(bench, **options).notes)
    text = (bench.folder / "main.tf").read_text()
    assert line in text
    assert f"ignore_changes = [{name}]" in text
    assert "hunter2" not in text
    assert actions(bench.plan()) == {}


def test_an_edit_of_the_users_own_is_not_taken_for_drift(bench):
    drifted(bench, {"main.tf": thing("a", 'value = "old"', 'tags = { k = "1" }')}, value="new")
    bench.write_files({"main.tf": thing("a", 'value = "old"', 'tags = { k = "2" }')})
    keep(bench)
    assert (bench.folder / "main.tf").read_text() == thing(
        "a", 'value = "new"', 'tags = { k = "2" }'
    )
    with pytest.raises(DiagnosticError, match="No drift to keep"):
        keep(bench)


def test_what_the_provider_derives_from_a_literal_is_not_ignored(bench):
    text = thing("a", 'value = "@"', label="derives")
    drifted(bench, {"main.tf": text.replace("@", "old")}, value="new", zone="new")
    keep(bench)
    assert (bench.folder / "main.tf").read_text() == text.replace("@", "new")
