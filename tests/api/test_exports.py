"""The public surface changes only on purpose, and each name says what it promises."""

import ast
import inspect
from importlib import import_module
from pathlib import Path

import pytest

from iac_core import api

EXPORTS = Path(__file__).with_name("exports.txt").read_text().split()


def typed_imports():
    """Gives the module that type checkers are told each name comes from."""
    nodes = ast.parse(inspect.getsource(api)).body
    (typed,) = [node for node in nodes if isinstance(node, ast.If)]
    return {alias.asname: line.module for line in typed.body for alias in line.names}


def test_the_exports_are_exactly_those_listed():
    assert api.__all__ == EXPORTS


def test_programs_and_type_checkers_get_the_same_objects():
    typed = typed_imports()
    assert sorted(typed) == api.__all__
    for name, module in typed.items():
        assert getattr(api, name) is getattr(import_module(module), name)


def test_a_name_that_is_not_exported_cannot_be_imported():
    with pytest.raises(ImportError):
        from iac_core.api import Launcher  # noqa: F401


@pytest.mark.parametrize(
    "name", ["Runtime", "Root", "Roots", "RootState", "Workspaces", "Documents", "Console", "Run"]
)
def test_each_public_method_has_a_docstring(name):
    members = vars(getattr(api, name)).items()
    assert [key for key, member in members if key[0] != "_" and not member.__doc__] == []
