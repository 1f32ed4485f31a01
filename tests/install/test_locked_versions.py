import random
import subprocess
import sys

from iac_core.install.providers.lock_file import parsed_versions
from iac_core.install.providers.locked_versions import LOCK_FILE, locked_versions

TEXT = """# A header.

provider "registry.opentofu.org/acme-labs/disk" {
  version     = "1.20.0"
  constraints = ">= 1.0.0, ~> 1.2"
  hashes = [
    "h1:Ab+/0=",
    "zh:00ff",
  ]
}

provider "registry.opentofu.org/acme/net" {
  version = "0.3.1"
}
"""


def test_a_lock_file_as_the_tools_write_it_needs_no_parser(tmp_path):
    (tmp_path / LOCK_FILE).write_text(TEXT)
    script = (
        "import sys; from iac_core.api import locked_versions;"
        "print(*locked_versions('.').values(), 'msgspec' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert printed == "0.3.1 1.20.0 False\n"


def test_any_lock_file_selects_what_the_parser_reads_in_it(tmp_path):
    chance, counts = random.Random(7), set()
    pieces = [*'0a-A."$#{}\\\n\r ', "", "terraform-", TEXT[TEXT.rindex("\nprovider") :]]
    for _ in range(600):
        at = chance.randrange(len(TEXT) + 1)
        text = TEXT[:at] + chance.choice(pieces) + TEXT[at + chance.randrange(2) :]
        (tmp_path / LOCK_FILE).write_bytes(text.encode())
        found = locked_versions(str(tmp_path))
        assert list(found.items()) == list(parsed_versions(str(tmp_path)).items()), text
        counts.add(len(found))
    assert counts >= {0, 2}
