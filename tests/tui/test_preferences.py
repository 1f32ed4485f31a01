import re
from pathlib import Path

import pytest

from iac_core.diagnostics import DiagnosticError
from iac_tui.preferences import Preferences, read_preferences
from iac_tui.widgets.commands import COMMANDS


def test_no_file_means_the_defaults(tmp_path):
    assert read_preferences(tmp_path / "settings.toml") == Preferences()


def test_a_file_with_a_bom_and_crlf_is_read(tmp_path):
    file = tmp_path / "settings.toml"
    file.write_bytes(b'\xef\xbb\xbftheme = "nord"\r\n[keys]\r\nhold = "x, f2"\r\nreject = "ctrl+x"')
    assert read_preferences(file) == Preferences("nord", {"hold": "x,f2", "reject": "ctrl+x"})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("theme = \n", "line 1"),
        ('colour = "red"', "colour"),
        ('theme = "neon"', 'no theme "neon"'),
        ('keys.aprove = "y"', 'Did you mean "approve"'),
        ('keys.approve = "spacebar"', "is not a key"),
        ('keys.approve = ""', "is not a key"),
        ('keys.approve = "/"', '"approve" and "search" both'),
    ],
)
def test_a_mistake_is_named_with_the_file(tmp_path, text, message):
    (file := tmp_path / "settings.toml").write_text(text)
    with pytest.raises(DiagnosticError, match=f"settings.toml: .*{message}"):
        read_preferences(file)


def test_the_manual_lists_every_command():
    manual = (Path(__file__).parents[2] / "docs" / "keys.md").read_text()
    assert set(re.findall(r"\| `(\w+)` \|$", manual, re.MULTILINE)) == set(COMMANDS)
