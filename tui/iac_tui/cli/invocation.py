"""What a command is started with, and how it ends if it has a bug."""

from collections.abc import Mapping
from typing import NamedTuple

from iac_tui.cli.flags import Arguments
from iac_tui.cli.terminal import Terminal


class Crash(Exception):
    """Holds the report of a bug, with the secrets masked."""


class Invocation(NamedTuple):
    arguments: Arguments
    folder: str
    original_folder: str
    environ: Mapping[str, str]
    terminal: Terminal

    @property
    def may_ask(self) -> bool:
        refused = self.environ.get("TF_INPUT") in ("0", "false") and not self.arguments.all("input")
        return self.arguments.on("input") and not refused and not self.arguments.on("json")

    @property
    def wants_app(self) -> bool:
        """Whether a person is there, and no flag speaks of a script."""
        arguments = self.arguments
        scripted = (
            any(
                map(
                    arguments.on,
                    ("no-tui", "json", "auto-approve", "detailed-exitcode", "show-sensitive"),
                )
            )
            or any(map(arguments.text, ("out", "generate-config-out")))
            or arguments.is_off("input")
        )
        return self.terminal.is_interactive and not scripted
