"""Work that only waits or downloads heeds an interrupt too."""

import os
import threading

import pytest

from iac_core.api import InitRequest, Runtime, Settings
from iac_core.diagnostics import DiagnosticError
from tests.support.bench import occupy
from tests.support.command import iac_tui
from tests.support.folders import write
from tests.support.states import Folder


def interrupted_init(folder, options, **settings):
    gate = threading.Event()
    with Runtime() as runtime:
        root = runtime.open(Settings(folder, os.environ, **settings))
        occupy(root, gate)
        run = root.init(options)
        run.stop()
        gate.set()
        run.result()


def test_a_migration_stops_waiting_for_its_lock(tmp_path):
    write(tmp_path, {"main.tf": 'resource "terraform_data" "a" {}'})
    assert iac_tui(tmp_path, "apply", "-auto-approve").code == 0
    manager = Folder(tmp_path).state_manager()
    write(tmp_path, {"b.tf": 'terraform {\n backend "local" { path = "new.tfstate" }\n}'})
    with (
        manager.locked("apply"),
        pytest.raises(DiagnosticError, match="Error acquiring the state lock"),
    ):
        interrupted_init(tmp_path, InitRequest(force_copy=True), lock_timeout=600)


def test_no_more_modules_are_fetched(tmp_path):
    write(tmp_path, {"main.tf": f'module "m" {{ source = "{tmp_path}/m" }}', "m/a.tf": ""})
    with pytest.raises(DiagnosticError, match="was stopped"):
        interrupted_init(tmp_path, InitRequest())
    assert not (tmp_path / ".terraform/modules/m").exists()
