"""The `roots` command lists the roots of a repository, in groups that can run together."""

import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from iac_core.api import (
    NO_SECRETS,
    Read,
    Repository,
    VariableFlag,
    load_repository,
    select_roots,
    top_for_command,
)
from iac_tui.cli.failures import exit_code_of
from iac_tui.cli.invocation import Invocation
from iac_tui.cli.output.json_diagnostics import diagnostic_json
from iac_tui.cli.output.printer import Printer
from iac_tui.present.text.lines import Line, Role, Span

Groups = Sequence[Sequence[str]]


def roots(invocation: Invocation) -> int:
    printer = Printer(invocation, NO_SECRETS)
    return exit_code_of(
        lambda: _list(invocation, printer),
        lambda failure: printer.diagnostics(failure.diagnostics, to_stderr=True),
        NO_SECRETS.mask,
    )


def _list(invocation: Invocation, printer: Printer) -> int:
    arguments, folder = invocation.arguments, Path(invocation.folder)
    variables = [
        VariableFlag(True, str(folder / text)) if name == "var-file" else VariableFlag(False, text)
        for name, text in arguments.given
        if name in ("var", "var-file")
    ]
    repository = load_repository(top_for_command(folder), invocation.environ, variables)
    names = select_roots(
        repository,
        invocation.environ,
        patterns=arguments.all("root"),
        changed_since=arguments.text("changed") if arguments.all("changed") else None,
        within=folder,
    )
    groups = repository.groups(frozenset(names))
    if arguments.on("json"):
        invocation.streams.write(json.dumps(_document(repository, groups)) + "\n")
    elif names:
        printer.lines(_lines(repository, groups))
    else:
        printer.say("No root is selected." if repository.roots else "There are no roots here.")
    mistakes = [
        replace(each, detail=f'In the root "{name}": {each.detail}')
        for name in names
        for each in repository.roots[name].diagnostics
    ]
    printer.diagnostics([*repository.warnings, *mistakes], to_stderr=True)
    return 0


def _lines(repository: Repository, groups: Groups) -> Iterator[Line]:
    for number, group in enumerate(groups, 1):
        yield (Span(f"Group {number}", Role.HEADING),)
        for name in group:
            root = repository.roots[name]
            state = Span(f"  {root.description or 'state not located'}", Role.MUTED)
            mistakes = (Span("  has errors", Role.ERROR),) if root.diagnostics else ()
            yield (Span(f"  {name}"), state, *mistakes)
            for text in dict.fromkeys(map(_read_text, repository.reads_of(name))):
                yield (Span(f"    reads {text}"),)
            for other in root.after:
                yield (Span(f"    after {other}"),)


def _read_text(read: Read) -> str:
    if read.identity is None:
        return f"a state that is not known before planning ({read.range})"
    outputs = "any output" if read.outputs == "all" else ", ".join(sorted(read.outputs))
    source = read.root or f"{read.description}, of no root here"
    return f"{source} ({outputs or 'no output'})"


def _document(repository: Repository, groups: Groups) -> dict[str, object]:
    return {
        "format_version": "1.0",
        "groups": groups,
        "roots": [
            _root_json(repository, name, number)
            for number, group in enumerate(groups)
            for name in group
        ],
        "diagnostics": [diagnostic_json(each) for each in repository.warnings],
    }


def _root_json(repository: Repository, name: str, group: int) -> dict[str, object]:
    """Leaves out the environment and the backend's settings, which may hold credentials."""
    root = repository.roots[name]
    return {
        "name": name,
        "path": os.path.relpath(root.folder, repository.top),
        "group": group,
        "workspace": root.workspace,
        "var_files": root.var_files,
        "state": root.description or None,
        "needs": repository.needs(name),
        "reads": [_read_json(read) for read in repository.reads_of(name)],
        "modules": [os.path.relpath(path, repository.top) for path in root.modules],
        "diagnostics": [diagnostic_json(each) for each in root.diagnostics],
    }


def _read_json(read: Read) -> dict[str, object]:
    return {
        "address": read.address,
        "filename": read.range.source.name,
        "line": read.range.line,
        "root": read.root,
        "state": read.description or None,
        "outputs": "all" if read.outputs == "all" else sorted(read.outputs),
    }
