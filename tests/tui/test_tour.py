"""The demo does what the tour says."""

import pytest

from iac_core.api import VariableFlag
from iac_tui.session.root_selection import RootSelection
from tests.support.app import opened
from tests.support.command import iac_tui

pytestmark = pytest.mark.anyio
AT_ONCE = (VariableFlag(False, "pace=0"),)


@pytest.fixture
def demo(tmp_path):
    finished = iac_tui(tmp_path, "demo", "-no-tui", "shop")
    assert finished.code == 0, finished.text
    assert "monitoring" in finished.text
    (tmp_path / "shop/generated.tf").unlink()
    return tmp_path / "shop"


async def test_the_second_root_follows_the_first(demo):
    async with opened(demo, size=(140, 70), roots=RootSelection(), variables=AT_ONCE) as user:
        await user.sees('+ files_file.probe["search"]')
        await user.goes_to("± terraform_data.server")
        await user.does("space")
        await user.sees("Held back")
        assert "held back" in user.row("files_file.dashboard")
        await user.does("space")
        await user.press("b")
        await user.sees("▾ app: var.engine changed")
        group = user.screen.partition("▾ app: var.engine changed")[2].partition("│ ▾")[0]
        assert "monitoring:files_file.dashboard" in group
        await user.approves()
        await user.sees("Apply complete", "2 applied")
    assert "postgres://" in (demo / "monitoring/dashboard.conf").read_text()
    assert iac_tui(demo, "plan", "-all", "-detailed-exitcode").code == 0


async def test_alone_the_first_root_warns_of_the_second(demo):
    async with opened(demo) as user:
        await user.press("G")
        await user.sees("another root reads", '"monitoring"')
