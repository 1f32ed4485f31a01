import os
from unittest.mock import AsyncMock

import pytest

from iac_core.diagnostics import DiagnosticError
from iac_core.provisioners.runner import ProvisionerRunner
from tests.support.providers import in_loop


@in_loop
async def test_no_provisioner_starts_once_an_apply_is_interrupted(tmp_path):
    runner, provisioner = ProvisionerRunner(tmp_path, os.environ), AsyncMock()
    await runner.run(provisioner, None, None, print, "The first provisioner")
    runner.close()
    with pytest.raises(DiagnosticError, match="had not started"):
        await runner.run(provisioner, None, None, print, "The second provisioner")
    assert provisioner.run.await_count == 1
