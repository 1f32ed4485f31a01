"""An invocation is what a command is started with: arguments, directory, environment, streams."""

from collections.abc import Mapping
from typing import NamedTuple

from iac_tui.cli.flags import Arguments
from iac_tui.cli.streams import Streams


class Crash(Exception):
    """A command had a bug. The message is its traceback, with the secrets masked."""


class Invocation(NamedTuple):
    arguments: Arguments
    folder: str
    original_folder: str
    environ: Mapping[str, str]
    streams: Streams

    @property
    def may_ask(self) -> bool:
        refused = self.environ.get("TF_INPUT") in ("0", "false") and not self.arguments.all("input")
        return self.arguments.on("input") and not refused and not self.arguments.on("json")

    @property
    def wants_app(self) -> bool:
        """The app opens if a person is at a terminal and no flag suggests a script."""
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
        return self.streams.is_interactive and not scripted
