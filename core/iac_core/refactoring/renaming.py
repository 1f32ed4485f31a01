"""Renames something in its module, and wherever the modules that call it name it."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from iac_core.diagnostics import DiagnosticError, Range, did_you_mean, error
from iac_core.refactoring.moved_in_files import add_moves
from iac_core.refactoring.source.attribute_flow import AttributeFlow, Route
from iac_core.refactoring.source.editor import Editor
from iac_core.refactoring.source.outline import Section, in_file
from iac_core.refactoring.source.uses import Name, Use, names_in, uses
from iac_core.refactoring.subjects import Subject, declared_in


class CallTarget(Struct, frozen=True):
    folder: Path | None
    """The folder is None for a module that is downloaded."""
    is_repeated: bool


Calls = Mapping[Path, Mapping[str, CallTarget]]
"""These are the module calls of each directory, by name."""


class Renaming:
    """`homes` are the modules that declare the subject: several, if they link to one file."""

    def __init__(self, editor: Editor, calls: Calls, subject: Subject, new: str) -> None:
        self.editor = editor
        self.subject = subject
        self.new = new
        self.homes: set[Path] = set()
        self._calls = calls

    def in_module(self, folder: Path) -> None:
        editor, subject = self.editor, self.subject
        self.homes.add(folder)
        declarations = subject.declarations(editor, folder)
        if not declarations:
            raise not_declared(editor, subject, folder)
        if taken := subject.named(self.new).declarations(editor, folder):
            detail = f"{subject.named(self.new).local} is declared already."
            raise error("The name is taken", detail, taken[0])
        for range in declarations:
            editor.rename(range, subject.name, self.new)
        if subject.block_type != "output":
            self.references(self.uses_in(folder))
        if subject.has_objects:
            add_moves(editor, folder, [(subject.local, subject.named(self.new).local)])

    def in_caller(self, folder: Path, *, is_used: bool) -> None:
        """Rewrites the arguments, outputs and addresses with which a module reaches a home.

        A module that is neither a root nor called has no reader of its own outputs to break.
        """
        if self.subject.block_type == "variable":
            for name in self.calls_of_homes(folder):
                for block in self.editor.sections(folder, "module", name):
                    self.argument(block)
        elif self.subject.block_type == "output":
            unread = [] if is_used else self.editor.sections(folder, "output")
            self.outputs(self.uses_in(folder), self.calls_of_homes(folder), unread=unread)
        else:
            self.addresses(self.uses_in(folder), folder)

    def uses_in(self, folder: Path) -> list[Use]:
        return [use for file in self.editor.module(folder) for use in uses(file.top)]

    def calls_of_homes(self, folder: Path) -> dict[str, CallTarget]:
        calls = self._calls.get(folder, {})
        return {name: call for name, call in calls.items() if call.folder in self.homes}

    def references(self, found: Iterable[Use]) -> None:
        for use in found:
            for names in use.references():
                self._name(names)

    def argument(self, block: Section) -> None:
        """Renames the argument that sets the variable."""
        if argument := block.arguments.get(self.subject.name):
            self.editor.rename(argument.name_range, self.subject.name, self.new)
        if other := block.arguments.get(self.new):
            # The diagnostic has no range, since the line may hold a secret.
            self.editor.doubt(None, f"{other.range} sets {self.new} already. Remove that first.")

    def addresses(self, found: Iterable[Use], folder: Path) -> None:
        for use in found:
            names, at = names_in(use.expression) if use.is_address else [], folder
            while names:
                if at in self.homes:
                    self._name(names)
                called = self.called(at, names[:2])
                names, at = (names[2:], called) if called else ([], at)

    def called(self, folder: Path, names: list[Name]) -> Path | None:
        """Returns the directory that an address such as `module.a.module.b` leads to."""
        while names:
            is_call = len(names) > 1 and names[0][0] == "module"
            call = self._calls.get(folder, {}).get(names[1][0]) if is_call else None
            if call is None or call.folder is None:
                return None
            folder, names = call.folder, names[2:]
        return folder

    def outputs(
        self,
        found: list[Use],
        calls: Mapping[str, CallTarget],
        others: Mapping[tuple[str, ...], Route] = {},
        unread: Sequence[Section] = (),
    ) -> None:
        """Renames the output behind these calls, and behind `others` that lead to the same."""
        sources = dict(others)
        sources.update((("module", name), (None,) * c.is_repeated) for name, c in calls.items())
        flow = AttributeFlow(self.subject.name, sources)
        flow.follow(found if sources else [])
        for range in flow.named:
            self.editor.rename(range, self.subject.name, self.new)
        for range in flow.lost:
            if any(_is_inside(in_file(range), block.range) for block in unread):
                continue
            self.editor.doubt(
                range,
                f"All the outputs are passed on together here, so what reads {self.subject.name} "
                "from them cannot be found. Name the outputs one by one, and try again.",
            )

    def _name(self, names: list[Name]) -> None:
        wanted = self.subject.names
        if tuple(name for name, _ in names[: len(wanted)]) == wanted:
            self.editor.rename(names[len(wanted) - 1][1], self.subject.name, self.new)


def _is_inside(inner: Range, outer: Range) -> bool:
    return inner.source == outer.source and outer.start <= inner.start < outer.end


def not_declared(editor: Editor, subject: Subject, folder: Path) -> DiagnosticError:
    known = map(".".join, declared_in(editor, folder))
    where = "This directory" if editor.name(folder) == "." else editor.name(folder)
    detail = f"{where} declares no {subject.local}.{did_you_mean(subject.local, known)}"
    return error("Not declared", detail)
