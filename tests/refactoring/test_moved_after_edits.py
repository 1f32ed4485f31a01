"""`moved` writes its blocks where the user renamed something, and proves them in every caller."""

import pytest

from iac_core.diagnostics import DiagnosticError
from tests.support.command import iac_tui
from tests.support.folders import write
from tests.support.refactoring import planned, refactor, repository, sources, tofu_plan

CALL = 'terraform {\n  backend "local" {}\n}\nmodule "m" {\n  source = "../shared"\n%s}\n'
OLD = 'variable "keys" { default = ["a"] }\nresource "terraform_data" "old" { input = "x" }\n'


def shared(top, module=OLD, dev="", prod=""):
    files = {"shared/main.tf": module, "dev/main.tf": CALL % dev, "prod/main.tf": CALL % prod}
    return repository(top, files, "dev", "prod")


def test_the_block_goes_in_the_shared_module_and_serves_every_instance(tmp_path):
    shared(tmp_path, prod="  count = 2\n")
    write(tmp_path, {"shared/main.tf": OLD.replace('"old"', '"new"')})
    before = sources(tmp_path)
    done = refactor(tmp_path / "dev", "moved")
    assert [proof.root for proof in done.proofs] == ["dev", "prod"]
    block = b"moved {\n  from = terraform_data.old\n  to   = terraform_data.new\n}\n"
    assert sources(tmp_path) == before | {"shared/moved.tf": block}
    assert "0 to add, 0 to change, 0 to destroy" in tofu_plan(tmp_path / "prod")
    refactor(tmp_path / "dev", "undo")
    assert sources(tmp_path) == before


def test_a_move_into_a_module_goes_in_the_module_that_holds_both_ends(tmp_path):
    shared(tmp_path)
    write(tmp_path, {"shared/main.tf": 'module "in" { source = "./in" }', "shared/in/main.tf": OLD})
    assert all(iac_tui(tmp_path / root, "init").code == 0 for root in ("dev", "prod"))
    refactor(tmp_path / "dev", "moved")
    assert "to   = module.in.terraform_data.old" in (tmp_path / "shared/moved.tf").read_text()
    assert planned(tmp_path / "dev") == planned(tmp_path / "prod") == {}


def test_keys_that_a_caller_chooses_stay_in_its_root_and_the_others_are_named(tmp_path):
    text = 'variable "keys" {}\nresource "terraform_data" "x" {\n  %s\n  input = %s\n}\n'
    counted = text % ("count = length(var.keys)", "var.keys[count.index]")
    shared(tmp_path, counted, '  keys = ["a", "b"]\n', '  keys = ["b", "c"]\n')
    write(tmp_path, {"shared/main.tf": text % ("for_each = toset(var.keys)", "each.key")})
    done = refactor(tmp_path / "dev", "moved")
    assert [edit.name for edit in done.files] == ["moved.tf"]
    assert planned(tmp_path / "dev") == {}
    assert done.notes == ("prod still destroys objects that it creates again. Run this there too.",)
    refactor(tmp_path / "prod", "moved")
    assert planned(tmp_path / "prod") == {}


def test_an_object_that_would_be_replaced_anyway_gets_no_block(tmp_path):
    shared(tmp_path)
    assert iac_tui(tmp_path / "dev", "taint", "module.m.terraform_data.old").code == 0
    write(tmp_path, {"shared/main.tf": OLD.replace('"old"', '"new"')})
    before = sources(tmp_path)
    with pytest.raises(DiagnosticError, match="still replaced"):
        refactor(tmp_path / "dev", "moved")
    assert sources(tmp_path) == before
