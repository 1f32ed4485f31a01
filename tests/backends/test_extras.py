import subprocess
import sys

import pytest

_WITHOUT_EXTRAS = """
import sys
sys.modules.update(dict.fromkeys(["azure", "google.auth", "kubernetes", "requests"]))
from iac_tui.cli.main import main
main()
"""


@pytest.mark.parametrize(
    ("type", "extra"), [("azurerm", "azure"), ("gcs", "gcp"), ("kubernetes", "kubernetes")]
)
def test_a_backend_whose_extra_is_missing_gives_the_command_that_installs_it(folder, type, extra):
    folder.configure(f'backend "{type}" {{}}')
    command = [sys.executable, "-c", _WITHOUT_EXTRAS, "init"]
    done = subprocess.run(command, cwd=folder.path, capture_output=True, text=True)
    assert done.returncode == 1 and f"pip install 'iac-tui[{extra}]'" in done.stderr
