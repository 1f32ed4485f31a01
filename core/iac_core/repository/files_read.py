"""Finds the files that a root's expressions read."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from iac_core.diagnostics import DiagnosticError, Source
from iac_core.hcl.analysis import free_traversals, parts_of
from iac_core.hcl.eval.context import Context, WithNames, with_names
from iac_core.hcl.nodes import Call, Expression, For, Template
from iac_core.hcl.syntax.files import parse_template, read_source
from iac_core.repository.folders import Folder
from iac_core.repository.model import FilesRead
from iac_core.repository.reads import REMOTE_STATE
from iac_core.repository.static_scope import StaticScope, instances, text_of, value_or_unknown
from iac_core.values.marks import unmark
from iac_core.values.model import UNKNOWN, MappingValue, Null, SequenceValue, SetValue, Value

_TEMPLATE_FUNCTIONS = ("templatefile", "templatestring")
_MAX_TEMPLATE_DEPTH = 4


def may_read_files(folder: Folder) -> bool:
    return folder.mentions("file", "templatestring", "path.")


class FileFinder:
    """Collects the files of one root, from whose directory every relative path starts."""

    def __init__(self, root_folder: Path) -> None:
        self._folder = root_folder
        self._paths: set[Path] = set()
        self._patterns: set[tuple[Path, str]] = set()
        self._depth = 0
        self.is_complete = True

    def result(self) -> FilesRead:
        return FilesRead(frozenset(self._paths), frozenset(self._patterns), self.is_complete)

    def add(self, path: str | Path) -> None:
        self._paths.update(self._spellings(path))

    def search(self, folder: Folder, scope: StaticScope) -> None:
        for block, expressions in folder.expressions if may_read_files(folder) else ():
            # A provider reads paths too, as `archive_file` does its `source_dir`.
            for_provider = block is not None and block.labels[0] != REMOTE_STATE
            if relevant := [each for each in expressions if _may_name_path(each)]:
                if repetition := folder.repetition(block):
                    self._visit(repetition.expression, scope, False)
                    counting = repetition.expression.range.start
                    relevant = [each for each in relevant if each.range.start != counting]
                for _, context in instances(repetition, scope):
                    for expression in relevant:
                        self._visit(expression, context, for_provider)

    def _spellings(self, path: str | Path) -> set[Path]:
        written = os.path.normpath(self._folder / os.path.expanduser(path))
        return {Path(written), Path(os.path.realpath(written))}

    def _visit(self, node: Expression, context: Context, for_provider: bool) -> None:
        if isinstance(node, For):
            collection, *rest = parts_of(node)
            self._visit(collection, context, for_provider)
            if rest := [each for each in rest if _may_name_path(each)]:
                for key, value in _elements(value_or_unknown(collection, context)):
                    inner = with_names(context, {node.key_name or "": key, node.value_name: value})
                    for part in rest:
                        self._visit(part, inner, for_provider)
            return
        if isinstance(node, Call) and (name := _reading_function(node)):
            self._call(name, node, context)
            for_provider = False
        elif for_provider and _is_path_template(node) and (path := text_of(node, context)):
            self.add(path)
        for part in parts_of(node):
            self._visit(part, context, for_provider)

    def _call(self, name: str, call: Call, context: Context) -> None:
        if isinstance(value_or_unknown(call.arguments[0], context), Null):
            return
        first = text_of(call.arguments[0], context)
        if first is None or call.expand_last:
            self.is_complete = False
        elif name == "fileset":
            pattern = text_of(call.arguments[-1], context)
            if pattern is None:
                self.is_complete = False
            else:
                self._add_pattern(first, pattern)
        elif name == "templatestring":
            self._template(Source("template", first), call, context)
        else:
            self.add(first)
            path = self._folder / os.path.expanduser(first)
            if name == "templatefile" and os.path.isfile(path):
                with suppress(DiagnosticError):
                    self._template(read_source(path, first), call, context)

    def _add_pattern(self, folder: str, pattern: str) -> None:
        *parts, last = os.path.normpath(pattern).split("/")
        while parts and not any(character in parts[0] for character in "*?[{\\"):
            folder = f"{folder or '.'}/{parts.pop(0)}"
        rest = "/".join((*parts, last))
        if any(character in rest for character in "[{\\"):
            # The whole folder is a safe answer for the syntax that only `fileset` has.
            self.add(folder)
        else:
            self._patterns.update((each, rest) for each in self._spellings(folder))

    def _template(self, source: Source, call: Call, context: Context) -> None:
        """Searches a template, which can call the file functions too."""
        with suppress(DiagnosticError):
            if not _may_name_path(template := parse_template(source)):
                return
            given = unmark(value_or_unknown(call.arguments[-1], context))[0]
            if not isinstance(given, MappingValue) or self._depth >= _MAX_TEMPLATE_DEPTH:
                self.is_complete = False
                return
            self._depth += 1
            self._visit(template, WithNames(context, given.items), False)
            self._depth -= 1


def _reading_function(call: Call) -> str:
    name = call.name.removeprefix("core::")
    reads = name.startswith("file") or name in _TEMPLATE_FUNCTIONS
    return name if reads and call.arguments else ""


def _is_path_template(node: Expression) -> bool:
    return isinstance(node, Template) and any(t.root == "path" for t in free_traversals(node))


def _may_name_path(node: Expression) -> bool:
    if (isinstance(node, Call) and _reading_function(node)) or _is_path_template(node):
        return True
    return any(map(_may_name_path, parts_of(node)))


def _elements(collection: Value) -> Iterator[tuple[Value, Value]]:
    collection = unmark(collection)[0]
    if isinstance(collection, MappingValue):
        yield from collection.items.items()
    elif isinstance(collection, SetValue):
        yield from ((item, item) for item in collection.items)
    elif isinstance(collection, SequenceValue):
        yield from enumerate(collection.items)
    else:
        yield UNKNOWN, UNKNOWN
