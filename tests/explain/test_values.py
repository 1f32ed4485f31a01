"""Each step shows its expression and its value before and after, and never a secret."""

import pytest

from iac_core import cache
from iac_core.history.applied import AppliedFile
from iac_core.state.file.codec import decode_state
from tests.support.app import data
from tests.support.command import iac_tui

A = "terraform_data.a"
APPLIED = ".terraform/iac-tui/history/default/applied.bin"
SIZED = 'variable "size" {}\nlocals { class = upper("db.${var.size}") }\n' + data(
    "a", "input = substr(local.class, 3, 1)"
)


def told(folder, *words):
    finished = iac_tui(folder, "why", *words, A)
    assert finished.code == 0, finished.text
    return [line.strip() for line in finished.out.splitlines()]


def applied(folder, text, *words):
    (folder / "main.tf").write_text(text)
    assert iac_tui(folder, "apply", "-auto-approve", *words).code == 0


def test_each_step_has_its_expression_and_both_values(tmp_path):
    applied(tmp_path, SIZED, "-var=size=small")
    assert told(tmp_path, "-var=size=large")[2:] == [
        "input  main.tf:4",
        "= substr(local.class, 3, 1)",
        '"S" → "L"',
        "← local.class  main.tf:2",
        '= upper("db.${var.size}")',
        '"DB.SMALL" → "DB.LARGE"',
        "← var.size  main.tf:1",
        '"small" → "large"',
    ]


def test_an_edited_expression_is_shown_as_it_was_too(tmp_path):
    applied(tmp_path, SIZED, "-var=size=small")
    (tmp_path / "main.tf").write_text(SIZED.replace("upper", "lower"))
    assert told(tmp_path, "-var=size=small")[-3:] == [
        'was upper("db.${var.size}")',
        '= lower("db.${var.size}")',
        '"DB.SMALL" → "db.small"',
    ]


def test_each_module_instance_has_its_own_values(site):
    site.write(
        'variable "n" {}\nlocals { twice = var.n * 2 }\n' + data("d", "input = local.twice"),
        "m/m.tf",
    )
    site.applied('module "m" {\nsource = "./m"\nfor_each = { a = 1, b = 5 }\nn = each.value\n}\n')
    site.edit("a = 1, b = 5", "a = 2, b = 6")
    lines = [line.strip() for line in site.told('module.m["b"].terraform_data.d')]
    assert [line for line in lines if "→" in line] == ["10 → 12"] * 2 + ["5 → 6"] * 2


@pytest.mark.parametrize("loss", ["key", "file", "damage"])
def test_an_earlier_value_that_is_lost_is_not_made_up(tmp_path, loss):
    applied(tmp_path, SIZED, "-var=size=small")
    file = tmp_path / APPLIED
    if loss == "damage":
        stored = bytearray(file.read_bytes())
        stored[-40] ^= 1
        file.write_bytes(stored)
    else:
        (file if loss == "file" else cache.cache_folder("baseline") / "key").unlink()
    lines = told(tmp_path, "-var=size=large")
    assert {'"S" → "L"', '(not recorded) → "DB.LARGE"'} <= set(lines)


def test_what_a_file_held_is_not_taken_from_today(site):
    site.write("one", "name.txt")
    site.applied('locals { name = file("name.txt") }\n' + data("a", "input = local.name"))
    site.write("two", "name.txt")
    assert '(not recorded) → "two"' in [line.strip() for line in site.told(A)]


@pytest.mark.parametrize(
    "text",
    [
        'locals {\n pin = "p1n"\n out = sensitive(upper(local.pin))\n}\n',
        'locals { out = sensitive("p1n") }\n',
        'variable "v" {\ndefault = "p1n"\nsensitive = true\n}\nlocals { out = "x-${var.v}" }\n',
        'variable "v" {\ndefault = "p1n"\nsensitive = true\n}\nlocals { out = { a = var.v } }\n',
    ],
)
def test_no_step_shows_a_secret_however_short(site, text):
    site.applied(
        text + data("a", "input = local.out") + data("b", "input = terraform_data.a.output")
    )
    site.edit("p1n", "p2n")
    said = "\n".join(site.told(A) + site.told("terraform_data.b"))
    assert "(sensitive value)" in said
    assert "p1n" not in said.lower()
    assert "p2n" not in said.lower()


def test_a_value_that_was_secret_stays_hidden(site):
    site.applied('locals { pin = sensitive("p1n") }\n' + data("a", "input = md5(local.pin)"))
    site.edit('sensitive("p1n")', '"open"')
    assert "p1n" not in "\n".join(site.told(A))


def test_the_record_is_encrypted_and_withholds_what_may_be_a_password(tmp_path):
    text = SIZED + 'variable "pin" { sensitive = true }\nvariable "login" {}\n'
    applied(tmp_path, text, "-var=size=small", "-var=pin=1", "-var=login=2")
    stored = (tmp_path / APPLIED).read_bytes()
    assert b"small" not in stored
    assert b"upper" not in stored
    state = decode_state((tmp_path / "terraform.tfstate").read_bytes(), "state")
    kept = AppliedFile(tmp_path / APPLIED).read(state).variables
    assert [name for name, value in kept.items() if value] == ["size"]
