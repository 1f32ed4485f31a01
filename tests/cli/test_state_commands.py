import re

import pytest

from tests.support import peers
from tests.support.command import iac_tui
from tests.support.state_server import state_server

ALL = [
    "terraform_data.a[0]",
    "terraform_data.a[1]",
    "terraform_data.secret",
    'module.m.terraform_data.k["x"]',
]


def listed(folder, *words):
    return iac_tui(folder, "state", "list", *words).out.splitlines()


def arrows(folder, *words):
    dot = iac_tui(folder, "graph", *words).out.replace("[root] ", "").replace(" (expand)", "")
    return set(re.findall(r'"(.*)" -> "(.*)"', dot))


@pytest.mark.parametrize(
    "line", ["state list", "workspace list", "output", "output list", "output -raw text"]
)
def test_text_that_scripts_read_is_opentofus(applied, line):
    assert iac_tui(applied, *line.split()).out == peers.run("tofu", applied, *line.split()).stdout


def test_the_older_names_of_commands_work(applied):
    iac_tui(applied, "state", "move", "terraform_data.secret", "terraform_data.b")
    iac_tui(applied, "state", "remove", "module.m")
    assert listed(applied) == [*ALL[:2], "terraform_data.b"]
    iac_tui(applied, "env", "new", "other")
    assert iac_tui(applied, "workspace", "show").out == "other\n"


def test_an_object_moves_to_another_state_file(applied):
    iac_tui(applied, "state", "mv", "-state-out=other.tfstate", "module.m", "module.n")
    assert listed(applied) == ALL[:3]
    assert listed(applied, "-state=other.tfstate") == ['module.n.terraform_data.k["x"]']


def test_a_provider_is_not_replaced_without_approval(applied):
    before = (applied / "terraform.tfstate").read_bytes()
    words = "state", "replace-provider", "terraform.io/builtin/terraform", "a/b"
    assert iac_tui(applied, *words, stdin="no\n").code == 0
    assert (applied / "terraform.tfstate").read_bytes() == before
    iac_tui(applied, *words, stdin="yes\n")
    assert "registry.opentofu.org/a/b" in (applied / "terraform.tfstate").read_text()


def test_the_graph_points_at_what_is_waited_for(applied):
    edge = "module.m.var.old", "terraform_data.a"
    assert edge in arrows(applied)
    assert edge[::-1] in arrows(applied, "-type=plan-destroy")
    assert arrows(applied) < arrows(applied, "-verbose")


def test_the_graph_of_a_saved_plan_has_only_what_that_involves(applied):
    iac_tui(applied, "plan", "-out=saved", "-replace=terraform_data.secret")
    names = {name for edge in arrows(applied, "-plan=saved") for name in edge}
    assert {"terraform_data.secret", "var.password"} <= names
    assert "terraform_data.a" not in names


def test_beside_a_remote_backend_the_state_flags_name_local_files(fresh):
    with state_server() as server:
        block = f'terraform {{\n  backend "http" {{ address = "{server.url}" }}\n}}'
        (fresh / "backend.tf").write_text(block)
        iac_tui(fresh, "init")
        iac_tui(fresh, "apply", "-auto-approve")
        remote = server.state
        (fresh / "a").write_text(iac_tui(fresh, "state", "pull").out)
        assert iac_tui(fresh, "state", "rm", "-state=a", "module.m").code == 0
        assert iac_tui(fresh, "state", "mv", "-state=a", "-state-out=b", ALL[2], ALL[2]).code == 0
        assert (listed(fresh, "-state=a"), listed(fresh, "-state=b")) == (ALL[:2], [ALL[2]])
        assert "needs the local backend" in iac_tui(fresh, "plan", "-state=a").err
        assert server.state == remote
        assert iac_tui(fresh, "state", "mv", "-state-out=b", "module.m", "module.m").code == 0
        assert (listed(fresh), listed(fresh, "-state=b")) == (ALL[:3], ALL[2:])
