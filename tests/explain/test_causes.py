import pytest

from iac_core.addresses.parsing import parse_instance, parse_target
from iac_core.diagnostics import DiagnosticError
from iac_core.plans.model import PlanMode
from iac_core.state.edits import Remove, SetTainted
from tests.support.app import data

A, B = "terraform_data.a", "terraform_data.b"


def variable(name, default, more=""):
    return f'variable "{name}" {{\n default = {default}\n {more}\n}}\n'


def local(name, value):
    return f"locals {{\n {name} = {value}\n}}\n"


def takes(expression, name="a"):
    return data(name, f"input = {expression}")


def file(name, content):
    return f'resource "files_file" "{name}" {{\n path = "{name}.txt"\n content = {content}\n}}\n'


TWO = variable("x", '"one"') + variable("y", '"uno"')
# The configuration, what is replaced in it, and the cause with a record and without one.
EDITS = {
    "literal": (takes('"one"'), f"{A}.input was edited"),
    "variable": (TWO + takes('"${var.y}-${var.x}"'), "var.x changed"),
    "local": (local("l", '"one"') + takes("[local.l]"), "local.l was edited"),
    "merged": (
        local("m", '{ a = "one" }') + local("n", '{ b = "b" }') + takes("merge(local.n, local.m)"),
        "local.m was edited",
    ),
    "loop": (
        local("m", '{ a = { v = "one" } }') + takes("[for each in local.m : each.v]"),
        "local.m was edited",
    ),
    "branch": (TWO + takes('var.y == "uno" ? var.x : "other"'), "var.x changed"),
    "lookup": (
        local("m", '{ k = "one" }') + takes('lookup(local.m, "k", "")'),
        "local.m was edited",
    ),
    "resource": (TWO + takes("var.x", "b") + takes(f"{B}.input"), "var.x changed"),
    "unknown": (TWO + takes("var.x", "b") + takes(f"{B}.output"), "var.x changed"),
    "splat": (
        TWO + data("b", "count = 2\ninput = var.x") + takes(f"element({B}[*].input, 3)"),
        "var.x changed",
    ),
    "trigger": (
        TWO + takes("var.x", "b") + data("a", f"lifecycle {{ replace_triggered_by = [{B}] }}"),
        "var.x changed",
    ),
}


@pytest.mark.parametrize(("text", "cause"), EDITS.values(), ids=EDITS)
def test_an_edit_is_certain_on_record_and_only_probable_without(site, text, cause):
    site.applied(text)
    site.edit('"one"', '"two"')
    assert site.causes()[A] == cause
    site.record.unlink()
    assert site.causes()[A] == f"probably: {cause}"


def test_the_chain_has_a_place_at_each_step_and_ends_where_the_value_was_given(site):
    site.write(
        'variable "size" {}\n' + takes("var.size") + f'output "id" {{ value = {A}.output }}',
        "m/m.tf",
    )
    site.write('\nx = "small"', "terraform.tfvars")
    site.applied(
        'variable "x" {}\nlocals { all = { k = { size = var.x } } }\n'
        'module "m" {\n source = "./m"\n for_each = local.all\n size = each.value.size\n}\n'
        + data("b", 'triggers_replace = module.m["k"].id')
    )
    site.edit("small", "large", "terraform.tfvars")
    assert site.chain(B) == [
        "Because var.x changed  (a variable)",
        "  triggers_replace forces the replacement  main.tf:9",
        '  ← module.m["k"].output.id  m/m.tf:5',
        f'  ← module.m["k"].{A}.output is not known until the object is updated  m/m.tf:2',
        f'  ← module.m["k"].{A}.input  m/m.tf:3',
        '  ← module.m["k"].var.size  main.tf:6',
        "  ← module.m.for_each.k.size  main.tf:5",
        "  ← local.all.k.size  main.tf:2",
        "  ← var.x  terraform.tfvars:2",
    ]
    assert site.told(f'module.m["k"].{A}')[-2:] == ["Leads to", f"  → {B}"]


def test_an_edit_to_one_entry_is_not_blamed_for_another(site):
    site.applied(TWO + local("m", '{ a = var.x, b = "old" }') + takes("upper(local.m.a)"))
    site.edit('"one"', '"two"')
    site.edit('"old"', '"new", c = 1')
    assert [str(trail.cause) for trail in site.why(A).trails] == ["var.x changed"]


@pytest.mark.parametrize(
    ("expression", "word"), [('"${var.x}${var.y}"', ""), ("max(var.x, var.y)", "probably: ")]
)
def test_of_two_changes_only_those_that_cannot_have_been_lost_are_certain(site, expression, word):
    site.applied(variable("x", 11) + variable("y", 12) + takes(expression))
    site.edit("= 1", "= 2")
    causes = [str(trail.cause) for trail in site.why(A).trails]
    assert causes == [f"{word}var.x changed", f"{word}var.y changed"]


def test_a_record_of_another_state_is_not_used(site):
    site.applied(takes('"one"') + data("b"))
    site.run(site.root.state.edit(Remove((parse_target(B),))))
    site.edit('"one"', '"two"')
    assert site.causes() == {
        A: f"probably: {A}.input was edited",
        B: f"{B} is missing from the state",
    }


def test_drift_is_the_cause_of_its_own_undoing_and_of_what_follows(site):
    site.applied(file("f", '"kept"') + file("g", '"gone"') + takes("files_file.g.id"))
    site.write("changed", "f.txt")
    (site.folder / "g.txt").unlink()
    assert site.causes()["files_file.f"] == "files_file.f was changed outside"
    assert site.causes()["files_file.g"] == "files_file.g was deleted outside"


def test_a_tainted_object_is_not_replaced_because_of_drift(site):
    site.applied(file("f", '"kept"'))
    site.write("changed", "f.txt")
    address = parse_instance("files_file.f")
    site.run(site.root.state.edit(SetTainted(address, True)))
    said = " ".join(site.told("files_file.f"))
    assert "is tainted" in said and "outside" not in said


def test_a_data_source_is_the_cause_unless_it_is_asked_something_else(site):
    site.write("first", "one")
    site.write("second", "two")
    site.applied(
        TWO + 'data "files_file" "d" { path = var.x }\n' + takes("data.files_file.d.content")
    )
    site.write("edited", "one")
    assert site.causes() == {A: "data.files_file.d read something new"}
    site.edit('"one"', '"two"')
    assert site.causes() == {A: "var.x changed"}


def test_a_file_that_is_read_is_only_ever_probable(site):
    site.write("first", "note")
    site.applied(takes('file("note")'))
    site.write("second", "note")
    assert site.causes() == {A: f"probably: a file that {A}.input reads changed"}


def test_a_function_is_the_cause_of_an_unknown_in_a_new_object(site):
    site.init(local("now", "timestamp()") + takes('{ at = local.now, other = "x" }'))
    assert site.told(f"{A}.input.at")[0] == "Because timestamp() is new on every run  (a function)"
    assert "id is not known until the object is created" in site.told(f"{A}.id")[1]


def test_an_attribute_that_stays_or_is_not_there_says_so(site):
    site.applied(takes('"one"'))
    site.edit('"one"', '"two"')
    assert site.told(f"{A}.id") == ["id does not change."]
    assert site.told(f"{A}.input.inside")[0].startswith(f"Because {A}.input was edited")
    with pytest.raises(DiagnosticError, match='Did you mean "input"'):
        site.why(f"{A}.inputs")


@pytest.mark.parametrize(
    ("before", "after", "address", "cause"),
    [
        ("count = var.n", "count = var.n", f"{A}[1]", "var.n changed"),
        ("count = 4 - var.n", "count = 4 - var.n", f"{A}[2]", "var.n changed"),
        (
            'for_each = toset(["a"])',
            "for_each = toset([])",
            f'{A}["a"]',
            f"{A}.for_each was edited",
        ),
        (
            "lifecycle { enabled = var.n > 1 }",
            "lifecycle { enabled = var.n > 1 }",
            A,
            "var.n changed",
        ),
        ("input = 1", "", A, f"{A}.input is no longer set"),
        ("", "input = 1", A, f"{A}.input was edited"),
        ("", "count = 1", f"{A}[0]", f"{A} has new keys"),
    ],
)
def test_instances_and_arguments_come_and_go_for_a_reason(site, before, after, address, cause):
    site.applied(variable("n", 1) + data("a", before) + data("b"))
    site.write(variable("n", 2) + data("a", after) + data("b"))
    assert site.causes()[address] == cause


def test_blocks_and_modules_come_and_go_as_one_cause(site):
    site.write(data("a") + data("b"), "m/m.tf")
    site.applied('module "old" { source = "./m" }\n' + data("a"))
    site.init('module "new" { source = "./m" }\n' + data("b"))
    assert set(site.causes().values()) == {
        "module.old was removed",
        "module.new is new",
        f"{A} was removed",
        f"{B} is new",
    }


def test_a_request_is_a_cause(site):
    site.applied(data("a") + takes(f"{A}.id", "b"))
    marked = site.causes(replace=(parse_instance(A),))
    assert marked == dict.fromkeys([A, B], f"{A} was marked for replacement")
    assert set(site.causes(mode=PlanMode.DESTROY).values()) == {"a destroy was asked for"}


def test_a_read_put_off_by_depends_on_names_the_pending_change(site):
    site.write("text", "note")
    site.write((site.folder / "providers.tf").read_text(), "m/providers.tf")
    reads = 'data "files_file" "d" { path = "note" }\n'
    site.write(reads + data("a", "triggers_replace = data.files_file.d.content"), "m/m.tf")
    site.applied(takes('"one"', "b") + f'module "m" {{\n source = "./m"\n depends_on = [{B}]\n}}')
    site.edit('"one"', '"two"')
    told = site.told(f"module.m.{A}")
    assert told[0] == f"Because {B}.input was edited  (an edit)"
    assert f"  ← module.m.data.files_file.d is not read until after {B}  m/m.tf:1" in told
    assert [str(at) for at in site.why(B).leads_to] == [
        "module.m.data.files_file.d",
        f"module.m.{A}",
    ]


def test_two_hundred_changes_from_three_edits_are_three_causes(site):
    site.write(
        'variable "v" {}\n' + data("a", 'count = 25\ninput = "${var.v}-${count.index}"'), "m/m.tf"
    )
    site.applied(
        TWO
        + local("tags", '{ team = "red" }')
        + 'module "m" {\n source = "./m"\n count = 4\n v = var.x\n}\n'
        + data("b", "count = 50\ninput = merge(local.tags, { n = count.index, y = var.y })")
        + data("c", 'triggers_replace = "v1"')
        + data("d", "count = 49\ninput = terraform_data.c.id")
    )
    for old, new in ("one", "two"), ("red", "blue"), ("v1", "v2"):
        site.edit(old, new)
    roots = {
        "var.x changed",
        "local.tags was edited",
        "terraform_data.c.triggers_replace was edited",
    }
    causes = site.causes()
    assert (len(causes), set(causes.values())) == (200, roots)
    site.record.unlink()
    assert set(site.causes().values()) == {f"probably: {root}" for root in roots}


def test_a_chain_is_followed_to_any_depth(site):
    steps = "\n".join(f"l{n} = local.l{n - 1}" for n in range(1, 5000))
    site.applied(f'locals {{\nl0 = "one"\n{steps}\n}}\n' + takes("local.l4999"))
    site.edit('"one"', '"two"')
    (trail,) = site.why(A).trails
    assert (str(trail.cause), len(list(trail))) == ("local.l0 was edited", 5001)


def test_an_ignored_attribute_is_not_blamed_for_a_replacement(site):
    ignoring = "lifecycle { ignore_changes = [triggers_replace.a] }"
    site.applied(data("a", f'triggers_replace = {{ a = "one", b = "one" }}\n{ignoring}'))
    site.edit('"one"', '"two"')
    assert site.chain(A)[1:] == ["  triggers_replace.b forces the replacement  main.tf:2"]


def test_an_import_leads_to_its_import_block(site):
    site.write("text", "f.txt")
    site.init(file("f", '"text"') + 'import {\n to = files_file.f\n id = "f.txt"\n}')
    assert site.told("files_file.f")[-2:] == [
        "Because files_file.f has an import block  (an edit)",
        "  files_file.f  main.tf:5",
    ]
