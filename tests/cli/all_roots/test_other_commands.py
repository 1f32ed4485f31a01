"""`validate`, `test` and `why` work on all roots, and say so where `-all` was forgotten."""

import json
from xml.etree import ElementTree
from zipfile import ZipFile

import pytest

from tests.support.bench import block, thing
from tests.support.folders import write
from tests.support.state_server import state_server


def expecting(name, value):
    condition = f'condition = scripted_thing.{name}.name == "{value}"'
    return f'run "named" {{\ncommand = plan\nassert {{\n{condition}\nerror_message = "No."\n}}\n}}'


def test_validate_gives_each_roots_verdict(chain):
    chain.init()
    assert "Success!" in chain.run("validate", "-all").out
    chain.write("other", thing("other", "colour = 1"))
    found = json.loads(chain.run("validate", "-all", "-json", code=1).out)
    assert [name for name, root in found["roots"].items() if not root["valid"]] == ["other"]
    assert [each["range"]["filename"] for each in found["diagnostics"]] == ["other/main.tf"]


def test_the_tests_of_all_roots_have_one_verdict(chain):
    files = {
        "net/a.tftest.hcl": expecting("net", "net"),
        "other/b.tftest.hcl": expecting("other", "x"),
    }
    write(chain.top, files)
    chain.init()
    failed = chain.run("test", "-all", "-junit-xml=report.xml", code=1)
    suites = ElementTree.parse(chain.top / "report.xml").getroot()
    failures = {suite.get("name"): suite.get("failures") for suite in suites}
    assert failures == {"net:a.tftest.hcl": "0", "other:b.tftest.hcl": "1"}
    assert "Failure! 1 passed, 1 failed." in failed.out and "other/b.tftest.hcl:4" in failed.err
    assert "Success! 1 passed" in chain.run("test", "-all", "-filter=a.tftest.hcl").out


def test_why_crosses_roots_in_both_directions(chain):
    chain.bring_up()
    chain.write_net("south")
    assert "← net:local.zone" in chain.run("why", "-all", "app:scripted_thing.app").out
    assert "→ app:scripted_thing.app" in chain.run("why", "-all", "net:scripted_thing.net").out
    assert chain.world.calls(name="other") == []


@pytest.mark.parametrize(
    ("command", "code"),
    [("init", 0), ("validate", 0), ("test", 0), ("destroy", 0), ("plan", 1), ("apply", 1)],
)
def test_a_command_above_the_roots_points_to_all(chain, command, code):
    assert "add -all" in chain.run(command, code=code).err.lower()


def test_a_root_with_modules_below_it_does_not_point_to_all(repo):
    write(repo.top, {"main.tf": "", "modules/m/main.tf": ""})
    assert "-all" not in repo.run("validate").text


def test_what_several_roots_share_is_said_once_and_names_them(repo):
    write(repo.top, {"shared/main.tf": 'output "x" { value = var.nothing }'})
    for name in ("dev", "prod"):
        repo.write(name, 'module "m" { source = "../shared" }\n')
    repo.run("init", "-all")
    for command in ("validate", "plan"):
        said = repo.run(command, "-all", code=1).err
        assert said.count("Error: ") == 1 and "shared/main.tf:1, in dev" in said and "prod" in said
    assert repo.run("plan", "-all", "-consolidate-errors=false", code=1).err.count("Error: ") == 2
    messages = map(json.loads, repo.run("plan", "-all", "-json", code=1).out.splitlines())
    assert [each["root"] for each in messages if each["type"] == "diagnostic"] == ["dev", "prod"]


def test_a_warning_in_each_roots_copy_of_a_download_is_said_once(repo, tmp_path):
    with ZipFile(tmp_path / "module.zip", "w") as archive:
        archive.writestr("main.tf", 'terraform {\nbackend "local" {}\n}\n')
    for name in ("dev", "prod"):
        repo.write(name, f'module "m" {{ source = "file://{tmp_path}/module.zip" }}\n')
    repo.run("init", "-all")
    said = repo.run("validate", "-all").out
    assert said.count("Warning: ") == 1 and "in dev, prod\n" in said
    apart = repo.run("validate", "-all", "-consolidate-warnings=false").out
    assert "at dev/.terraform/" in apart and "at prod/.terraform/" in apart


def test_advice_works_from_above_the_roots_and_a_comment_says_what_failed(repo):
    with state_server() as server:
        addresses = (f'{each}address = "{server.url}"' for each in ("", "lock_", "unlock_"))
        write(repo.top, {"net/main.tf": block("terraform", block('backend "http"', *addresses))})
        assert 'Run "iac-tui init -all".' in repo.run("plan", "-all", code=1).err
        repo.run("init", "-all")
        server.lock = b'{"ID": "dead"}'
        said = repo.run("plan", "-all", "-out=saved", code=1).err
        assert 'run "iac-tui -chdir=net force-unlock dead"' in said
        comment = repo.run("show", "-markdown", "saved").out
        assert "Error: Error acquiring the state lock\n  in net\n" in comment


@pytest.mark.parametrize(
    ("words", "code"),
    [
        (["output"], 0),
        (["refactor", "rename", "var.a", "b"], 1),
        (["state", "list"], 1),
        (["force-unlock", "-force", "x"], 1),
    ],
)
def test_a_command_for_one_root_says_so_above_the_roots(repo, words, code):
    repo.write("net")
    assert '"iac-tui -chdir=net ..."' in repo.run(*words, code=code).err
