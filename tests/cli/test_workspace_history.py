from iac_core.history.store import History
from tests.support.command import iac_tui


def test_deleting_a_workspace_deletes_its_history_and_no_other(tmp_path):
    (tmp_path / "main.tf").write_text('resource "terraform_data" "a" {}')
    for name in ("gone", "kept"):
        iac_tui(tmp_path, "workspace", "new", name)
        iac_tui(tmp_path, "apply", "-auto-approve")
    gone, kept = (History(tmp_path / ".terraform", name) for name in ("gone", "kept"))
    assert iac_tui(tmp_path, "workspace", "delete", "gone").code == 1
    assert gone.runs()
    assert iac_tui(tmp_path, "workspace", "delete", "-force", "gone").code == 0
    assert kept.runs() and not gone.runs()
