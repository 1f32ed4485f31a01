import json

import pytest

from iac_core.api import DiscoverRequest, Found, Stop, TypeListed, TypesChosen
from iac_core.diagnostics import DiagnosticError
from tests.support.bench import actions, errors, thing, warnings
from tests.support.command import iac_tui
from tests.support.folders import write

PART = "scripted_thing_part"


def discover(bench, *types, **request):
    return bench.run(bench.root.find.discover(DiscoverRequest(types, **request)))


def names(result):
    return [each.display_name for each in result.objects]


def importing(name, id):
    return f"import {{\n  to = scripted_thing.{name}\n  {id}\n}}\n"


def state_with(id):
    instance = {"schema_version": 0, "attributes": {"id": id, "name": id}}
    provider = 'provider["registry.opentofu.org/hashicorp/scripted"]'
    resource = {"mode": "managed", "type": "scripted_thing", "name": "x", "provider": provider}
    resources = [resource | {"instances": [instance]}]
    return json.dumps({"version": 4, "serial": 1, "lineage": "l", "resources": resources})


@pytest.mark.parametrize("protocol", [5, 6])
def test_children_are_listed_for_each_parent_and_follow_it(benches, protocol):
    bench = benches(lists=True, identity_version=0, protocol=protocol)
    bench.write('provider "scripted" {}\n')
    for id, parent in ("a", None), ("b", None), ("of-b", "b"), ("of-a", "a"):
        bench.world.edit(id, of=parent)
    result = discover(bench)
    assert names(result) == ["a", "of-a", "b", "of-b"]
    assert [each.parent and each.parent.display_name for each in result.objects][:2] == [None, "a"]


def test_a_child_type_alone_lists_its_parents_but_does_not_offer_them(bench):
    bench.world.edit("a")
    bench.world.edit("of-a", of="a")
    assert names(discover(bench, PART)) == ["of-a"]


def test_what_the_state_or_an_import_block_has_is_left_out_but_not_its_children(bench):
    bench.apply(thing("ours"))
    for id in "by-id", "by-identity", "by-id-2":
        bench.world.edit(id)
    bench.world.edit("part", of="ours")
    bench.write(
        thing("ours"),
        'variable "id" { default = "by-id" }\n',
        importing("one", "id = var.id"),
        importing("two", 'identity = { id = "by-identity" }'),
    )
    result = discover(bench)
    assert (names(result), result.managed) == (["by-id-2", "part"], 3)


def test_what_another_root_or_workspace_manages_is_left_out(bench):
    for id in "stray", "theirs", "staged":
        bench.world.edit(id)
    files = {
        "iac-tui.toml": "",
        "other/main.tf": 'terraform {\n  backend "local" {}\n}\n' + thing("x"),
        "other/terraform.tfstate": state_with("theirs"),
        "terraform.tfstate.d/staging/terraform.tfstate": state_with("staged"),
    }
    write(bench.folder, files)
    result = discover(bench)
    assert (names(result), warnings(result)) == (["stray"], [])


def test_a_root_whose_state_cannot_be_read_is_named(bench):
    bench.world.edit("stray")
    other = 'terraform {\n  backend "local" {}\n}\n'
    write(bench.folder, {"other/main.tf": other, "other/terraform.tfstate": "{"})
    result = discover(bench)
    assert names(result) == ["stray"]
    assert 'the root "other"' in result.diagnostics[0].detail


def test_it_only_reads(bench):
    bench.world.edit("a")
    before = sorted(bench.folder.rglob("*"))
    assert discover(bench, generate_config_out="found.tf").draft.adopted
    assert (bench.world.calls("apply"), sorted(bench.folder.rglob("*"))) == ([], before)


def test_a_type_that_fails_is_reported_and_the_rest_go_on(bench):
    bench.world.edit("a")
    bench.world.on("validate_list", fail="Forbidden", skip=1)
    finished = iac_tui(bench.folder, "discover")
    assert finished.code == 0
    assert f"{PART}  Forbidden" in finished.out
    assert "Found 1 object of 1 type" in finished.out


def test_the_command_fails_if_nothing_could_be_listed(bench):
    bench.world.on("list", fail="Forbidden")
    finished = iac_tui(bench.folder, "discover")
    assert finished.code == 1
    assert "Its parents, scripted_thing, could not all be listed" in finished.out


def test_a_silent_type_is_given_up_on_and_keeps_what_it_gave(bench):
    bench.world.edit("a")
    bench.world.edit("part", of="a")
    bench.world.on("list", PART, gate="never")
    result = discover(bench, patience=1.5)
    bench.world.open_gate("never")
    assert names(result) == ["a", "part"]
    assert "no answer for 1.5 s" in result.types[1].problem


def test_objects_are_told_as_they_come_and_a_stop_ends_the_listing(bench):
    bench.world.edit("a")
    bench.world.on("list", PART, gate="never")
    news = []
    run = bench.root.find.discover(DiscoverRequest(on_progress=news.append))
    bench.world.wait_for("list", PART)
    assert [type(each) for each in news[:2]] == [TypesChosen, Found]
    run.stop(Stop.GRACEFUL)
    with pytest.raises(DiagnosticError, match="Listing was stopped"):
        run.result(60)
    bench.world.open_gate("never")
    assert TypeListed("scripted_thing") in news


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["scripted_thnig"], 'Did you mean "scripted_thing"?'),
        (["scripted_other"], "Write an import block with its id, or its identity: id"),
        (["-timeout=soon"], "-timeout must be a duration"),
        (["-generate-config-out=main.tf"], "main.tf"),
        (["-generate-config-out=missing/found.tf"], "missing/found.tf"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_listed(bench, words, said):
    finished = iac_tui(bench.folder, "discover", *words)
    assert (finished.code, bench.world.calls("list")) == (1, [])
    assert said in " ".join(finished.err.split())


def test_the_file_has_readable_names_references_and_no_secret_and_plans_imports_only(bench):
    bench.world.edit("t-0a1b2c3d4e", name="t-0a1b2c3d4e", tags={"Name": "Web (EU)"})
    bench.world.edit("db", name='${x} "db"', value="t-0a1b2c3d4e", secret="hunter2-hunter2")
    finished = iac_tui(bench.folder, "discover", "-generate-config-out=found.tf")
    text = (bench.folder / "found.tf").read_text()
    assert "= scripted_thing.web_eu.id" in text
    assert "hunter2" not in text + finished.text
    assert "x_db_secret" in finished.out
    bench.write_files({"terraform.tfvars": 'x_db_secret = "hunter2-hunter2"\n'})
    plan = bench.plan()
    assert (errors(plan), actions(plan)) == ([], {})
    assert [bool(change.importing) for change in plan.changes] == [True, True]
    assert names(discover(bench)) == []


def test_a_name_that_is_taken_is_not_given_again(bench):
    bench.apply(thing("web"))
    bench.world.edit("other", name="web")
    (drafted,) = discover(bench, generate_config_out="found.tf").draft.adopted
    assert drafted.name.name == "web_2"


def test_an_object_that_cannot_be_imported_is_named_and_the_others_get_code(bench):
    bench.world.edit("a")
    bench.world.edit("b")
    bench.world.on("import", skip=1, fail="Forbidden")
    finished = iac_tui(bench.folder, "discover", "-parallelism=1", "-generate-config-out=found.tf")
    assert "Wrote 1 import to found.tf" in finished.out
    assert "scripted_thing b  Forbidden" in finished.out


def test_an_object_is_drafted_for_the_provider_configuration_that_found_it(bench):
    bench.world.edit("a")
    bench.write('provider "scripted" {\n  alias = "eu"\n}\n')
    (drafted,) = discover(bench, generate_config_out="found.tf").draft.adopted
    assert "provider = scripted.eu" in drafted.resource
    assert "provider = scripted.eu" in drafted.import_block


def test_every_kind_of_import_says_which_related_objects_it_leaves(bench):
    bench.world.edit("a")
    bench.world.edit("part", of="a")
    bench.write(thing("a"), importing("a", 'id = "a"'))
    planned = iac_tui(bench.folder, "plan")
    bench.write(thing("a"))
    imported = iac_tui(bench.folder, "import", "scripted_thing.a", "a")
    bench.world.edit("b")
    bench.world.edit("part", of="b")
    drafted = iac_tui(bench.folder, "discover", "-generate-config-out=f.tf", "scripted_thing")
    for finished in planned, imported, drafted:
        assert finished.code == 0
        assert f"{PART} part, of " in finished.text


def test_a_related_object_that_is_imported_too_is_not_mentioned(bench):
    bench.world.edit("a")
    bench.world.edit("part", of="a")
    assert iac_tui(bench.folder, "discover", "-generate-config-out=found.tf").err == ""
    assert warnings(bench.plan()) == []


def test_a_guide_says_what_identifies_a_type(bench):
    listed, other, unknown = (
        bench.run(bench.root.find.guide(type)) for type in (PART, "scripted_other", "nothing")
    )
    assert (listed.can_be_listed, other.can_be_listed, unknown) == (True, False, None)
    assert [part.name for part in other.identity] == ["id"]
