from xml.etree.ElementTree import parse

from tests.support.command import iac_tui
from tests.support.folders import write

RUNS = """
run "passes" {}
run "fails" {
  assert {
    condition     = var.v == "other"
    error_message = "Not <b> & \\u0001 ]]> hunter2-hunter2"
  }
}
run "breaks" {
  variables { v = run.absent.o }
}
run "never" {}
"""
MAIN = 'variable "v" {\n default = "hunter2-hunter2"\n sensitive = true\n}'


def test_the_report_has_a_case_for_each_run_as_terraforms_does(tmp_path):
    write(tmp_path, {"main.tf": MAIN, "a.tftest.hcl": RUNS})
    assert iac_tui(tmp_path, "test", "-junit-xml=out.xml").code == 1
    (suite,) = parse(tmp_path / "out.xml").getroot()
    counts = {"tests": "4", "skipped": "1", "failures": "1", "errors": "1"}
    assert suite.attrib == {"name": "a.tftest.hcl", **counts}
    assert [[part.tag for part in case] for case in suite] == [
        [],
        ["failure"],
        ["error"],
        ["skipped"],
    ]
    assert suite[1][0].get("message").startswith("1 of 1 assertions failed: Not <b> & ")
    assert "hunter2" not in (tmp_path / "out.xml").read_text()


def test_a_report_that_cannot_be_written_fails_the_command(tmp_path):
    write(tmp_path, {"main.tf": MAIN, "a.tftest.hcl": 'run "a" {}'})
    finished = iac_tui(tmp_path, "test", "-junit-xml=absent/out.xml")
    assert finished.code == 1 and "absent/out.xml" in finished.err
