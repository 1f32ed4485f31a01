from tests.support.command import iac_tui


def test_a_failed_plan_does_not_bury_its_errors_under_outputs(tmp_path):
    (tmp_path / "main.tf").write_text(
        'resource "terraform_data" "fine" {}\n'
        'resource "terraform_data" "broken" { input = file("absent.txt") }\n'
        'output "greeting" { value = "hello" }\n'
    )
    finished = iac_tui(tmp_path, "plan")
    assert finished.code == 1
    assert "terraform_data.fine will be created" in finished.out
    assert "greeting" not in finished.text
    assert "absent.txt" in finished.err
