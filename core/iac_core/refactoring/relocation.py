"""Takes a block's code from one root module to another, with what that code needs."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

from iac_core.config.files import is_override
from iac_core.config.module_limits import is_local
from iac_core.diagnostics import Diagnostics, Range, error
from iac_core.hcl.analysis import as_keyword
from iac_core.hcl.write.formatter import INDENT
from iac_core.refactoring.renaming import not_declared
from iac_core.refactoring.source.editor import Editor, SourceFile, Splice, spliced
from iac_core.refactoring.source.layout import remove_block, with_comments
from iac_core.refactoring.source.outline import Section, in_file, key_name
from iac_core.refactoring.source.uses import Use, names_in, uses
from iac_core.refactoring.subjects import Subject, referred_to
from iac_core.values.quoting import quote

_EVERYWHERE = ("each", "count", "self", "path", "terraform", "tofu")
_HEREDOC = re.compile(r"<<[\w-]+\r?\n")


class Relocation:
    """`given` names the source's variables that get a value from outside the configuration."""

    def __init__(
        self, editor: Editor, source: Path, destination: Path, given: Collection[str]
    ) -> None:
        self._editor = editor
        self._source = source
        self._destination = destination
        self._given = given
        self._pieces: dict[SourceFile, dict[int, str]] = defaultdict(dict)
        self._seen: set[Subject] = set()
        self._breaks = Diagnostics()
        self.copied: list[Subject] = []
        self.shared: list[Subject] = []
        """The destination has these already, and the block will use them."""

    def move(self, subject: Subject, tests: Collection[SourceFile]) -> None:
        editor, files = self._editor, self._editor.module(self._source)
        moving = [(file, block) for file in files for block in subject.blocks_in(file)]
        if not moving:
            raise not_declared(editor, subject, self._source)
        if taken := subject.declarations(editor, self._destination):
            raise error("The name is taken", f"Rename one {subject} first.", taken[0])
        imports = ((file, block) for file in files for block in file.top.of_type("import"))
        moving += [each for each in imports if any(_names(u, subject) for u in uses(each[1]))]
        self._seen.add(subject)
        for file, block in moving:
            self._take(file, block)
            remove_block(editor, file.top, block)
        gone = {block for _, block in moving}
        for use in (use for file in (*files, *tests) for use in uses(file.top)):
            if not gone.intersection(use.within) and (place := _names(use, subject)):
                self._break(place, f"This stays behind, and refers to {subject}.")
        self._breaks.raise_errors()
        for file, pieces in self._pieces.items():
            self._write(file, [pieces[start] for start in sorted(pieces)])

    def _break(self, range: Range, detail: str) -> None:
        self._breaks.error("A reference would break", detail, in_file(range))

    def _take(self, file: SourceFile, block: Section, local: str = "") -> None:
        """Copies a block, or one local value of it, and then all that it refers to."""
        range = block.arguments[local].range if local else block.range
        if block.json is None:
            range = with_comments(range)
        changes = [] if local else self._source_change(block, range.start)
        text = spliced(range.text, changes).removesuffix("\n").removesuffix("\r")
        if block.json:
            keys = (block.type, *block.labels)
            opening = "".join(f"{{{json.dumps(key)}: " for key in keys) + "{" * bool(local)
            text = f"{opening.rstrip()}\n{INDENT}{text}\n{'}' * (len(keys) + bool(local))}"
        elif local:
            text = file.newline.join(
                ["locals {", text if text[0].isspace() else INDENT + text, "}"]
            )
        self._pieces[file][range.start] = text
        for use in uses(block):
            for names in use.references() if local in ("", use.argument) else ():
                if len(names) > 1 and names[0][0] not in _EVERYWHERE:
                    self._need(referred_to([name for name, _ in names]), names[0][1])

    def _source_change(self, block: Section, offset: int) -> list[Splice]:
        written = block.expression("source") if block.type == "module" else None
        if written is None or not is_local(source := key_name(written) or ""):
            return []
        path = source_from(self._destination, self._source, source)
        return [Splice(written.range.start - offset, written.range.end - offset, quote(path))]

    def _need(self, needed: Subject, place: Range) -> None:
        if needed.has_objects and needed not in self._seen:
            self._break(place, f"This refers to {needed}, which stays behind.")
            return
        if needed in self._seen:
            return
        self._seen.add(needed)
        ours = self._blocks(needed, self._source)
        if theirs := self._blocks(needed, self._destination):
            self.shared.append(needed)
            is_same = _spelling(needed, ours) == _spelling(needed, theirs)
            if not is_same and needed.block_type != "variable":
                self._break(place, f"The other root has a different {needed}. Rename one of them.")
        elif needed.block_type == "variable" and (reason := self._stays(needed, ours)):
            self._break(
                place, f"{needed} {reason}. Declare it in the other root, and set it there."
            )
        else:
            self.copied.append(needed)
            for file, block in ours:
                self._take(file, block, needed.name if needed.block_type == "locals" else "")

    def _blocks(self, subject: Subject, folder: Path) -> list[tuple[SourceFile, Section]]:
        return [(f, block) for f in self._editor.module(folder) for block in subject.blocks_in(f)]

    def _stays(self, variable: Subject, blocks: list[tuple[SourceFile, Section]]) -> str:
        flags = (
            block.expression(name) for _, block in blocks for name in ("sensitive", "ephemeral")
        )
        if any(flag and as_keyword(flag) != "false" for flag in flags):
            return "is secret, so it is not copied"
        return "gets its value from outside the configuration" * (variable.name in self._given)

    def _write(self, file: SourceFile, pieces: list[str]) -> None:
        """Puts the pieces in the destination's file of the same name."""
        name = os.path.basename(file.source.name)
        is_json = name.endswith(".json")
        stem, suffix = os.path.splitext(name.removesuffix(".json"))
        if is_override(name) and not stem.endswith("_override"):
            stem = "moved_override"
        text = (file.newline * 2).join(pieces)
        path = self._editor.file_for(self._destination, stem, suffix + ".json" * is_json)
        if is_json and len(pieces) > 1:
            text = "[\n" + ",\n".join(pieces) + "\n]"
        # A heredoc's line ends are part of its value.
        self._editor.append(path, text, file.newline, as_is=bool(_HEREDOC.search(text)))


def source_from(folder: Path, caller: Path, source: str) -> str:
    """Spells a local source of the caller's as seen from another directory."""
    path = os.path.relpath(os.path.normpath(caller / source), folder)
    return path if is_local(path) else f"{path}/" if path in (".", "..") else f"./{path}"


def _names(use: Use, subject: Subject) -> Range | None:
    """Returns where an expression names the subject, or something inside it."""
    for names in [names_in(use.expression)] if use.is_address else use.references():
        if tuple(name for name, _ in names[: len(subject.names)]) == subject.names:
            return use.expression.range if use.is_address else names[0][1]
    return None


def _spelling(subject: Subject, blocks: list[tuple[SourceFile, Section]]) -> list[list[str]]:
    if subject.block_type == "locals":
        return [block.arguments[subject.name].expression.range.text.split() for _, block in blocks]
    return [block.range.text.split() for _, block in blocks]
