import re
from pathlib import Path

import pytest

from iac_core.diagnostics import DiagnosticError
from iac_tui.preferences import Preferences, read_preferences
from iac_tui.widgets.commands import COMMANDS
from tests.support.app import data, running, until_exists


def test_no_file_means_the_defaults(tmp_path):
    assert read_preferences(tmp_path / "settings.toml") == Preferences()


def test_a_file_with_a_bom_and_crlf_is_read(tmp_path):
    file = tmp_path / "settings.toml"
    file.write_bytes(b'\xef\xbb\xbftheme = "nord"\r\n[keys]\r\nhold = "x, f2"\r\nreject = "ctrl+x"')
    assert read_preferences(file) == Preferences("nord", {"hold": "x,f2", "reject": "ctrl+x"})


def refusals(tmp_path, content):
    (file := tmp_path / "settings.toml").write_bytes(content)
    with pytest.raises(DiagnosticError) as raised:
        read_preferences(file)
    return raised.value.diagnostics


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('colour = "red"', 'no setting "colour"'),
        ('hold = "H"', "under [keys]"),
        ('theme = "neon"', "Try dark, light"),
        ('theme = "Nord"', 'Did you mean "nord"'),
        ("keys = 1", "Write [keys]"),
        ('keys.aprove = "y"', 'Did you mean "approve"'),
        ('keys = { hold = "H", approve = 1 }', "one string"),
        ('keys.approve = "spacebar"', 'Did you mean "space"'),
        ('keys.approve = "ctl+a"', "write ctrl"),
        ('keys.approve = ","', 'write "comma"'),
        ('keys.approve = "/"', '"approve" and "search" both'),
        ('keys = { hold = "H", why = "H" }', '"hold" and "why" both'),
    ],
)
def test_a_mistake_is_named_with_its_line(tmp_path, text, message):
    (found,) = refusals(tmp_path, f"# theme = keys.approve = colour =\n{text}".encode())
    assert message in found.detail
    assert str(found.range).endswith("settings.toml:2")


def test_all_mistakes_are_reported_at_once(tmp_path):
    found = refusals(tmp_path, b'theme = "neon"\n[keys]\nhodl = "H"\n  "why" = "ww"')
    assert [each.range.line for each in found] == [1, 3, 4]


@pytest.mark.parametrize(
    ("content", "message"), [(b"theme = \n", "line 1"), ("a = 1".encode("utf-16"), "UTF-8")]
)
def test_a_file_that_cannot_be_parsed_is_named(tmp_path, content, message):
    assert re.search(f"settings.toml: .*{message}", refusals(tmp_path, content)[0].detail)


def test_every_command_may_keep_its_own_keys_beside_a_new_one(tmp_path):
    for name, command in COMMANDS.items():
        (file := tmp_path / "settings.toml").write_text(f'keys.{name} = "+, {command.keys}"')
        assert read_preferences(file).keys == {name: f"+,{command.keys}"}


@pytest.mark.anyio
async def test_rebinding_quit_leaves_an_apply_its_key_to_stop(folder):
    folder.write(data("a", running(until_exists("go"))))
    async with folder.opened(preferences=Preferences(keys={"leave": "Q"})) as user:
        await user.sees("Q Quit")
        await user.approves()
        await user.press("q")
        await user.sees("Stop the apply?")


def test_the_manual_lists_every_command():
    manual = (Path(__file__).parents[2] / "docs" / "keys.md").read_text()
    assert set(re.findall(r"\| `(\w+)` \|$", manual, re.MULTILINE)) == set(COMMANDS)
