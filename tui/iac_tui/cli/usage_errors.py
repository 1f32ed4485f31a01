"""This module tells the user what is wrong with a command line."""

from collections.abc import Sequence

from iac_core.api import NO_SECRETS
from iac_core.diagnostics import did_you_mean, error
from iac_tui.cli.catalogue import BY_NAME, UNSUPPORTED, Command
from iac_tui.cli.flags import UnknownFlag, UsageError
from iac_tui.cli.help import HELP_WORDS, overview, usage
from iac_tui.cli.invocation import Invocation
from iac_tui.cli.output.json_printer import JsonPrinter
from iac_tui.cli.streams import Streams
from iac_tui.present.text.lines import joined, safe, text_lines

_JSON = frozenset(("-json", "--json", "-json=true", "--json=true"))
_STREAMING = ("", "plan", "apply", "destroy", "refresh")


def refuse(streams: Streams, message: str, details: str = "") -> int:
    """Prints an error, and returns the exit code for it."""
    streams.write_error(f"Error: {safe(message)}\n{joined(text_lines(details)) if details else ''}")
    return 1


def refuse_command(words: Sequence[str], streams: Streams) -> int:
    """Answers words that name no command. The name of a family, such as `state`, gets its help."""
    name = words[0]
    if name in UNSUPPORTED:
        return refuse(streams, f'The command "{name}" is not supported. Use Terraform\'s.')
    if any(known.startswith(f"{name} ") for known in BY_NAME):
        streams.write(overview(f"{name} "))
        return 0 if words[1:2] and words[1] in HELP_WORDS else 1
    message = f'There is no command "{name}".{did_you_mean(name, BY_NAME)}'
    return refuse(streams, message, "`iac-tui -help` lists them.")


def refuse_usage(
    invocation: Invocation, command: Command, words: Sequence[str], mistake: UsageError
) -> int:
    """Reports a wrong flag or operand, in the JSON stream if a program is reading that."""
    message = str(mistake)
    if isinstance(mistake, UnknownFlag):
        message += did_you_mean(f"-{mistake.name}", (f"-{known}" for known in mistake.known))
    if command.name in _STREAMING and not _JSON.isdisjoint(words):
        failure = error("Invalid command line", message)
        JsonPrinter(invocation, NO_SECRETS).diagnostics(failure.diagnostics)
        return 1
    return refuse(invocation.streams, message, f"{usage(command)}\nSee -help for more.")
