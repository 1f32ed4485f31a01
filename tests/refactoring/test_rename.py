"""A rename reaches every reference, changes no other byte, and writes nothing if it is in doubt."""

import json

import pytest

from iac_core.api import VariableFlag
from iac_core.diagnostics import DiagnosticError
from tests.support.command import iac_tui
from tests.support.folders import write
from tests.support.refactoring import planned, refactor, repository, sources, tofu_plan

BACKEND = 'terraform {\n  backend "local" {}\n}\n'


def renamed(top, files, old, roots=(".",), where=None, **options):
    """In the files, @ stands for the name, and so `old` itself must stay."""
    repository(top, {name: text.replace("@", "old") for name, text in files.items()}, *roots)
    before = sources(top)
    refactor(top / (where or roots[0]), "rename", old, "fresh", **options)
    after = {name: data for name, data in sources(top).items() if not name.endswith("moved.tf")}
    assert after == {name: text.replace("@", "fresh").encode() for name, text in files.items()}
    return before


def refused(top, files, old, words, roots=(".",), new="fresh", **options):
    before = sources(repository(top, files, *roots))
    with pytest.raises(DiagnosticError, match=words) as caught:
        refactor(top / roots[0], "rename", old, new, **options)
    assert sources(top) == before
    return [str(each.range) for each in caught.value.diagnostics if each.range]


EVERYWHERE = {
    "main.tf": """\ufeff# terraform_data.old is only mentioned\r
resource terraform_data @ {\r
  count = 1 /* terraform_data.old */\r
  input = "terraform_data.old"\r
}\r
resource "terraform_data" "user" {\r
  input = <<-EOT\r
    é ${terraform_data.@[0].input} $${terraform_data.old}\r
    %{ for terraform_data in [{ old = 1 }] }${terraform_data.old}%{ endfor }\r
  EOT\r
  depends_on = [terraform_data.@, "terraform_data.@"]\r
  lifecycle {\r
    replace_triggered_by = [terraform_data.@[0].id]\r
  }\r
}\r
moved {\r
  from = terraform_data.older\r
  to   = terraform_data.old\r
}\r
check "c" {\r
  assert {\r
    condition     = length(resource.terraform_data . @[*].id) == 1\r
    error_message = "no"\r
  }\r
}""",
    "main_override.tf": 'resource "terraform_data" "@" { triggers_replace = 1 }\n',
    "more.tf.json": '{"output": {"o": {"//": "${terraform_data.old}", "description": '
    '"${terraform_data.old}",\n"value": '
    '{"k": "\\"\\u00e9\\ud83d\\ude00\\n${terraform_data.@[0].input}"},'
    '"depends_on": ["terraform_data.@"]}}}',
    "tests/a.tftest.hcl": """override_resource { target = terraform_data.@ }
run "a" {
  plan_options { target = [terraform_data.@[0]] }
  assert {
    condition     = terraform_data.@[0].input != ""
    error_message = "no"
  }
}
""",
}


def test_every_kind_of_reference_is_rewritten_and_undone(tmp_path):
    before = renamed(tmp_path, EVERYWHERE, "terraform_data.old")
    assert (tmp_path / "moved.tf").read_bytes().count(b"\r\n") == 4
    assert "0 to add, 0 to change, 0 to destroy" in tofu_plan(tmp_path)
    refactor(tmp_path, "undo")
    assert sources(tmp_path) == before
    with pytest.raises(DiagnosticError, match="Nothing to undo"):
        refactor(tmp_path, "undo")


def test_modes_links_and_stray_bytes_stay(tmp_path):
    files = {"common.tf": 'variable "old" { default = 1 }\n'}
    files |= {f"{root}/main.tf": BACKEND + 'output "o" { value = var.old }' for root in "ab"}
    write(tmp_path, files)
    (tmp_path / "common.tf").write_bytes(b"# \xe9\n" + files["common.tf"].encode())
    (tmp_path / "common.tf").chmod(0o640)
    for root in "ab":
        (tmp_path / root / "common.tf").symlink_to("../common.tf")
    result = refactor(repository(tmp_path, {}, "a", "b") / "a", "rename", "var.old", "var.n")
    assert [proof.root for proof in result.proofs] == ["a", "b"]
    assert (tmp_path / "b/common.tf").is_symlink()
    assert (tmp_path / "common.tf").read_bytes() == b'# \xe9\nvariable "n" { default = 1 }\n'
    assert (tmp_path / "common.tf").stat().st_mode & 0o777 == 0o640
    assert "var.n" in (tmp_path / "b/main.tf").read_text()


def test_an_iterator_hides_the_name_inside_its_block_only(bench):
    text = """locals { @ = ["a"] }
resource "scripted_thing" "a" {
  name = local.@[0]
  dynamic "rule" {
    for_each = [for local in local.@ : length(local)]
    iterator = local
    content { port = try(local.old, local.value) }
  }
}
"""
    bench.write(text.replace("@", "old"))
    bench.run(bench.root.refactor.write(bench.run(bench.root.refactor.rename("local.old", "n"))))
    assert (bench.folder / "main.tf").read_text() == text.replace("@", "n") + "\n"


def test_a_variable_is_renamed_in_callers_files_and_tests(tmp_path):
    files = {
        "m/main.tf": 'variable "@" {\n validation {\n condition = var.@ > 0\n'
        ' error_message = "no"\n}\n}',
        "m/tests/a.tftest.hcl": 'variables { @ = 1 }\nrun "a" {\n variables { @ = 0 }\n'
        " command = plan\n expect_failures = [var.@]\n}",
        "a/main.tf": BACKEND
        + 'variable "old" { default = 1 }\nmodule "m" {\n source = "../m"\n @ = var.old\n}',
        "b/main.tf.json": '{"module": {"x": {"source": "../m", "@": 2}}}',
        "unused/main.tf": 'module "m" {\n source = "../m"\n @ = 3\n}',
    }
    renamed(tmp_path, files, "module.m.var.old", ("a", "b"))
    assert iac_tui(tmp_path / "m", "test").code == 0


def test_a_roots_variable_is_renamed_in_its_files_without_showing_their_values(tmp_path):
    files = {
        "main.tf": 'variable "@" {}\nresource "terraform_data" "a" { input = var.@ }',
        "terraform.tfvars": '@ = "x" # old\n',
        "envs/prod.tfvars.json": '{"password": "hunter2", "@": {"old": 1}}',
    }
    renamed(tmp_path, files, "var.old")
    assert planned(tmp_path) == {}
    flags = (VariableFlag(False, "fresh=y"),)
    shown = [
        file.shown for file in refactor(tmp_path, "rename", "var.fresh", "v", variables=flags).files
    ]
    assert "hunter2" not in str(shown)


def test_a_variable_in_the_environment_is_listed(tmp_path):
    files = {"main.tf": 'variable "old" { default = 1 }'}
    refused(tmp_path, files, "var.old", "TF_VAR_old", environ={"TF_VAR_old": "2"})


OUTPUTS = 'output "@" { value = "x" }\noutput "other" { value = { old = 1 } }'
CALLS = """module "one" { source = "./m" }
module "many" {
  source   = "./m"
  for_each = toset(["old"])
}
"""


def test_an_output_is_followed_through_collections(tmp_path):
    uses = """locals {
  all = module.many
  o = [
    module.one.@, module.one["@"], module.one.other.old, module.many.old.@, module.many["old"].@,
    values(module.many)[*].@, [for k, m in local.all : m.@], lookup(module.one, "@"),
    try(module.many[keys(module.many)[0]].@, null), length(module.many), one(values(local.all)).@,
  ]
}
resource "terraform_data" "a" {
  for_each   = { for k, m in module.many : k => m }
  input      = [each.value.@, local.o]
  depends_on = [module.one, module.one.@]
}
"""
    test = """override_module {
  target  = module.one
  outputs = { @ = "y", other = { old = 2 } }
}
run "inner" {
  module { source = "./m" }
  assert {
    condition     = output.@ == "x"
    error_message = "no"
  }
}
run "outer" {
  variables { unused = run.inner.@ }
}
"""
    files = {"m/main.tf": OUTPUTS, "main.tf": CALLS + uses, "a.tftest.hcl": test}
    renamed(tmp_path, files, "module.one.output.old")


def test_outputs_that_are_passed_on_together_are_listed(tmp_path):
    uses = 'output "a" { value = module.one }\noutput "b" { value = jsonencode(module.many) }'
    files = {"m/main.tf": OUTPUTS.replace("@", "old"), "main.tf": CALLS + uses}
    assert refused(tmp_path, files, "module.one.output.old", "Cannot rewrite this safely") == [
        "main.tf:6",
        "main.tf:7",
    ]


def reads(name):
    config = f'config = {{ path = "../{name}/terraform.tfstate" }}'
    return f'data "terraform_remote_state" "{name}" {{\n backend = "local"\n {config}\n}}\n'


def test_a_roots_output_is_renamed_in_its_readers(tmp_path):
    use = "input = [local.net.@, data.terraform_remote_state.dns.outputs.old]"
    files = {
        "net/main.tf": BACKEND + 'output "@" { value = 1 }',
        "dns/main.tf": BACKEND + 'output "old" { value = 2 }',
        "app/main.tf": f"{BACKEND}{reads('net')}{reads('dns')}"
        "locals { net = data.terraform_remote_state.net.outputs }\n"
        f'resource "terraform_data" "a" {{ {use} }}',
    }
    renamed(tmp_path, files, "output.old", ("net", "dns", "app"))


def test_a_renamed_call_needs_no_init_and_callers_addresses_follow(tmp_path):
    files = {
        "leaf/main.tf": 'resource "terraform_data" "a" {}',
        "m/main.tf": 'module "@" { source = "../leaf" }',
        "a/main.tf": BACKEND + 'module "old" { source = "../m" }\n'
        "removed {\n from = module.old.module.@.terraform_data.gone\n"
        " lifecycle { destroy = false }\n}\n"
        'import {\n to = module.old.module.@.terraform_data.a\n id = "x"\n}',
        "b/main.tf": BACKEND + 'module "m" { source = "../m" }',
    }
    renamed(tmp_path, files, "module.old.module.old", ("a", "b"))
    assert planned(tmp_path / "a") == {}
    assert "0 to add, 0 to change, 0 to destroy" in tofu_plan(tmp_path / "b")


ONE = {"main.tf": 'resource "terraform_data" "old" { input = 1 }\n'}


def test_pending_changes_neither_block_nor_vanish(tmp_path):
    repository(tmp_path, ONE, ".")
    write(tmp_path, 'resource "terraform_data" "old" { input = [2, plantimestamp()] }')
    refactor(tmp_path, "rename", "terraform_data.old", "n")
    assert planned(tmp_path) == {"terraform_data.n": "update"}


def test_an_applied_rename_is_not_undone_but_can_be_renamed_back(tmp_path):
    refactor(repository(tmp_path, ONE, "."), "rename", "terraform_data.old", "n")
    repository(tmp_path, {}, ".")
    with pytest.raises(DiagnosticError, match="rename it back"):
        refactor(tmp_path, "undo")
    refactor(tmp_path, "rename", "terraform_data.n", "old")
    assert (tmp_path / "moved.tf").read_text().count("moved") == 1
    assert "0 to add, 0 to change, 0 to destroy" in tofu_plan(tmp_path)


def test_a_name_that_an_orphan_has_is_refused_by_the_proof(tmp_path):
    repository(tmp_path, {**ONE, "b.tf": 'resource "terraform_data" "n" {}'}, ".")
    (tmp_path / "b.tf").unlink()
    with pytest.raises(DiagnosticError, match="The plan would differ"):
        refactor(tmp_path, "rename", "terraform_data.old", "n")


@pytest.mark.parametrize("name", ["main.tf", "new.tf"])
def test_nothing_is_written_once_the_module_has_changed(tmp_path, name):
    repository(tmp_path, ONE, ".")
    with pytest.raises(DiagnosticError, match="has changed since the edits were checked"):
        refactor(
            tmp_path,
            "rename",
            "terraform_data.old",
            "n",
            between=lambda: write(tmp_path, {name: "#"}),
        )
    assert sources(tmp_path).keys() == {"main.tf", name}


def test_a_downloaded_module_is_refused(tmp_path):
    files = {"m/main.tf": ONE["main.tf"], "a/main.tf": f'module "m" {{ source = "{tmp_path}/m" }}'}
    refused(tmp_path, files, "module.m.terraform_data.old", "downloaded", ("a",))
    refactor(tmp_path / "a", "rename", "module.m", "n")
    assert "0 to add, 0 to change, 0 to destroy" in tofu_plan(tmp_path / "a")


def test_a_root_that_cannot_be_planned_stops_it_unless_it_is_left_out(tmp_path):
    call = BACKEND + 'module "m" { source = "../m" }\n'
    repository(
        tmp_path, {"m/main.tf": ONE["main.tf"], "a/main.tf": call, "b/main.tf": call}, "a", "b"
    )
    write(tmp_path, {"b/more.tf": 'variable "unset" {}', "example/main.tf": call})
    with pytest.raises(DiagnosticError, match="b cannot be planned"):
        refactor(tmp_path / "a", "rename", "module.m.terraform_data.old", "n")
    result = refactor(tmp_path / "m", "rename", "terraform_data.old", "n", only=["a"])
    assert "Not checked, as -root asks: b, example." in result.notes


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("terraform_data.olt", "n", 'Did you mean "terraform_data.old"'),
        ("terraform_data.old[0]", "n", "no name of its own"),
        ("terraform_data.old", "other_type.n", "only the last name"),
        ("terraform_data.old", 'a"b', "Invalid name"),
        ("terraform_data.old", "old", "Nothing to rename"),
        ("module.x.var.a", "n", 'no module "x"'),
    ],
)
def test_bad_names_are_explained(tmp_path, old, new, words):
    refused(tmp_path, ONE, old, words, new=new)


def test_a_newer_record_is_refused(tmp_path):
    repository(tmp_path, {**ONE, ".terraform/iac-tui/undo.json": json.dumps({"version": 2})})
    with pytest.raises(DiagnosticError, match="newer release"):
        refactor(tmp_path, "undo")


def test_a_query_file_follows_a_rename(tmp_path):
    query = 'list "a_b" "c" {\n  provider = a\n  config { n = var.@ }\n}\n'
    files = {
        "main.tf": 'variable "old" { default = 1 }',
        "q.tfquery.hcl": query.replace("@", "old"),
    }
    refactor(repository(tmp_path, files, "."), "rename", "var.old", "new")
    assert (tmp_path / "q.tfquery.hcl").read_text() == query.replace("@", "new")


def test_a_wrapper_that_nothing_calls_may_pass_all_outputs_on(tmp_path):
    call = 'module "m" { source = "../m" }\n'
    files = {
        "m/main.tf": 'output "old" { value = 1 }',
        "wrapper/main.tf": call + 'output "all" { value = module.m }',
        "a/main.tf": BACKEND + call,
    }
    done = refactor(repository(tmp_path, files, "a") / "a", "rename", "module.m.output.old", "new")
    assert [edit.name for edit in done.files] == ["../m/main.tf"]
