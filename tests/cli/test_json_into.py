"""`-json-into` writes what `-json` prints, and leaves the plain output as it is."""

import json
import re

import pytest

from tests.support.command import iac_tui


def timeless(text):
    return sorted(re.sub(r'"@timestamp":"[^"]*"', "", text).splitlines())


@pytest.mark.parametrize(
    "line",
    [
        "plan -refresh=false -var=n=3",
        "plan -var=undeclared=1",
        "init",
        "validate",
        "show",
        "output",
        "output list",
        "state list",
        "state show terraform_data.secret",
        "state rm -dry-run module.m",
        "workspace list",
        "test",
    ],
)
def test_the_file_has_the_json_and_the_screen_has_the_text(applied, line):
    (applied / "a.tftest.hcl").write_text('run "a" { command = plan }')
    (applied / "log.json").write_text("old " * 10_000)
    words = line.split()
    plain, as_json = iac_tui(applied, *words), iac_tui(applied, *words, "-json")
    assert iac_tui(applied, *words, "-json-into=log.json") == plain
    assert as_json.out.startswith(("{", "["))
    assert timeless((applied / "log.json").read_text()) == timeless(as_json.out)


def test_an_apply_still_asks_and_its_file_is_private_and_masked(fresh):
    done = iac_tui(fresh, "apply", "-json-into=log.json", stdin="yes\n")
    text = (fresh / "log.json").read_text()
    messages = [json.loads(line)["@message"] for line in text.splitlines()]
    summary = "Apply complete! Resources: 4 added, 0 changed, 0 destroyed."
    assert summary in messages and summary in done.out
    assert "correct-horse" not in text
    assert (fresh / "log.json").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("flags", [["-json", "-json-into=log"], ["-json-into=absent/log"]])
def test_nothing_is_applied_if_the_file_is_refused(fresh, flags):
    done = iac_tui(fresh, "apply", "-auto-approve", *flags)
    assert done.code == 1 and "-json-into" in done.text
    assert not (fresh / "terraform.tfstate").exists()
