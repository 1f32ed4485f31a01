"""`destroy = false` and a computed `prevent_destroy`. The rules are from OpenTofu 1.12's source."""

import json

import pytest

from tests.support import peers
from tests.support.command import iac_tui


def kept(name="a.txt", lifecycle="destroy = false", more=""):
    return f"""
terraform {{
  required_providers {{
    files = {{ source = "terraform.io/builtin/files" }}
  }}
}}
resource "files_file" "a" {{
  path    = "{name}"
  content = "x"
  {more}
  lifecycle {{
    {lifecycle}
  }}
}}
"""


def run(folder, text, *words, code=0):
    if text is not None:
        (folder / "main.tf").write_text(text)
    done = iac_tui(folder, *words)
    assert done.code == code, done.text
    return " ".join(done.text.split())


def apply(folder, text, *words, code=0):
    return run(folder, text, "apply", "-auto-approve", *words, code=code)


def planned(folder, text, *words):
    run(folder, text, "plan", "-out=saved", *words)
    changes = json.loads(iac_tui(folder, "show", "-json", "saved").out)["resource_changes"]
    return [(each["change"]["actions"], each.get("action_reason")) for each in changes]


def stored(folder):
    state = json.loads((folder / "terraform.tfstate").read_text())
    return [each for resource in state["resources"] for each in resource["instances"]]


@pytest.mark.parametrize("first", ["false", "true"])
def test_a_replacement_forgets_the_old_object(tmp_path, first):
    lifecycle = f"destroy = false\nprevent_destroy = true\ncreate_before_destroy = {first}"
    apply(tmp_path, kept("a.txt", lifecycle))
    assert planned(tmp_path, kept("b.txt", lifecycle)) == [
        (["forget", "create"], "replace_because_cannot_update")
    ]
    assert (tmp_path / "saved").read_bytes().startswith(b"iac-tui plan 2\n")
    said = run(tmp_path, None, "apply", "saved")
    assert "1 added, 0 changed, 0 destroyed, 1 forgotten." in said
    assert (tmp_path / "a.txt").exists() and (tmp_path / "b.txt").exists()
    assert [(o["attributes"]["path"], o["skip_destroy"]) for o in stored(tmp_path)] == [
        ("b.txt", True)
    ]


def test_the_state_remembers_it_once_the_block_is_gone(tmp_path):
    apply(tmp_path, kept(lifecycle=""))
    apply(tmp_path, kept())
    assert planned(tmp_path, "") == [(["forget"], "forgot_because_lifecycle_destroy_in_state")]
    removed = "removed {\n from = files_file.a\n lifecycle {\n destroy = true\n }\n}"
    assert planned(tmp_path, removed)[0][0] == ["delete"]
    apply(tmp_path, kept(lifecycle="destroy = true"))
    assert planned(tmp_path, "")[0][0] == ["delete"]


def test_an_instance_beyond_count_is_forgotten(tmp_path):
    apply(tmp_path, kept(lifecycle="", more="count = 1"))
    assert planned(tmp_path, kept(more="count = 0")) == [
        (["forget"], "forgot_because_lifecycle_destroy_in_config")
    ]


@pytest.mark.parametrize(("flags", "code"), [((), 1), (("-suppress-forget-errors",), 0)])
def test_a_destroy_that_forgets_fails_unless_told_not_to(tmp_path, flags, code):
    apply(tmp_path, kept())
    said = run(tmp_path, None, "destroy", "-auto-approve", *flags, code=code)
    assert ("left behind forgotten instances" in said) == bool(code)
    assert stored(tmp_path) == [] and (tmp_path / "a.txt").exists()


@pytest.mark.parametrize("peer", ["tofu", "terraform"])
def test_both_peers_read_our_state(tmp_path, peer):
    apply(tmp_path, 'resource "terraform_data" "a" {\n lifecycle {\n destroy = false\n }\n}')
    (tmp_path / "main.tf").write_text('resource "terraform_data" "a" {}')
    peers.run(peer, tmp_path, "plan", "-detailed-exitcode")


GUARDED = """
variable "on" {}
locals { on = var.on }
resource "terraform_data" "a" {
  lifecycle { prevent_destroy = local.on }
}
"""


@pytest.mark.parametrize(
    "words",
    [("-destroy",), ("-destroy", "-refresh=false"), ("-replace=module.m[0].terraform_data.a",)],
)
def test_prevent_destroy_follows_a_variable(tmp_path, words):
    (tmp_path / "m").mkdir()
    (tmp_path / "m/main.tf").write_text(GUARDED)
    root = 'variable "on" {}\nmodule "m" {\n source = "./m"\n count = 1\n on = var.on\n}'
    run(tmp_path, root, "init")
    apply(tmp_path, None, "-var=on=true")
    assert "cannot be destroyed" in run(tmp_path, None, "plan", "-var=on=true", *words, code=1)
    assert "as its module is gone" in run(
        tmp_path, root.replace("= 1", "= 0"), "plan", "-var=on=true", code=1
    )
    assert "1 destroyed" in apply(tmp_path, root, "-var=on=false", *words)


@pytest.mark.parametrize(
    ("value", "kept_code", "mention"),
    [
        ("null", 0, "null or not known"),
        ('timestamp() == ""', 0, "null or not known"),
        ("sensitive(false)", 1, "cannot be sensitive"),
        ('"maybe"', 1, "must be a bool"),
        ('lower("maybe")', 1, "true or false"),
        ("count.index > 0", 1, "cannot use count or each"),
    ],
)
def test_only_false_lets_an_object_go(tmp_path, value, kept_code, mention):
    apply(tmp_path, kept(lifecycle=""))
    run(tmp_path, kept(lifecycle=f"prevent_destroy = {value}"), "plan", code=kept_code)
    assert mention in run(tmp_path, None, "plan", "-replace=files_file.a", code=1)
