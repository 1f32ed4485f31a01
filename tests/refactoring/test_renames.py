"""A deleted object's twin is found among the creates, and its move is proved."""

import pytest

from iac_core.api import Runtime
from iac_core.diagnostics import DiagnosticError
from tests.support.app import Folder, data
from tests.support.command import iac_tui

INSIDE = data("a", 'input = "a"') + data("b", 'input = "b"')


def call(name, more=""):
    return f'module "{name}" {{\n source = "./m"\n {more}\n}}'


def renames(tmp_path, before, after):
    folder = Folder(tmp_path / "shop")
    folder.write(INSIDE, name="m/main.tf")
    folder.applied(before)
    folder.write(after)
    assert iac_tui(folder.path, "init").code == 0
    with Runtime() as runtime:
        try:
            (edit,) = runtime.open(folder.path).refactor.moved().result().files
        except DiagnosticError as error:
            if error.diagnostics[0].summary != "No renames found":
                raise
            return []
    assert not (folder.path / "moved.tf").exists()
    words = edit.after.replace("terraform_data.", "").split()
    return [f"{old} {new}" for old, new in zip(words[4::9], words[7::9], strict=True)]


CASES = {
    "a new name": (data("a", "count = 2"), data("b", "count = 2"), ["a b"]),
    "into a module": (INSIDE, call("m"), ["a module.m.a", "b module.m.b"]),
    "a module's new name": (call("m", "count = 2"), call("n", "count = 2"), ["module.m module.n"]),
    "what differs goes along with its module": (
        data("a", 'input = "a"') + data("b", 'input = "respelt"'),
        call("m"),
        ["a module.m.a", "b module.m.b"],
    ),
    "unless it would be replaced there": (
        data("a", 'input = "a"') + data("b", "triggers_replace = 1"),
        call("m"),
        ["a module.m.a"],
    ),
    "count to for_each": (
        data("a", 'count = 2\n input = ["y", "x"][count.index]'),
        data("a", 'for_each = toset(["x", "y"])\n input = each.key'),
        ['a[0] a["y"]', 'a[1] a["x"]'],
    ),
    "part of a block": (data("a", "count = 2"), data("b", "count = 1"), ["a[0] b[0]"]),
    "children told apart by their parents": (
        data("p", 'count = 2\n input = ["y", "x"][count.index]')
        + data("c", "count = 2\n triggers_replace = terraform_data.p[count.index].id"),
        data("p", 'for_each = toset(["x", "y"])\n input = each.key')
        + data("c", "for_each = terraform_data.p\n triggers_replace = each.value.id"),
        ['c[0] c["y"]', 'c[1] c["x"]', 'p[0] p["y"]', 'p[1] p["x"]'],
    ),
    "a stored value that the new block leaves out": (
        data("a", 'input = "default"\n triggers_replace = "t"'),
        data("b", 'triggers_replace = "t"'),
        ["a b"],
    ),
    "nothing in common": (data("a", 'input = "a"'), data("b"), []),
    "another object": (data("a", 'input = "a"'), data("b", 'input = "b"'), []),
    "no telling which": (data("a"), data("b") + data("c"), []),
    "disproved": (
        data("a", 'triggers_replace = "t"'),
        data("b", "triggers_replace = timestamp()"),
        [],
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_moves(tmp_path, case):
    before, after, moves = CASES[case]
    assert renames(tmp_path, before, after) == moves


def test_a_plain_plan_points_out_a_rename(tmp_path):
    folder = Folder(tmp_path / "shop")
    folder.applied(data("a"))
    folder.write(data("b"))
    said = iac_tui(folder.path, "plan").out
    assert "Renamed? terraform_data.a looks the same as terraform_data.b." in said
