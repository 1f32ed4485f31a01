import pytest

from tests.support.bench import actions, errors
from tests.support.command import iac_tui
from tests.support.configurations import block
from tests.support.folders import messages, write


def listing(name, *lines, type="scripted_thing"):
    return block(f'list "{type}" "{name}"', "provider = scripted", *lines)


def config(*lines):
    return block("config", *lines)


def query(bench, text, *flags):
    write(bench.folder, {"find.tfquery.hcl": text})
    return iac_tui(bench.folder, "query", *flags)


def found(finished):
    assert finished.code == 0, finished.text
    results = (each["list_resource_found"] for each in messages(finished, "list_resource_found"))
    return [(each["address"].rpartition(".")[2], each["display_name"]) for each in results]


@pytest.fixture(autouse=True)
def objects(bench):
    for id in "a1", "a2", "b1":
        bench.world.edit(id)
    bench.world.edit("part", of="a2")


def test_a_list_takes_variables_and_locals_from_both_kinds_of_file(bench):
    write(bench.folder, {"more.tf": "locals { most = 1 }\n"})
    text = 'variable "start" {}\n' + listing(
        "x", "limit = local.most", config("prefix = var.start")
    )
    assert found(query(bench, text, "-json", "-var=start=a")) == [("x", "a1")]


def test_a_list_can_be_repeated_for_what_another_found(bench):
    names = "locals { names = toset(list.scripted_thing.all.data[*].display_name) }\n"
    each = "for_each = local.names", config("thing_name = each.key")
    text = names + listing("parts", *each, type="scripted_thing_part") + listing("all")
    assert found(query(bench, text, "-json"))[0] == ('parts["a2"]', "part")


def test_a_file_with_a_byte_order_mark_and_crlf_lists_the_same(bench):
    text = "\ufeff" + listing("x", config('prefix = "b"')).replace("\n", "\r\n").rstrip()
    assert found(query(bench, text, "-json")) == [("x", "b1")]


def test_an_object_that_two_lists_find_is_imported_once(bench):
    text = listing("all") + listing("some", config('prefix = "a"'))
    assert query(bench, text, "-generate-config-out=found.tf").code == 0
    assert len(bench.world.calls("import")) == 3
    plan = bench.plan()
    assert (errors(plan), actions(plan)) == ([], {})
    assert [c.address.instance.resource.name for c in plan.changes] == ["all_0", "all_1", "all_2"]


def test_no_secret_is_printed_or_written(bench):
    bench.world.edit("a1", secret="hunter2-hunter2", value="pg://me:hunter2-hunter2@db")
    text = listing("all", "include_resource = true")
    finished = query(bench, text, "-json", "-generate-config-out=found.tf")
    assert len(found(finished)) == 3
    assert "hunter2" not in finished.text + (bench.folder / "found.tf").read_text()


def test_a_list_that_fails_leaves_the_others_and_writes_no_file(bench):
    bench.world.on("list", "scripted_thing_part", fail="Forbidden")
    text = listing("all") + listing("p", config('thing_name = "x"'), type="scripted_thing_part")
    finished = query(bench, text, "-generate-config-out=found.tf")
    assert (finished.code, finished.out.count("list.scripted_thing.all")) == (1, 3)
    assert "Forbidden" in finished.err
    assert not (bench.folder / "found.tf").exists()


def test_other_commands_do_not_read_query_files(bench):
    write(bench.folder, {"find.tfquery.hcl": "list {"})
    assert iac_tui(bench.folder, "plan").code == 0


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("list {", "find.tfquery.hcl:1"),
        ('resource "a" "b" {}\n', "Unsupported block type"),
        ('list "scripted_thing" "x" {}\n', 'Missing "provider" argument'),
        (listing("x") * 2, "Duplicate list block"),
        (listing("x", type="scripted_other"), "Import it by its id"),
        (listing("x", type="scripted_thing_part"), "config block that sets thing_name"),
        (listing("x", config("size = 1")), "Unsupported argument"),
        (listing("x", "limit = -1"), "Invalid limit argument"),
        (listing("x", 'include_resource = "yes"'), "Invalid include_resource argument"),
        (listing("x", "count = length(list.scripted_thing.y.data)"), "undeclared list"),
        (listing("x", "count = length(list.scripted_thing.x.data)"), "Dependency cycle"),
    ],
    ids=lambda text: text[:30],
)
def test_a_mistake_is_shown_at_its_line(bench, text, said):
    finished = query(bench, text)
    assert (finished.code, bench.world.calls("list")) == (1, [])
    assert said in finished.err
    assert "at find.tfquery.hcl:" in finished.err
