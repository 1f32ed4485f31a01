"""This module writes the text of `-help` from the catalogue."""

from collections.abc import Iterable

from iac_tui.cli.catalogue import COMMANDS, COMMON, OPEN, Command

HELP_WORDS = ("-help", "--help", "-h", "help")


def _table(rows: Iterable[tuple[str, str]]) -> str:
    listed = list(rows)
    width = max(len(name) for name, _ in listed)
    return "".join(f"  {name:{width}}  {text}\n" for name, text in listed)


def usage(command: Command) -> str:
    return " ".join(filter(None, ("Usage: iac-tui", command.name, "[flags]", command.operands)))


def command_help(command: Command) -> str:
    flags = _table((flag.spelling, flag.help) for flag in (*command.flags, *COMMON))
    return f"{usage(command)}\n\n{command.summary}\n\nFlags:\n{flags}"


def overview(family: str = "") -> str:
    chosen = [command for command in COMMANDS if command.name.startswith(family)]
    chosen = [command for command in chosen if not command.is_alias] or chosen
    rows = [] if family else [("(none)", f"{OPEN.summary} Takes the flags of `plan`.")]
    rows += [(command.name, command.summary) for command in chosen]
    return (
        "Usage: iac-tui [-chdir=DIR] [COMMAND] [flags]\n\n"
        "Plan, review and apply Terraform and OpenTofu configurations.\n\n"
        f"Commands:\n{_table(rows)}\n"
        "`iac-tui COMMAND -help` lists a command's flags.\n"
    )
