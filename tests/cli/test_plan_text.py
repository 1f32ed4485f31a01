"""What a plan and an apply tell their reader, from the files to the printed text."""

import json

import pytest

from tests.support import peers
from tests.support.bench import lifecycle
from tests.support.command import iac_tui
from tests.support.configurations import block


def data(name, *lines):
    return block(f'resource "terraform_data" "{name}"', *lines)


@pytest.fixture
def run(tmp_path):
    def with_blocks(command, *blocks, flags=()):
        if blocks:
            (tmp_path / "main.tf").write_text("".join(blocks) + "\n")
            assert iac_tui(tmp_path, *peers.init_args()).code == 0
        approval = ["-auto-approve"] * (command == "apply")
        return iac_tui(tmp_path, command, "-no-color", *approval, *flags)

    return with_blocks


def test_the_cause_of_a_replacement_is_named_though_it_is_unchanged(run):
    key = block('resource "tls_private_key" "k"', 'algorithm = "ED25519"')
    certificate = block(
        'resource "tls_self_signed_cert" "c"',
        "private_key_pem = tls_private_key.k.private_key_pem",
        "validity_period_hours = 0",
        "allowed_uses = []",
    )
    run("apply", key, certificate)
    assert "because ready_for_renewal forces replacement" in run("plan").out


def test_null_becoming_empty_is_shown_to_force_a_replacement(run):
    def password(special):
        return block(
            'resource "random_password" "p"', "length = 9", f"override_special = {special}"
        )

    run("apply", password("null"))
    (line,) = [x for x in run("plan", password('""')).out.splitlines() if "override_special =" in x]
    assert 'null → ""' in line and "forces replacement" in line


def test_a_replacement_through_a_deferred_read_is_traced_and_can_be_avoided(run, tmp_path):
    (tmp_path / "note.txt").write_text("steady")
    (tmp_path / "m").mkdir()
    (tmp_path / "m/main.tf").write_text(
        block('data "local_file" "note"', 'filename = "note.txt"')
        + data("reader", "triggers_replace = data.local_file.note.content")
    )
    call = block('module "m"', 'source = "./m"', "depends_on = [terraform_data.gate]")
    run("apply", data("gate", "input = 1"), call)
    text = run("plan", data("gate", "input = 2"), call).out
    about_read = text.split("module.m.data.local_file.note")[1].split("\n\n")[0]
    assert "terraform_data.gate" in about_read
    assert run("apply", flags=["-exclude=module.m"]).code == 0
    assert "No changes" in run("plan").out


def test_a_cycle_is_the_shortest_loop_with_a_place_for_each_step(run):
    blocks = (
        data("x", "input = [local.b, terraform_data.far.id]"),
        block("locals", "b = terraform_data.y.id"),
        data("y", "input = terraform_data.x.id"),
        data("far", "input = local.b"),
    )
    text = run("plan", *blocks).err
    assert text == run("plan").err
    steps = [line.strip() for line in text.splitlines() if line.strip().startswith("main.tf:")]
    assert sorted(steps) == [
        "main.tf:2: terraform_data.x needs local.b",
        "main.tf:5: local.b needs terraform_data.y",
        "main.tf:8: terraform_data.y needs terraform_data.x",
    ]


def test_deleting_a_protected_block_is_warned_of(run):
    run("apply", data("kept", lifecycle("prevent_destroy = true")), data("plain"))
    assert "prevent_destroy" not in run("plan", data("kept")).text
    planned = run("plan", data("plain"))
    assert planned.code == 0
    assert "prevent_destroy" in planned.text and "1 to destroy" in planned.text


def test_a_failed_apply_ends_with_what_was_destroyed_and_not_recreated(run, tmp_path):
    old = block('provisioner "local-exec"', "when = destroy", 'command = "false"')
    child = "triggers_replace = terraform_data.{}.id".format
    run("apply", data("old", old), data("new"), data("child", child("old")))
    failed = run("apply", data("old", "count = 0", old), data("new"), data("child", child("new")))
    (ending,) = [line for line in failed.text.splitlines() if "not recreated: blocked" in line]
    assert failed.code == 1
    assert "terraform_data.child" in ending and "terraform_data.old" in ending
    resources = json.loads((tmp_path / "terraform.tfstate").read_text())["resources"]
    assert [resource["name"] for resource in resources if resource["instances"]] == ["new", "old"]
