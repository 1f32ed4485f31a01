"""The `metadata functions` command prints the signatures of the built-in functions."""

from iac_core.api import functions_json
from iac_tui.cli.invocation import Invocation


def functions(invocation: Invocation) -> int:
    invocation.arguments.require_json()
    invocation.streams.write(functions_json() + b"\n")
    return 0
