import tomllib
from pathlib import Path

import pytest

from tests.support import peers
from tests.support.command import iac_tui
from tests.support.folders import initialised, messages, write

SUITES = tomllib.loads(Path(__file__).with_name("suites.toml").read_text())


def files_of(suite):
    return {name: text for name, text in suite.items() if "." in name}


@pytest.mark.parametrize("name", [name for name in SUITES if "verdicts" in SUITES[name]])
def test_runs_end_as_they_do_in_opentofu(name, tmp_path):
    suite, log = SUITES[name], tmp_path / "log"
    flags, verdicts = suite.get("args", []), suite["verdicts"].split()
    initialised(tmp_path, files_of(suite), *(f for f in flags if f.startswith("-test-directory")))
    finished = iac_tui(tmp_path, "test", "-json", *flags)
    assert [m["test_run"]["status"] for m in messages(finished, "test_run")] == verdicts
    assert finished.code == int(set(verdicts) - {"pass"} != set())
    assert (log.read_text().split() if log.exists() else []) == suite.get("log", "").split()


@pytest.mark.parametrize("name", [name for name in SUITES if SUITES[name].get("refused")])
@pytest.mark.parametrize("command", ["init", "validate", "test"])
def test_a_mistake_in_a_test_file_is_refused_with_its_place(name, command, tmp_path):
    words = peers.init_args() if command == "init" else [command]
    finished = iac_tui(write(tmp_path, files_of(SUITES[name])), *words)
    assert finished.code == 1
    assert "a.tftest.hcl:" in finished.err
