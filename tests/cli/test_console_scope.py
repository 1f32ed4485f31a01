"""The console looks inside a module instance, at the state or at a plan."""

import pytest

from iac_core.api import PlanRequest, Runtime
from tests.support.app import data
from tests.support.command import iac_tui

CALL = 'module "m" {\nsource = "./m"\nfor_each = { a = 21, b = 4 }\nn = each.value\n}\n'
MODULE = 'variable "n" {}\nlocals { twice = var.n * 2 }\n' + data("d", "input = local.twice")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "m").mkdir()
    (tmp_path / "m/m.tf").write_text(MODULE)
    (tmp_path / "main.tf").write_text(CALL)
    assert iac_tui(tmp_path, "init").code == iac_tui(tmp_path, "apply", "-auto-approve").code == 0
    return tmp_path


def test_a_scope_has_the_names_of_its_own_instance(folder):
    typed = "local.twice\npath.module\nterraform_data.d.output\n"
    assert iac_tui(folder, "console", '-scope=module.m["b"]', stdin=typed).out == '8\n"m"\n8\n'
    assert iac_tui(folder, "console", '-scope=module.m["b"]', stdin="module.m\n").code == 1


def test_with_plan_objects_have_their_planned_values_and_nothing_is_written(folder):
    (folder / "main.tf").write_text(CALL.replace("21", "50"))
    state = (folder / "terraform.tfstate").read_bytes()
    typed, scope = "terraform_data.d.input\nterraform_data.d.output\n", '-scope=module.m["a"]'
    assert iac_tui(folder, "console", scope, stdin=typed).out == "42\n42\n"
    planned = iac_tui(folder, "console", "-plan", scope, stdin=typed)
    assert planned.out == "100\n(known after apply)\n"
    assert (folder / "terraform.tfstate").read_bytes() == state


def test_a_plan_that_fails_opens_no_console(folder):
    (folder / "main.tf").write_text(CALL.replace("21", '"many"'))
    finished = iac_tui(folder, "console", "-plan", stdin="1\n")
    assert (finished.code, finished.out) == (1, "")


@pytest.mark.parametrize(
    ("scope", "said"),
    [
        ("module.m", 'Name one of its instances: module.m["a"], module.m["b"].'),
        ("module.other", "The configuration has no module.other."),
        ("terraform_data.d", "a module is needed here"),
    ],
)
def test_a_scope_that_is_no_module_instance_is_refused(folder, scope, said):
    finished = iac_tui(folder, "console", f"-scope={scope}", stdin="1\n")
    assert finished.code == 1
    assert said in " ".join(finished.text.split())


def test_a_console_on_a_plan_leaves_the_lock_that_the_plan_keeps(folder):
    (folder / "main.tf").write_text(CALL.replace("21", "50"))
    runtime = Runtime()
    try:
        root = runtime.open(folder)
        plan = root.plan(PlanRequest(keep_lock=True)).result()
        console = root.console('module.m["a"]', plan).result()
        assert console.evaluate("local.twice").result() == 100
        assert (folder / ".terraform.tfstate.lock.info").exists()
    finally:
        runtime.close()
