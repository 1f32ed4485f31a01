"""An invocation is what a command is started with: arguments, directory, environment, streams."""

from collections.abc import Callable, Mapping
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
    json_file: Streams | None = None
    """The output of these streams is the file that `-json-into` names."""

    @property
    def for_json(self) -> "Invocation | None":
        """This is the same invocation with its output wherever JSON is wanted, if it is."""
        if self.json_file:
            return self._replace(streams=self.json_file)
        return self if self.arguments.on("json") else None

    def write_document(self, make: Callable[[], bytes]) -> bool:
        """Writes a JSON document if one is wanted. Returns whether it replaces plain output."""
        if self.for_json:
            self.for_json.streams.write(make() + b"\n")
        return self.arguments.on("json")

    @property
    def may_ask(self) -> bool:
        refused = self.environ.get("TF_INPUT") in ("0", "false") and not self.arguments.all("input")
        return self.arguments.on("input") and not refused and not self.arguments.on("json")

    @property
    def plan_file(self) -> str:
        """The operand or `-plan` names this file, in the commands that take a saved plan."""
        return next(iter(self.arguments.operands), self.arguments.text("plan"))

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
            or any(map(arguments.text, ("out", "generate-config-out", "json-into")))
            or arguments.is_off("input")
        )
        return self.streams.is_interactive and not scripted
