"""`plan -generate-config-out`, from the import block to the apply."""

import json
import re

import pytest

from tests.support import peers
from tests.support.app import FILES
from tests.support.command import iac_tui
from tests.support.scripted import Scripted

GENERATE = "plan", "-generate-config-out=generated.tf"
SECRET = "hunter-two-x"


def importing(to, id, more=""):
    return f"import {{\n  to = {to}\n  id = {id}\n  {more}\n}}\n"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "shop").mkdir()
    return tmp_path / "shop"


def generate(folder, *blocks, plugins=None, flags=()):
    """What the plan said, and the file, if it wrote one."""
    (folder / "main.tf").write_text("\n".join(blocks))
    assert iac_tui(folder, "init", f"-plugin-dir={plugins or peers.plugin_dir()}").code == 0
    finished, file = iac_tui(folder, *GENERATE, *flags), folder / "generated.tf"
    return finished, file.read_text() if file.exists() else None


@pytest.fixture
def world(tmp_path):
    return Scripted(tmp_path / "world")


def made(world, folder, *bodies):
    """Objects that exist, and that no state knows of."""
    blocks = (f'resource "scripted_thing" "t{n}" {{\n{b}\n}}\n' for n, b in enumerate(bodies))
    (folder / "main.tf").write_text("".join(blocks))
    for words in ["init", f"-plugin-dir={world.plugin_dir}"], ["apply", "-auto-approve"]:
        assert iac_tui(folder, *words).code == 0
    (folder / "terraform.tfstate").unlink()


def test_zeros_that_fail_validation_are_left_out_and_the_remaining_update_is_shown(folder):
    said, text = generate(folder, importing("time_rotating.r", '"2030-01-01T00:00:00Z,0,0,30,0,0"'))
    assert said.code == 0, said.text
    assert re.findall(r"rotation_.*", text) == ["rotation_days = 30"]
    assert "imported, then updated in place" in said.out


def test_for_each_imports_get_one_block(folder):
    each = 'for_each = { a = "5,1,10", b = "6,1,10" }'
    said, text = generate(folder, importing("random_integer.n[each.key]", "each.value", each))
    assert "In detail: 2 to import." in said.out
    assert text == (
        'resource "random_integer" "n" {\n  for_each = toset(["a", "b"])\n\n'
        "  max = 10\n  min = 1\n}\n"
    )


def test_the_imports_may_be_written_in_json(folder):
    block = {"for_each": '${toset(["5"])}', "to": "random_integer.n[each.key]"}
    block["id"] = "${each.key},1,9"
    (folder / "imports.tf.json").write_text(json.dumps({"import": block}))
    said, text = generate(folder)
    assert "In detail: 1 to import." in said.out and 'toset(["5"])' in text


def test_imports_keyed_by_number_get_count(folder):
    each = 'for_each = ["5,1,10", "6,1,20"]'
    said, text = generate(folder, importing("random_integer.n[each.key]", "each.value", each))
    assert "In detail: 2 to import." in said.out
    assert "count = length(local.n)" in text and "max = local.n[count.index].max" in text


@pytest.mark.parametrize("flags", [(), ("-json",)])
def test_an_id_that_turns_out_to_be_a_secret_is_never_shown(folder, flags):
    said, text = generate(folder, importing("random_password.p", f'"{SECRET}"'), flags=flags)
    assert said.code == 0 and "random_password.p" in said.out
    assert SECRET not in said.text + text


def test_replacing_what_is_imported_is_called_out_with_the_remedy(folder):
    block = 'resource "random_password" "p" {\n length = 12\n special = false\n %s\n}'
    said, text = generate(folder, importing("random_password.p", '"twelveletter"'), block % "")
    assert text is None
    assert "destroys the real object" in said.out and "ignore_changes = [special]" in said.out
    remedy = "lifecycle { ignore_changes = [special] }"
    said, _ = generate(folder, importing("random_password.p", '"twelveletter"'), block % remedy)
    assert "In detail: 1 to import." in said.out


def test_instances_that_differ_go_in_a_table_and_are_each_read_once(folder, world):
    first = 'name = "a"\n value = "v"\n rule { port = 1 }\n settings = { size = 2 }'
    made(world, folder, first, f'name = "b"\n secret = "{SECRET}"\n settings = {{ size = 2 }}')
    world.on("validate", "a", warn="Mind the gap")
    before = len(world.calls("refresh"))
    each = importing(
        "scripted_thing.t[each.key]", '"${each.key}-1"', 'for_each = toset(["a", "b"])'
    )
    said, text = generate(folder, each, plugins=world.plugin_dir, flags=["-out=plan"])
    assert "In detail: 2 to import." in said.out, said.text
    assert (len(world.calls("import")), len(world.calls("refresh")) - before) == (2, 2)
    assert said.text.count("Mind the gap") == 1
    assert said.out.count('["a"]: Preparing import') == 1
    assert SECRET not in said.text + text
    for expected in "secret = var.t_b_secret", "sensitive = true", 'dynamic "rule"', "size = 2":
        assert expected in " ".join(text.split())
    assert iac_tui(folder, "apply", "plan").code == 0
    assert iac_tui(folder, "plan", "-detailed-exitcode", f"-var=t_b_secret={SECRET}").code == 0


def test_what_cannot_be_repaired_is_kept_beside_its_errors(folder, world):
    made(world, folder, 'name = "a"')
    world.on("validate", fail="Never good enough")
    said, text = generate(folder, importing("scripted_thing.t", '"a-1"'), plugins=world.plugin_dir)
    assert said.code == 1 and 'name = "a"' in text
    assert said.err.count("Never good enough") == 1 and "generated.tf" in said.err


def test_a_replacement_that_no_argument_cures_is_ignored_in_the_block(folder, world):
    world.publish("1.0.0", legacy=True)
    made(world, folder, 'name = "a"')
    world.on("plan", action="update", returns={"zone": "elsewhere"}, replace=("zone",))
    said, text = generate(folder, importing("scripted_thing.t", '"a-1"'), plugins=world.plugin_dir)
    assert "ignore_changes = [zone]" in text
    assert "In detail: 1 to import." in said.out


@pytest.fixture
def files(folder):
    for name in "ab":
        (folder / name).write_text(f"${{{name}}}\n%{{ if }}\n")
    return [FILES, *(importing(f"files_file.{name}", f'"{name}"') for name in "ab")]


@pytest.mark.parametrize(
    ("to", "id", "reason"),
    [("files_file.c", '"c"', "does not exist"), ("files_nothing.c", '"c"', "files_nothing")],
)
def test_a_failed_import_is_blamed_on_its_block_and_writes_nothing(folder, to, id, reason):
    said, text = generate(folder, importing(to, id), FILES, plugins=folder)
    assert (said.code, text) == (1, None)
    assert reason in said.err and "main.tf:1" in said.err and "stand-in" not in said.err


def test_the_other_imports_are_kept_when_one_fails(folder, files):
    (folder / "b").unlink()
    said, text = generate(folder, *files, plugins=folder)
    assert said.code == 1
    assert '"files_file" "a"' in text and '"b"' not in text


def test_only_what_the_plan_covers_is_written(folder, files):
    flags = ["-exclude=files_file.b", "-out=plan"]
    said, text = generate(folder, *files, plugins=folder, flags=flags)
    assert "In detail: 1 to import." in said.out and '"b"' not in text
    assert iac_tui(folder, "apply", "plan").code == 0


def test_an_apply_writes_the_file_first_and_refuses_a_different_one(folder, files):
    _, text = generate(folder, *files, plugins=folder, flags=["-out=plan"])
    (folder / "generated.tf").write_text("# mine\n")
    refused = iac_tui(folder, "apply", "plan")
    assert refused.code == 1 and "generated.tf is not what this plan generated" in refused.err
    assert (folder / "generated.tf").read_text() == "# mine\n"
    (folder / "generated.tf").unlink()
    assert iac_tui(folder, "apply", "plan").code == 0
    assert (folder / "generated.tf").read_text() == text
    assert len(json.loads((folder / "terraform.tfstate").read_text())["resources"]) == 2
    assert iac_tui(folder, "plan", "-detailed-exitcode").code == 0


def test_the_file_may_be_outside_the_module(folder, files):
    (folder / "main.tf").write_text("\n".join(files))
    said = iac_tui(folder, "plan", "-generate-config-out=../main.tf", "-detailed-exitcode")
    assert said.code == 2, said.text
    assert '"files_file" "b"' in (folder.parent / "main.tf").read_text()
