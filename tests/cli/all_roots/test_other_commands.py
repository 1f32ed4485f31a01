"""`validate`, `test` and `why` work on all roots, and say so where `-all` was forgotten."""

import json
from xml.etree import ElementTree

import pytest

from tests.support.bench import thing
from tests.support.folders import write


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
