"""Messages use the words of Terraform's users, and those of the manual."""

import ast
import re
from pathlib import Path

from iac_tui.cli.help import overview

TOP = Path(__file__).parents[2]
FOREIGN = re.compile(r"\b(?:(?:sub)?folders?|operands?|outside change)\b(?![=_])", re.IGNORECASE)


def messages(path):
    """Yields the strings of several words, other than docstrings."""
    nodes = list(ast.walk(ast.parse(path.read_text())))
    docstrings = {id(node.value) for node in nodes if isinstance(node, ast.Expr)}
    for node in nodes:
        is_text = isinstance(node, ast.Constant) and isinstance(node.value, str)
        if is_text and id(node) not in docstrings and " " in node.value.strip():
            yield node.value


def test_no_message_says_folder_for_directory_or_outside_change_for_drift():
    files = [path for top in ("core", "tui") for path in (TOP / top).rglob("*.py")]
    suspects = [path for path in files if FOREIGN.search(path.read_text())]
    assert suspects
    assert [text for path in suspects for text in messages(path) if FOREIGN.search(text)] == []


def test_the_help_names_a_directory_as_the_manual_does():
    assert "-chdir=DIR" in overview()
    assert "-chdir=DIR" in (TOP / "docs" / "commands.md").read_text()
