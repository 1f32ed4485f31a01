"""Going on without the state would create every object again, so only a clear "no" does."""

from unittest import mock

import pytest

from iac_tui.cli.streams import Streams
from tests.support.command import iac_tui
from tests.support.folders import write
from tests.support.state_server import state_server


@pytest.fixture
def moving(applied):
    return write(applied, {"b.tf": 'terraform {\n backend "local" { path = "new.tfstate" }\n}'})


@pytest.mark.parametrize(
    ("answer", "switched", "copied"),
    [("yes\n", True, True), ("no\n", True, False), ("y\n", False, False), ("", False, False)],
)
def test_the_backend_changes_only_on_a_clear_answer(moving, answer, switched, copied):
    assert iac_tui(moving, "init", stdin=answer).code == (0 if switched else 1)
    assert (moving / ".terraform/terraform.tfstate").exists() == switched
    assert (moving / "new.tfstate").exists() == copied


def test_an_interrupt_at_the_question_changes_nothing(moving):
    with mock.patch.object(Streams, "ask", side_effect=KeyboardInterrupt):
        assert iac_tui(moving, "init").code == 1
    assert not (moving / ".terraform/terraform.tfstate").exists()


def test_workspaces_that_stay_behind_are_named(applied):
    assert iac_tui(applied, "workspace", "new", "other").code == 0
    with state_server() as server:
        backend = f'terraform {{\n backend "http" {{ address = "{server.url}" }}\n}}'
        finished = iac_tui(write(applied, {"b.tf": backend}), "init", "-force-copy")
    assert "stay in the old one: default" in finished.out
