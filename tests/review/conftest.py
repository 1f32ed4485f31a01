import json
import sys

import pytest

from tests.support.command import iac_tui
from tests.support.folders import write
from tests.support.repositories import LOCAL


class Repo:
    """A repository in which commands run from any directory."""

    def __init__(self, top):
        self.top = top

    def root(self, name, *blocks):
        write(self.top, {f"{name}/main.tf": LOCAL + "\n".join(blocks)})
        assert self.run(name, "init").code == 0

    def manifest(self, *lines):
        write(self.top, {"iac-tui.toml": "\n".join(lines)})

    def policy(self, body, table="policy.rules", more=""):
        """The body is Python, which has the plan's JSON as `plan` and its changes as `changes`."""
        start = "import json, os, sys\nplan = json.load(sys.stdin)\n"
        start += "changes = plan.get('resource_changes', [])\n"
        write(self.top, {"rules.py": start + body})
        self.manifest(
            f"[{table}]", f"command = {json.dumps([sys.executable, '-S', 'rules.py'])}", more
        )

    def run(self, name, *words, **given):
        return iac_tui(self.top / name, *words, **given)

    def stored(self, name):
        return self.run(name, "state", "list").out.split()


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "infra")


@pytest.fixture
def anyio_backend():
    return "asyncio"
