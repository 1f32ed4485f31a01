import json

import pytest

from tests.support.app import Folder, data
from tests.support.command import iac_tui

SOURCE = data("source", 'input = ["a"]')
KEYS = "locals { keys = toset(terraform_data.source.output) }"
SECRET = "hunter2-hunter2"
COPY = data("copy", f'for_each = local.keys\ninput = ["plain", sensitive("{SECRET}")]')


@pytest.fixture
def folder(tmp_path):
    folder = Folder(tmp_path / "root")
    folder.write(SOURCE, KEYS, COPY)
    return folder


def in_order(text, *parts):
    places = [text.index(part) for part in parts]
    return places == sorted(places)


def test_why_follows_a_deferred_block_through_a_module_to_the_unknown_value(folder):
    folder.write('variable "names" {}', data("inner", "for_each = var.names"), name="m/main.tf")
    folder.write(SOURCE, KEYS, 'module "m" {\nsource = "./m"\nnames = local.keys\n}')
    iac_tui(folder.path, "init")
    text = iac_tui(folder.path, "why", "module.m").text
    assert "Because terraform_data.source.output is not known until apply" in text
    steps = "for_each is not", "← module.m.var.names", "← local.keys", "← terraform_data.source"
    assert in_order(text, *steps)


def test_why_names_the_unknown_value_of_a_deferred_module(folder):
    folder.write(data("inner"), name="m/main.tf")
    folder.write(SOURCE, KEYS, 'module "m" {\nsource = "./m"\nfor_each = local.keys\n}')
    iac_tui(folder.path, "init")
    text = iac_tui(folder.path, "why", "module.m.terraform_data.inner").text
    assert in_order(text, "along with module.m", "← module.m.for_each", "← local.keys")


def test_why_names_the_deferred_block_that_a_destroy_waits_for(folder):
    used = 'for_each = toset(["a"])\ninput = terraform_data.old.id'
    folder.write(data("old"), data("copy", used))
    iac_tui(folder.path, "apply", "-auto-approve")
    folder.write(SOURCE, KEYS, COPY)
    text = iac_tui(folder.path, "why", "terraform_data.old").text
    assert "Because terraform_data.copy is deferred, and still uses it" in text


def test_a_plan_lists_what_is_later_with_its_preview_and_without_its_secrets(folder):
    text = iac_tui(folder.path, "plan", "-allow-deferral").text
    waits = "» terraform_data.copy waits for terraform_data.source.output"
    preview = "+ terraform_data.copy[*] may be created"
    assert in_order(text, "Round 1", "source will be", "Later:", waits, preview, '"plain"', "Plan:")
    assert SECRET not in text
    assert SECRET in iac_tui(folder.path, "plan", "-allow-deferral", "-show-sensitive").text


def test_the_json_stream_has_a_message_for_each_deferred_block(folder):
    lines = iac_tui(folder.path, "plan", "-allow-deferral", "-json").text.splitlines()
    (message,) = (each for each in map(json.loads, lines) if each["type"] == "deferred_block")
    assert message["round"] == 1
    assert message["deferred"] == {
        "addr": "terraform_data.copy",
        "kind": "resource",
        "reason": "instance_count_unknown",
        "origin": "terraform_data.copy",
        "waits_for": ["terraform_data.source.output"],
        "stored_objects": 0,
        "preview": [{"addr": "terraform_data.copy[*]", "action": "create"}],
    }


def test_applying_a_saved_round_names_what_is_left(folder):
    iac_tui(folder.path, "plan", "-allow-deferral", "-out=saved")
    finished = iac_tui(folder.path, "apply", "saved")
    assert finished.code == 0
    assert in_order(finished.text, "Left for a later round (1)", "» terraform_data.copy", "More")


def test_an_unknown_import_id_is_told_from_the_resources_own_id(folder):
    block = "import {\nto = terraform_data.found\nid = terraform_data.source.id\n}"
    folder.write(SOURCE, data("found"), block)
    text = iac_tui(folder.path, "plan", "-allow-deferral").text
    assert "waits for terraform_data.source.id, which its import block needs" in text
    assert "in this round  main.tf:1" in iac_tui(folder.path, "why", "terraform_data.found").text
