"""The `completion` command sets a shell up, which then asks for words through `COMP_LINE`."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from iac_core import api
from iac_tui.cli.catalogue import BY_NAME, COMMON, OPEN
from iac_tui.cli.flags import UsageError
from iac_tui.cli.invocation import Invocation
from iac_tui.cli.streams import Streams

# Where there is no word to offer, each shell offers the names of files.
_SCRIPTS = {
    "bash": "complete -o default -C iac-tui iac-tui",
    "zsh": (
        "(( $+functions[compdef] )) || { autoload -U compinit && compinit; }; "
        '_iac_tui() { local -a found=(${(f)"$(COMP_LINE="${words[1,CURRENT]}" iac-tui)"}); '
        "if (( $#found )); then compadd -a found; else compset -P '-*='; _files; fi }; "
        "compdef _iac_tui iac-tui"
    ),
    "fish": "complete -c iac-tui -a '(COMP_LINE=(commandline -cp) iac-tui)'",
}
_NAMING_WORKSPACES = ("workspace:select", "workspace:delete")


def completion(invocation: Invocation) -> int:
    arguments = invocation.arguments
    if unknown := set(arguments.operands) - _SCRIPTS.keys():
        raise UsageError(f"The shell must be bash, zsh or fish, not {min(unknown)}.")
    if arguments.on("install") or arguments.on("uninstall"):
        _set_up(invocation, installs=arguments.on("install"))
    elif arguments.operands:
        invocation.streams.write(f"{_SCRIPTS[arguments.operands[0]]}\n")
    else:
        raise UsageError("SHELL is missing.")
    return 0


def _set_up(invocation: Invocation, *, installs: bool) -> None:
    """Edits the start-up file of the shell that is named, or else of each shell that has one."""
    environ, named = invocation.environ, invocation.arguments.operands
    home = Path(environ.get("HOME") or Path.home())
    files = {
        "bash": home / ".bashrc",
        "zsh": Path(environ.get("ZDOTDIR") or home, ".zshrc"),
        "fish": Path(environ.get("XDG_CONFIG_HOME") or home / ".config", "fish/config.fish"),
    }
    shells = named or [shell for shell, path in files.items() if path.is_file()]
    if not shells:
        raise UsageError("No shell has a start-up file. Name bash, zsh or fish.")
    for shell in shells:
        path = files[shell]
        try:
            _keep_line(path, _SCRIPTS[shell], present=installs)
        except OSError as problem:
            raise UsageError(f"{path} cannot be changed: {problem.strerror}.") from None
        invocation.streams.write(f"Completion is {'on' if installs else 'off'} in {path}.\n")


def _keep_line(path: Path, text: str, *, present: bool) -> None:
    """Adds a line to a file or removes it, and leaves all other bytes as they are."""
    data, line = path.read_bytes() if path.exists() else b"", text.encode()
    lines = data.splitlines(keepends=True)
    others = [each for each in lines if each.strip() != line]
    if present and others == lines:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as file:
            file.write(b"\n" * (data[-1:] not in (b"", b"\n")) + line + b"\n")
    elif not present and others != lines:
        api.write_file(path, b"".join(others), mode=path.stat().st_mode & 0o777)


def complete(folder: str, environ: Mapping[str, str], streams: Streams) -> int:
    """Prints each word that may stand where the cursor is."""
    line, point = environ["COMP_LINE"], environ.get("COMP_POINT", "")
    line = line[: int(point)] if point.isdecimal() else line
    _, *words = line.split() or [""]
    begun = words.pop() if words and not line[-1].isspace() else ""
    if words and words[0].startswith("-chdir="):
        folder = os.path.join(folder, words.pop(0).partition("=")[2])
    offered = _candidates(words, begun, Path(folder), environ)
    streams.write("".join(f"{word}\n" for word in sorted(set(offered)) if word.startswith(begun)))
    return 0


def _candidates(
    words: Sequence[str], begun: str, folder: Path, environ: Mapping[str, str]
) -> Iterable[str]:
    command = BY_NAME.get(" ".join(words[:2])) or BY_NAME.get(" ".join(words[:1]))
    if begun.startswith("-"):
        is_bare = not words or words[0].startswith("-")
        flags = OPEN.flags if is_bare else command.flags if command else ()
        return [f"-{flag.name}" for flag in (*flags, *COMMON)] + ["-version"] * (not words)
    if command and command.code in _NAMING_WORKSPACES:
        return _workspaces(folder, environ)
    if command and command.name == "completion":
        return _SCRIPTS
    names = (each.name.split() for each in BY_NAME.values() if words or not each.is_alias)
    return (name[len(words)] for name in names if name[:-1] == words or not words)


def _workspaces(folder: Path, environ: Mapping[str, str]) -> list[str]:
    # Only this completion is worth the time that the engine takes to load.
    from iac_core.diagnostics import DiagnosticError

    try:
        with api.Runtime() as runtime:
            return runtime.open(api.Settings(folder, environ)).workspaces.names().result()
    except DiagnosticError:
        return []
