"""A policy's failure blocks every way to apply, and its findings keep the plan's secrets."""

import json
import os

import pytest
from msgspec.structs import replace

from iac_core.api import Runtime, Settings
from iac_core.diagnostics import Code, DiagnosticError
from tests.support import peers
from tests.support.app import data, opened
from tests.support.folders import write
from tests.support.repositories import committed

NO_BAD = """
bad = [c["address"] for c in changes if c["name"] == "bad"]
for address in bad: print(f"{address}.input is not allowed.")
sys.exit(bool(bad))
"""
REGO = """package main
deny contains msg if {
  some change in input.resource_changes
  change.change.after.input == "0.0.0.0/0"
  msg := sprintf("%s is open to the world", [change.address])
}
warn contains {"msg": "It has no owner", "address": "terraform_data.db"} if { true }
"""


@pytest.mark.parametrize("flags", [[], ["--output=json"]], ids=["text", "json"])
def test_real_conftest_blocks_an_apply_until_the_code_is_fixed(repo, flags):
    rule = data("rule", 'for_each = { "a b" = "0.0.0.0/0", c = "10.0.0.0/8" }\ninput = each.value')
    repo.root("net", rule, data("db"))
    write(repo.top, {"policy/open.rego": REGO})
    command = [peers.extra("conftest"), "test", *flags, "-"]
    repo.manifest("[policy.conftest]", f"command = {json.dumps(command)}")
    blocked = repo.run("net", "apply", "-auto-approve")
    assert (blocked.code, repo.stored("net")) == (1, [])
    assert "Blocked by policy" in blocked.err
    at_change = '["a b"] will be created\n    ✗ policy conftest: terraform_data.rule["a b"] is open'
    assert at_change in blocked.out
    assert blocked.out.count("✗ policy") == 1
    assert ("db will be created\n    ! policy conftest: It has" in blocked.out) == bool(flags)
    repo.root("net", data("db"))
    allowed = repo.run("net", "apply", "-auto-approve")
    assert (allowed.code, repo.stored("net")) == (0, ["terraform_data.db"])
    assert "✓ conftest passed\n    ! conftest: It has no owner" in allowed.out


@pytest.mark.parametrize(
    ("table", "said"),
    [
        ('command = ["no-such-program", "--token=hunter22"]', "no-such-program cannot be run"),
        ('command = ["false"]', "exited with status 1"),
        ('command = ["sh", "-c", "echo broken >&2; exit 3"]', "broken"),
        ('command = ["sh", "-c", "kill -9 $$"]', "ended by signal 9"),
        ('command = ["sleep", "60"]\ntimeout = 0.1', "did not end within 0.1 seconds"),
    ],
)
def test_a_command_without_a_verdict_blocks(repo, table, said):
    repo.root("app", data("a"))
    repo.manifest("[policy.p]", table)
    finished = repo.run("app", "apply", stdin="yes\n")
    assert (finished.code, repo.stored("app")) == (1, [])
    assert said in finished.out
    assert "hunter22" not in finished.text
    assert "will be accepted" not in finished.out


@pytest.mark.parametrize(
    "words",
    [
        "destroy -auto-approve",
        "apply -auto-approve -json",
        "apply -auto-approve -refresh-only",
        "apply -auto-approve -target=terraform_data.new",
        "apply saved",
        "refresh",
        "import terraform_data.new some-id",
    ],
)
def test_no_command_applies_around_a_policy(repo, words):
    repo.root("app", data("old"))
    repo.run("app", "apply", "-auto-approve")
    repo.root("app", data("old"), data("new"))
    assert repo.run("app", "plan", "-out=saved").code == 0
    before = (repo.top / "app/terraform.tfstate").read_bytes()
    repo.policy("sys.exit('frozen')")
    finished = repo.run("app", *words.split())
    assert finished.code == 1
    assert "frozen" in finished.text
    assert "Blocked by policy" in finished.text
    assert (repo.top / "app/terraform.tfstate").read_bytes() == before


def test_a_policy_sees_what_the_import_command_imports(repo):
    repo.root("app", data("bad"), data("good"))
    repo.policy(NO_BAD)
    assert repo.run("app", "import", "terraform_data.bad", "x").code == 1
    assert repo.run("app", "import", "terraform_data.good", "x").code == 0


def test_a_plan_that_was_saved_with_a_failure_stays_blocked(repo):
    repo.root("app", data("bad"))
    repo.policy(NO_BAD)
    assert repo.run("app", "plan", "-out=saved").code == 1
    assert not (repo.top / "app/saved").read_bytes().startswith(b"iac-tui plan 1\n")
    repo.manifest("")
    assert "is not allowed" in repo.run("app", "show", "saved").out
    assert (repo.run("app", "apply", "saved").code, repo.stored("app")) == (1, [])


def test_a_program_cannot_take_the_verdicts_off_a_plan(repo):
    repo.root("app", data("bad"))
    repo.policy(NO_BAD)
    runtime = Runtime()
    try:
        root = runtime.open(Settings(repo.top / "app", dict(os.environ)))
        plan = root.plan().result()
        assert plan.verdicts[0].findings[0].addresses == ("terraform_data.bad",)
        with pytest.raises(DiagnosticError) as raised:
            root.apply(replace(plan, verdicts=(), destination=None)).result()
    finally:
        runtime.close()
    assert {each.code for each in raised.value.diagnostics} == {Code.POLICY}
    assert repo.stored("app") == []


@pytest.mark.parametrize("flags", [[], ["-all"]])
def test_a_later_round_is_checked_too(repo, flags):
    later = data("bad", "for_each = toset([terraform_data.first.id])")
    repo.root("app", data("first"), later)
    repo.policy(NO_BAD)
    finished = repo.run("app", "apply", "-auto-approve", "-allow-deferral", *flags)
    assert (finished.code, repo.stored("app")) == (1, ["terraform_data.first"])


def test_one_roots_failure_blocks_all_roots_fresh_or_saved(repo):
    repo.root("a", data("good"))
    repo.root("z", data("good"))
    assert repo.run(".", "plan", "-all", "-out=saved").code == 0
    repo.policy("sys.exit(os.environ['IAC_TUI_ROOT'] + ' is frozen')", "roots.z.policy.freeze")
    for words in (["-all", "-auto-approve"], ["saved"]):
        finished = repo.run(".", "apply", *words)
        assert (finished.code, repo.stored("a"), repo.stored("z")) == (1, [], [])
        assert "z is frozen" in finished.text
    assert repo.run("a", "apply", "-auto-approve").code == 0


def test_a_manifest_further_down_lifts_no_policy(repo):
    repo.root("team/app", data("bad"))
    repo.policy(NO_BAD)
    committed(repo.top, {"team/iac-tui.toml": ""})
    assert "Blocked by policy" in repo.run("team/app", "apply", "-auto-approve").err


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('[policy.p]\ncommand = "conftest test -"', "must list a program"),
        ('[policy.p]\ncomand = ["x"]', 'Did you mean "command"'),
        ('[policy.p]\ntimeout = -1\ncommand = ["x"]', "must be a number of seconds"),
        ('\n[[policy]]\ncommand = ["x"]', "[policy.NAME]"),
        ('[roots.app]\nprotected = "yes"', "must be true or false"),
        ("\n[roots.ap]\nprotected = true", "no such directory"),
    ],
)
def test_a_mistake_in_the_rules_stops_a_lone_root(repo, text, said):
    repo.root("app", data("a"))
    repo.manifest(text)
    finished = repo.run("app", "apply", "-auto-approve")
    assert (finished.code, repo.stored("app")) == (1, [])
    assert said in finished.err
    assert "iac-tui.toml:2" in finished.err


def test_another_roots_missing_file_does_not_stop_a_lone_root(repo):
    repo.root("app", data("a"))
    repo.root("other")
    repo.manifest("[roots.other]", 'var_files = ["private.tfvars"]')
    assert repo.run("app", "plan").code == 0


ECHO = """
after = changes[0]["change"]["after"]["input"]
for value in after: print("saw", value, json.dumps(value))
print(json.dumps(plan["configuration"]["root_module"]["module_calls"]))
sys.exit(1)
"""


def test_a_finding_repeats_no_secret(repo):
    write(repo.top, {"app/m/main.tf": 'variable "key" { sensitive = true }'})
    secrets = 'sensitive(["QZX long one", "QZ1", "QZX first\\nQZX second", 4711, 2.625])'
    call = 'module "m" {\n source = "./m"\n key = "QZX only in the code"\n}'
    repo.root("app", data("a", f"input = {secrets}"), call)
    repo.run("app", "plan", "-out=early")
    repo.policy(ECHO)
    for words in ("plan -out=p", "plan -json", "show -markdown p", "apply p", "apply early"):
        text = repo.run("app", *words.split()).text
        assert "saw (sensitive value)" in text
        assert "QZ" not in text
        assert "saw 4711" not in text
        assert "saw 2.625" not in text


@pytest.mark.anyio
async def test_the_app_applies_only_once_the_failing_change_is_held_back(repo):
    repo.root("app", data("bad"), data("good"))
    repo.policy(NO_BAD)
    async with opened(repo.top / "app", "apply") as user:
        await user.sees("Blocked by policy", "✗ policy", "is not allowed")
        await user.press("a", "y")
        assert (user.exit_code, repo.stored("app")) == (1, [])
        await user.goes_to("+ terraform_data.bad")
        await user.sees("✗ policy rules: terraform_data.bad.input")
        await user.does("space")
        await user.no_longer_sees("Blocked by policy")
        await user.approves()
        await user.sees("Apply complete")
    assert repo.stored("app") == ["terraform_data.good"]


def test_a_finding_that_names_a_block_shows_at_each_instance_up_to_a_limit(repo):
    repo.root("app", data("a", "count = 2"), data("ab"))
    repo.policy("for n in range(12): print(f'terraform_data.a lacks tag {n}')")
    said = repo.run("app", "plan").out
    assert said.count("! policy rules: terraform_data.a lacks tag 0") == 2
    assert said.count("2 more under Policy") == 2
    assert said.count("lacks tag 11") == 1
