"""The entry point: finds the command, and runs it."""

import gc
import os
import sys
from collections.abc import Mapping, Sequence
from importlib import import_module

from iac_core.api import as_the_shell_names
from iac_tui.cli.catalogue import COMMANDS, COMMON, OPEN, UNSUPPORTED, Command
from iac_tui.cli.flags import Arguments, UsageError
from iac_tui.cli.help import command_help, overview, usage
from iac_tui.cli.invocation import Crash, Invocation
from iac_tui.cli.terminal import Terminal

_HELP = ("-help", "--help", "-h", "help")
_VERSION = ("-version", "--version", "-v")
_JSON = frozenset(("-json", "--json", "-json=true", "--json=true"))
_STREAMING = ("", "plan", "apply", "destroy", "refresh")
_STDERR = 2
_BY_NAME = {command.name: command for command in COMMANDS}


def main() -> None:
    _fill_closed_streams()
    # A run makes millions of small objects that live until its end, and hardly any cycles.
    gc.set_threshold(200_000, 30, 100)
    terminal = Terminal(sys.stdin, sys.stdout, sys.stderr)
    try:
        # A copy, so that what is set for our own libraries does not reach the programs we start.
        code = run(sys.argv[1:], dict(os.environ), terminal)
    except Crash as crash:
        from iac_tui.present.text.lines import joined, text_lines

        code = _refuse(terminal, "iac-tui crashed. This is a bug:", joined(text_lines(str(crash))))
    # All is flushed and closed by now, and freeing those objects one by one would take long.
    os._exit(code)


def _fill_closed_streams() -> None:
    """Otherwise a file that we open would get the number of a closed standard stream."""
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= _STDERR:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)


def run(words: Sequence[str], environ: Mapping[str, str], terminal: Terminal) -> int:
    code = _run(words, environ, terminal)
    if terminal.lost_output:
        return _refuse(terminal, f"The output is incomplete: {terminal.lost_output}.")
    return code


def _run(words: Sequence[str], environ: Mapping[str, str], terminal: Terminal) -> int:
    try:
        folder = os.getcwd()
    except OSError as problem:
        return _refuse(terminal, f"The current folder cannot be used: {problem.strerror}.")
    original = as_the_shell_names(folder, environ)
    if words and words[0].lstrip("-").startswith("chdir="):
        chosen, words = words[0].partition("=")[2], words[1:]
        folder = os.path.realpath(chosen)
        if not os.path.isdir(folder):
            return _refuse(terminal, f"-chdir names {chosen}, which is not a folder.")
    if words and words[0] in _VERSION:
        words = ["version", *words[1:]]
    if words and words[0] in _HELP:
        terminal.write(overview())
        return 0
    command, rest = _find(words)
    if command is None:
        return _not_a_command(words, terminal)
    if "-h" in rest or "-help" in rest or "--help" in rest:
        terminal.write(command_help(command))
        return 0
    try:
        rest = [*_extra_words(command, environ), *rest]
        arguments = Arguments((*command.flags, *COMMON), rest)
        _check_operands(command, arguments.operands)
        terminal.colour = not (arguments.on("no-color") or environ.get("NO_COLOR"))
        module, _, name = command.code.partition(":")
        code = getattr(import_module(f"iac_tui.cli.commands.{module}"), name)
        return int(code(Invocation(arguments, folder, original, environ, terminal)))
    except UsageError as mistake:
        if command.name in _STREAMING and not _JSON.isdisjoint(rest):
            streamed = Arguments(command.flags, ["-json"])
            return _refuse_in_json(
                Invocation(streamed, folder, original, environ, terminal), mistake
            )
        return _refuse(terminal, str(mistake), f"{usage(command)}\nSee -help for more.\n")
    except KeyboardInterrupt:
        return _refuse(terminal, "Interrupted. Nothing more was done.")


def _find(words: Sequence[str]) -> tuple[Command | None, Sequence[str]]:
    if not words or words[0].startswith("-"):
        return OPEN, words
    for length in (2, 1):
        name = " ".join(words[:length])
        if name in _BY_NAME or name in UNSUPPORTED:
            return _BY_NAME.get(name), words[length:]
    return None, words


def _extra_words(command: Command, environ: Mapping[str, str]) -> list[str]:
    """From `TF_CLI_ARGS` and the command's own `TF_CLI_ARGS_name`. The bare command is `plan`."""
    own = (command.name or "plan").replace(" ", "_").replace("-", "_")
    words: list[str] = []
    for name in (f"TF_CLI_ARGS_{own}", "TF_CLI_ARGS"):
        if text := environ.get(name):
            import shlex

            try:
                words += shlex.split(text)
            except ValueError as problem:
                raise UsageError(f"{name} cannot be split into words: {problem}.") from None
    return words


def _check_operands(command: Command, operands: Sequence[str]) -> None:
    names = command.operands.split()
    required = [name for name in names if not name.startswith("[")]
    if len(operands) < len(required):
        raise UsageError(f"{required[len(operands)].rstrip('.')} is missing.")
    if len(operands) > len(names) and "..." not in command.operands:
        raise UsageError("There are too many operands. To work in another folder, use -chdir.")


def _not_a_command(words: Sequence[str], terminal: Terminal) -> int:
    name = " ".join(words[:2]) if " ".join(words[:2]) in UNSUPPORTED else words[0]
    if name in UNSUPPORTED:
        return _refuse(terminal, f'The command "{name}" is not supported. Use OpenTofu\'s.')
    if any(known.startswith(f"{name} ") for known in _BY_NAME):
        terminal.write(overview(f"{name} "))
        return 0 if words[1:2] and words[1] in _HELP else 1

    from iac_core.diagnostics import did_you_mean

    message = f'There is no command "{name}".{did_you_mean(name, _BY_NAME)}'
    return _refuse(terminal, message, "`iac-tui -help` lists them.\n")


def _refuse_in_json(invocation: Invocation, mistake: UsageError) -> int:
    """A program that reads the stream does not look at standard error."""
    from iac_core.api import NO_SECRETS
    from iac_core.diagnostics import error
    from iac_tui.cli.output.json_printer import JsonPrinter

    failure = error("Invalid command line", str(mistake))
    JsonPrinter(invocation, NO_SECRETS).diagnostics(failure.diagnostics)
    return 1


def _refuse(terminal: Terminal, message: str, advice: str = "") -> int:
    from iac_tui.present.text.lines import safe

    terminal.write_error(f"Error: {safe(message)}\n{advice}")
    return 1
