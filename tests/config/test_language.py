"""Versions, the `language` block and `const`. OpenTofu's rules here are from its source."""

import pytest

from tests.support.command import iac_tui


def required(constraint):
    return f'terraform {{\n  required_version = "{constraint}"\n}}\n'


def compatible(constraint):
    return f'language {{\n  compatible_with {{\n    opentofu = "{constraint}"\n  }}\n}}\n'


def validated(folder, name, text):
    (folder / name).write_text(text)
    return iac_tui(folder, "validate")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        *(("a.tf", required(each)) for each in ("~> 1.11.0", "~> 1.12.0", ">= 1.13", "1.15.5")),
        ("a.tofu", required(">= 1.13")),
        ("a.tf", compatible("~> 1.12.0")),
        ("a.tf", "language {\n  edition = tofu2024\n  experiments = []\n}"),
        ("a.tf", "language {\n  compatible_with {\n    other = whatever.it.takes\n  }\n}"),
        (
            "a.tf.json",
            '{"language": {"edition": "tofu2024", "compatible_with": {"opentofu": ">= 1.12"}}}',
        ),
        ("a.tf", 'variable "a" {\n  const = true\n  sensitive = true\n  default = 1\n}'),
    ],
)
def test_what_either_peer_takes_is_accepted(tmp_path, name, text):
    done = validated(tmp_path, name, text)
    assert done.code == 0, done.text
    assert "Warning" not in done.text


@pytest.mark.parametrize(
    ("name", "text", "summary"),
    [
        ("a.tf", required(">= 1.16"), "Unsupported language version"),
        ("a.tofu", required(">= 1.15"), "Unsupported language version"),
        ("a.tf", compatible(">= 1.14"), "Unsupported language version"),
        ("a.tf", compatible("< 1.12"), "Unsupported language version"),
        ("a.tf", compatible(">= 1.12.0-rc1"), "Invalid compatible_with"),
        ("a.tf", "language {\n  edition = TF2021\n}", "Unsupported language edition"),
        ("a.tf", "language {\n  experiments = [any]\n}", "Unsupported experiment"),
        ("override.tf", "language {}", "Unsupported override"),
    ],
)
def test_the_rest_is_refused_by_name(tmp_path, name, text, summary):
    done = validated(tmp_path, name, text)
    assert done.code == 1
    assert summary in done.text


def test_a_language_block_that_allows_releases_without_it_gets_a_warning(tmp_path):
    done = validated(tmp_path, "a.tf", compatible(">= 1.6"))
    assert done.code == 0
    assert "Ineffective version constraint" in done.text
