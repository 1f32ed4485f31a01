import random

from iac_core.repository.top import find_top
from tests.support.folders import write
from tests.support.repositories import LOCAL, git, loaded

PROVIDER = 'provider "aws" {}\n'


def test_a_root_has_a_marker_and_no_caller(tmp_path):
    (tmp_path / "loop").symlink_to(".")
    files = {
        ".gitignore": "*.tfstate\n.terraform*\n",
        "backend/main.tf": LOCAL + 'module "m" { source = "../called" }',
        "called/main.tf": PROVIDER,
        "provider/main.tf.json": '{"provider": {"aws": {}}}',
        "lock/main.tofu": "",
        "lock/.terraform.lock.hcl": "",
        "lock/.terraform/modules/m/main.tf": LOCAL,
        "state/main.tf": "",
        "state/terraform.tfstate": "{}",
        "plain/main.tf": "",
        "no-configuration/terraform.tfstate": "{}",
    }
    assert set(loaded(tmp_path, files).roots) == {"backend", "provider", "lock", "state"}


def test_a_source_from_a_variable_file_still_makes_a_module(tmp_path):
    files = {
        "a/main.tf": LOCAL + 'variable "s" {}\nmodule "m" { source = var.s }',
        "a/terraform.tfvars": 's = "../m"',
        "m/main.tf": PROVIDER,
    }
    assert list(loaded(tmp_path, files).roots) == ["a"]


def test_what_only_tests_or_excluded_folders_call_is_no_root(tmp_path):
    run = 'run "r" {\n  module {\n    source = "%s"\n  }\n}\n'
    files = {
        "iac-tui.toml": 'exclude = ["old/*"]',
        "a/main.tf": PROVIDER,
        "a/tests/x.tftest.hcl": run % "./tests/setup" + run % "./" + run % "../real",
        "a/tests/setup/main.tf": PROVIDER,
        "real/main.tf": LOCAL,
        "old/x/deep/main.tf": LOCAL + 'module "m" { source = "../../../m" }',
        "m/main.tf": PROVIDER,
    }
    assert set(loaded(tmp_path, files).roots) == {"a", "real"}


def test_a_typo_neither_hides_a_root_nor_makes_one(tmp_path):
    files = {
        "bad/main.tf": LOCAL + 'module "m" {\n  source = "../m"\n}\nresource "x" {{',
        "m/main.tf": PROVIDER,
        "good/main.tf": LOCAL,
    }
    roots = loaded(tmp_path, files).roots
    assert set(roots) == {"bad", "good"}
    assert str(roots["bad"].diagnostics[0].range) == "bad/main.tf:7"
    assert roots["bad"].identity is None
    assert not roots["good"].diagnostics


def test_what_is_ignored_is_what_git_ignores(tmp_path):
    chance = random.Random(3)
    patterns = [
        "a",
        "a/",
        "/a",
        "b/*",
        "a/**",
        "**/b",
        "a/b",
        "*",
        "*/",
        "*.tf",
        "main.tf",
        "a/**/b",
        "[ab]",
        "/*/a",
        "b/**/",
        "**",
        "a/*/",
    ]
    folders = ["a", "b", "a/a", "a/b", "b/a", "b/b", "a/a/b", "a/b/a", "b/a/b"]
    files = {f"{folder}/main.tf": LOCAL for folder in folders}
    git(tmp_path, "init", "-q")
    for _ in range(80):
        for folder in (".", "a", "b/a"):
            lines = [chance.choice(("", "!")) + p for p in chance.choices(patterns, k=3)]
            files[f"{folder}/.gitignore"] = "\ufeff" + "\r\n".join(lines)
        found = set(loaded(tmp_path, files).roots)
        seen = git(tmp_path, "ls-files", "-o", "--exclude-standard", "*.tf").decode().split()
        ignores = {name: text for name, text in files.items() if name.endswith("ignore")}
        assert found == {name.removesuffix("/main.tf") for name in seen}, ignores


def test_the_top_is_the_nearest_manifest_or_else_that_of_git(tmp_path):
    inner = write(tmp_path, {"infra/a/main.tf": ""}) / "infra/a"
    assert find_top(inner) is None
    git(tmp_path, "init", "-q")
    assert find_top(inner) == tmp_path
    write(tmp_path, {"infra/iac-tui.toml": ""})
    assert find_top(inner) == tmp_path / "infra"
