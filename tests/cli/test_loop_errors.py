"""An error inside a loop names the key that failed."""

import pytest

from tests.support.app import data
from tests.support.command import iac_tui

SIZES = 'locals { sizes = { api = "1", web = "big" } }\n'
CASES = {
    "[for size in local.sizes : size + 1]": ['the key in local.sizes is "web"'],
    '[for size in ["1", "2", "big"] : tonumber(size)]': ["the key in the loop on line 3 is 2"],
    '"%{ for size in local.sizes }${size + 1}%{ endfor }"': ['the key in local.sizes is "web"'],
    "[{ a = 1 }, { b = 2 }][*].a": ["the key in the loop on line 3 is 1"],
    "[for size in local.sizes : [for n in [5] : n + size]]": [
        'the key in local.sizes is "web"',
        "the key in the loop on line 3 is 0",
    ],
    "[for n in sensitive(local.sizes) : n + 1]": [
        "the key in the loop on line 3 is (sensitive value)"
    ],
    "[[for size in local.sizes : size], local.sizes.web + 1]": [],
}


def keys_named(finished):
    assert finished.code == 1
    return [line.strip() for line in finished.text.splitlines() if "the key in" in line]


@pytest.mark.parametrize(("expression", "expected"), CASES.items())
def test_an_error_names_the_key_of_each_loop_around_it(tmp_path, expression, expected):
    text = f'{SIZES}resource "terraform_data" "a" {{\n input = {expression}\n}}\n'
    (tmp_path / "main.tf").write_text(text)
    assert keys_named(iac_tui(tmp_path, "plan")) == expected


def test_an_error_in_a_repeated_block_names_its_instance(tmp_path):
    (tmp_path / "main.tf").write_text(
        SIZES + data("a", "for_each = local.sizes\ninput = each.value + 1")
    )
    assert 'in terraform_data.a["web"]' in iac_tui(tmp_path, "plan").text
