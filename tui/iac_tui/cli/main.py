"""The entry point finds the command that the words name, and runs it."""

import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib import import_module

from iac_core.api import as_the_shell_names
from iac_tui.cli.catalogue import BY_NAME, COMMON, OPEN, UNSUPPORTED, Command
from iac_tui.cli.flags import Arguments, UsageError
from iac_tui.cli.help import HELP_WORDS, command_help, overview
from iac_tui.cli.invocation import Crash, Invocation
from iac_tui.cli.streams import Streams

_AS_FLAGS = {
    **dict.fromkeys(("-version", "--version", "-v"), ("version",)),
    "-install-autocomplete": ("completion", "-install"),
    "-uninstall-autocomplete": ("completion", "-uninstall"),
}
_TAKE_PLANS = ("apply", "review", "show")
_STDERR = 2


def main() -> None:
    _fill_closed_streams()
    streams = Streams(sys.stdin, sys.stdout, sys.stderr)
    try:
        # A copy, so that what is set for our own libraries does not reach the programs we start.
        code = run(sys.argv[1:], dict(os.environ), streams)
    except Crash as crash:
        code = _refuse(streams, "iac-tui crashed. This is a bug:", str(crash))
    # All is flushed and closed by now, and freeing those objects one by one would take long.
    os._exit(code)


def _fill_closed_streams() -> None:
    """Opens each closed standard stream, whose number a file that we open would otherwise get."""
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= _STDERR:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)


def run(words: Sequence[str], environ: Mapping[str, str], streams: Streams) -> int:
    code = _run(words, environ, streams)
    if streams.lost_output:
        return _refuse(streams, f"The output is incomplete: {streams.lost_output}.")
    return code


def _run(words: Sequence[str], environ: Mapping[str, str], streams: Streams) -> int:
    try:
        folder = os.getcwd()
    except OSError as problem:
        return _refuse(streams, f"The current directory cannot be used: {problem.strerror}.")
    if "COMP_LINE" in environ:
        from iac_tui.cli.commands.completion import complete

        return complete(folder, environ, streams)
    original = as_the_shell_names(folder, environ)
    if words and words[0].lstrip("-").startswith("chdir="):
        chosen, words = words[0].partition("=")[2], words[1:]
        folder = os.path.realpath(chosen)
        if not os.path.isdir(folder):
            return _refuse(streams, f"-chdir names {chosen}, which is not a directory.")
    if words and words[0] in _AS_FLAGS:
        words = [*_AS_FLAGS[words[0]], *words[1:]]
    if words and words[0] in HELP_WORDS:
        streams.write(overview())
        return 0
    command, rest = _find(words)
    if command is None:
        from iac_tui.cli.usage_errors import refuse_command

        return refuse_command(words, streams)
    if "-h" in rest or "-help" in rest or "--help" in rest:
        streams.write(command_help(command))
        return 0
    try:
        rest = [*_extra_words(command, environ), *rest]
        arguments = Arguments((*command.flags, *COMMON), rest)
        _check_operands(command, arguments.operands)
        streams.colour = not (arguments.on("no-color") or environ.get("NO_COLOR"))
        return _start(command, Invocation(arguments, folder, original, environ, streams))
    except UsageError as mistake:
        from iac_tui.cli.usage_errors import refuse_usage

        bare = Invocation(Arguments(command.flags, ()), folder, original, environ, streams)
        return refuse_usage(bare, command, rest, mistake)
    except KeyboardInterrupt:
        return _refuse(streams, "Interrupted. Nothing more was done.")


def _start(command: Command, invocation: Invocation) -> int:
    module, _, name = command.code.partition(":")
    if _is_for_roots(command, invocation):
        module = f"all_roots.{module}"
    code = getattr(import_module(f"iac_tui.cli.commands.{module}"), name)
    path = invocation.arguments.text("json-into")
    if not path:
        return int(code(invocation))
    if invocation.arguments.on("json"):
        raise UsageError("-json and -json-into cannot go together.")
    try:
        flags = os.O_WRONLY | os.O_CREAT | os.O_TRUNC
        file = os.fdopen(os.open(os.path.join(invocation.folder, path), flags, 0o600), "w")
    except OSError as problem:
        raise UsageError(f"-json-into cannot write {path}: {problem.strerror}.") from None
    json_file = Streams(None, file, None)
    try:
        return int(code(invocation._replace(json_file=json_file)))
    finally:
        invocation.streams.lost_output = invocation.streams.lost_output or json_file.lost_output
        with suppress(OSError):
            file.close()


def _is_for_roots(command: Command, invocation: Invocation) -> bool:
    """A flag that chooses roots implies `-all`, as do a plan of roots and the app above them."""
    arguments = invocation.arguments
    if arguments.takes("all"):
        if arguments.on("all"):
            return True
        if arguments.all("root") or arguments.all("changed"):
            if arguments.is_off("all"):
                raise UsageError("-root and -changed cannot go with -all=false.")
            return True
    if command.name in _TAKE_PLANS and _holds_roots(invocation.folder, invocation.plan_file):
        return True
    # Without flags the app looks below by itself, and its first frame need not wait for that.
    if command is OPEN and arguments.given and invocation.wants_app and not arguments.is_off("all"):
        from iac_tui.cli.above_roots import is_above_roots

        if is_above_roots(invocation):
            return True
    if arguments.all("roots-at-once"):
        raise UsageError("-roots-at-once needs -all.")
    return False


def _holds_roots(folder: str, name: str) -> bool:
    path = os.path.join(folder, name)
    # Reading from a pipe would take the bytes away.
    if not os.path.isfile(path):
        return False
    from iac_core.plans.saved.file import is_plan_of_roots

    with suppress(OSError), open(path, "rb") as file:
        return is_plan_of_roots(file.readline(100))
    return False


def _find(words: Sequence[str]) -> tuple[Command | None, Sequence[str]]:
    if not words or words[0].startswith("-"):
        return OPEN, words
    for length in (2, 1):
        name = " ".join(words[:length])
        if name in BY_NAME or name in UNSUPPORTED:
            return BY_NAME.get(name), words[length:]
    return None, words


def _extra_words(command: Command, environ: Mapping[str, str]) -> list[str]:
    """Returns the words of `TF_CLI_ARGS` and `TF_CLI_ARGS_name`. The bare command is `plan`."""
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
        raise UsageError("There are too many arguments. To work in another directory, use -chdir.")


def _refuse(streams: Streams, message: str, details: str = "") -> int:
    from iac_tui.cli.usage_errors import refuse

    return refuse(streams, message, details)
