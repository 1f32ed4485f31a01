import shutil

import pytest

from iac_core.config import module_limits as nesting
from iac_core.config.inputs import Inputs
from iac_core.diagnostics import Diagnostics
from tests.support.configurations import (
    block,
    call,
    errors,
    init,
    installer_of,
    load,
    load_with,
    loader_of,
    resource,
    write,
)

BROKEN = "never read {"


def local(name, value="1"):
    return block("locals", f"{name} = {value}")


def test_hidden_backup_and_shadowed_files_are_not_read(tmp_path):
    unread = [".hidden.tf", "a.tf~", "#a.tf#", "a.tf", "b.tf.json", "a.tftest.hcl", "dir.tf/a.tf"]
    files = dict.fromkeys(unread, BROKEN) | {
        "a.tofu": local("a"),
        "b.tofu.json": '{"locals": {"b": 1}}',
        "b.tf": local("c"),
    }
    assert list(load(tmp_path, files).snapshot.files) == ["a.tofu", "b.tf", "b.tofu.json"]


def test_a_byte_order_mark_and_crlf_change_nothing(tmp_path):
    text = "\ufeff" + resource("count = 1").replace("\n", "\r\n").rstrip()
    assert list(map(str, load(tmp_path, text).root.module.resources)) == ["terraform_data.a"]


def test_a_folder_without_files_is_an_empty_module(tmp_path):
    assert loader_of(tmp_path).root(Diagnostics()).is_empty
    assert not load(tmp_path, "").root.module.is_empty


def test_an_overlay_adds_and_replaces_files(tmp_path):
    write(tmp_path, BROKEN)
    loader = loader_of(tmp_path, overlay={"main.tf": local("a"), "./new.tf": local("b")})
    assert list(loader.root(Diagnostics()).locals) == ["a", "b"]


def test_a_snapshot_loads_without_the_disk(tmp_path):
    folder = tmp_path / "root"
    files = {"main.tf": call(source="../shared"), "../shared/main.tf": resource()}
    folder.mkdir()
    snapshot = load(folder, files).snapshot
    shutil.rmtree(tmp_path)
    again, diagnostics = load_with(installer_of(folder), loader_of(folder, snapshot=snapshot))
    assert diagnostics == []
    assert again.snapshot == snapshot
    assert len(again.modules["m",].module.resources) == 1


def test_a_folder_called_twice_is_decoded_once(tmp_path):
    files = {"main.tf": call(name="a") + call(name="b", source="./m/../m/"), "m/main.tf": ""}
    modules = load(tmp_path, files).modules
    assert modules["a",].module is modules["b",].module


def test_init_lets_wrong_arguments_pass(tmp_path):
    files = {"main.tf": call("x = 1"), "m/main.tf": ""}
    assert len(errors(tmp_path, files)) == 1
    assert init(tmp_path)[1] == []


def test_a_source_is_computed_from_variables_and_locals_through_calls(tmp_path):
    files = {
        "main.tf": block('variable "kind"')
        + local("kind", '"${lower(var.kind)}-${terraform.workspace}"')
        + call("kind = local.kind", "late = terraform_data.a.id"),
        "m/main.tf": block('variable "kind"')
        + block('variable "late"')
        + call(source="./${var.kind}-${basename(path.module)}"),
        "m/big-default-m/main.tf": "",
    }
    configuration = load(tmp_path, files, Inputs.of({"kind": "BIG"}))
    assert configuration.modules["m", "m"].module.folder == "m/big-default-m"


@pytest.mark.parametrize(
    ("summary", "value"),
    [
        ("Value is not allowed in a static context", "terraform_data.a.id"),
        ("Value is not allowed in a static context", 'try(module.other.name, "m")'),
        ("Value is not allowed in a static context", "provider::terraform::encode_expr(1)"),
        ("Value is not allowed in a static context", "terraform.applying"),
        ("Reference to undeclared variable", "var.none"),
        ("Reference to undeclared local value", "local.none"),
        ("Cycle", "local.name"),
        ("Unsuitable value", 'sensitive("m")'),
    ],
)
def test_a_source_needs_a_public_value_that_is_known_early(tmp_path, summary, value):
    files = {"main.tf": local("name", value) + call(source="./${local.name}"), "m/main.tf": ""}
    assert [found.summary for found in errors(tmp_path, files)] == [summary]


def test_only_the_variables_that_early_evaluation_needs_are_wanted(tmp_path):
    write(tmp_path, block('variable "a"') + block('variable "b"') + call(source="./${var.b}"))
    loader = loader_of(tmp_path)
    _, (found,) = load_with(installer_of(tmp_path), loader)
    assert found.summary == "No value for required variable"
    assert [variable.name for variable in loader.wanted] == ["b"]


def test_a_long_chain_of_locals_needs_no_deep_stack(tmp_path):
    chain = block("locals", 'l0 = "m"', *(f"l{n + 1} = local.l{n}" for n in range(3000)))
    files = {"main.tf": chain + call(source="./${local.l3000}"), "m/main.tf": ""}
    assert load(tmp_path, files).modules["m",].source == "./m"


@pytest.mark.parametrize("back", ["./", "../"])
def test_a_module_that_calls_itself_is_refused(tmp_path, back):
    (found,) = errors(tmp_path, {"main.tf": call(), "m/main.tf": call("count = 0", source=back)})
    assert "recursion" in found.detail
    assert str(found.range) == "m/main.tf:2"


def recursive(depth, *names):
    source = '${var.n > 0 ? "./" : "../leaf"}'
    calls = "".join(call("n = var.n - 1", name=name, source=source) for name in names)
    variable = block('variable "n"')
    return {"main.tf": call(f"n = {depth}"), "m/main.tf": variable + calls, "leaf/a.tf": variable}


def test_recursion_with_a_computed_source_may_end(tmp_path):
    assert len(load(tmp_path, recursive(3, "a")).modules) == 6


def test_nesting_has_a_limit(tmp_path):
    (found,) = errors(tmp_path, recursive(1000, "a", "b"))
    assert found.summary == "Modules nested too deeply"
    assert "recursion" in found.detail


def test_the_number_of_modules_has_a_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(nesting, "MAX_MODULES", 100)
    assert [found.summary for found in errors(tmp_path, recursive(30, "a", "b"))] == [
        "Too many modules"
    ]


def test_a_module_is_decoded_again_only_when_its_text_changes(tmp_path):
    def local_of(text):
        return load(tmp_path, text).root.module.locals["a"]

    first = local_of(local("a"))
    assert local_of(local("a")) is first
    assert local_of(local("a", "2")).expression.value == 2


def test_a_mistake_is_reported_by_every_load(tmp_path):
    for _ in range(2):
        assert [d.summary for d in errors(tmp_path, local("a") * 2)] == ["Duplicate local value"]
