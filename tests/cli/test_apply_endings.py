"""An apply's last lines say what it was, and what it has left behind."""

import pytest

from tests.support.app import data, running
from tests.support.command import iac_tui

TAINTED = "The object exists and is tainted: the next apply replaces it."
FAILS_TO_GO = 'provisioner "local-exec" {\n when = destroy\n command = "false"\n}'


@pytest.fixture(params=[(), ("-all",)], ids=["one root", "many roots"])
def run(request, tmp_path):
    root = tmp_path / "app" if request.param else tmp_path
    root.mkdir(exist_ok=True)
    (tmp_path / "iac-tui.toml").write_text('[roots."app"]\n' if request.param else "")

    def command(name, *blocks):
        (root / "main.tf").write_text("\n".join(blocks))
        return iac_tui(tmp_path, name, "-auto-approve", *request.param).text

    return command


def test_a_failed_create_says_that_its_object_is_tainted(run):
    waiting = data("later", "depends_on = [terraform_data.db]")
    lines = run("apply", data("db", running("false")), waiting).splitlines()
    (at,) = (number for number, line in enumerate(lines) if TAINTED in line)
    assert "+ terraform_data.db  failed" in lines[at - 1]


def test_a_failed_destroy_is_called_a_destroy_and_taints_nothing(run):
    run("apply", data("db", FAILS_TO_GO))
    text = run("destroy", data("db", FAILS_TO_GO))
    assert "Destroy FAILED" in text
    assert "Apply FAILED" not in text
    assert TAINTED not in text
