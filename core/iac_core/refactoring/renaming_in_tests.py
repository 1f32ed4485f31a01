"""Renames something in a test file, where each run block may test another module."""

import os
from pathlib import Path

from iac_core.config.module_limits import is_local
from iac_core.hcl.analysis import as_pairs
from iac_core.refactoring.renaming import Renaming
from iac_core.refactoring.source.attribute_flow import Route
from iac_core.refactoring.source.outline import Section, entry_of, key_name
from iac_core.refactoring.source.uses import names_in, uses


def rename_in_test(renaming: Renaming, folder: Path, file: Section) -> None:
    """`folder` is the module that the test belongs to."""
    tested = {run: _tested(folder, run) for run in file.of_type("run")}
    shared = [each for each in file.sections if each not in tested]
    parts = {**dict.fromkeys(shared, folder), **tested}
    if renaming.subject.block_type == "variable":
        _variable(renaming, shared, tested)
        return
    runs: dict[tuple[str, ...], Route] = {
        ("run", *run.labels): () for run, at in tested.items() if at in renaming.homes
    }
    for part, at in parts.items():
        found = list(uses(part))
        if at in renaming.homes:
            renaming.references(found)
        if renaming.subject.block_type == "output":
            renaming.outputs(found, renaming.calls_of_homes(at) if at else {}, runs)
        if at:
            renaming.addresses(found, at)
            _overridden_outputs(renaming, part, at)


def _tested(folder: Path, run: Section) -> Path | None:
    for block in run.of_type("module"):
        written = block.expression("source")
        source = (written and key_name(written)) or ""
        return Path(os.path.realpath(folder / source)) if is_local(source) else None
    return folder


def _variable(
    renaming: Renaming, shared: list[Section], tested: dict[Section, Path | None]
) -> None:
    editor, subject = renaming.editor, renaming.subject
    if not any(at in renaming.homes for at in tested.values()):
        return
    # A run of a module with a variable of its own by that name keeps the name.
    apart = [
        run
        for run, at in tested.items()
        if at not in renaming.homes and (at is None or subject.declarations(editor, at))
    ]
    for part in (*shared, *(run for run in tested if run not in apart)):
        renaming.references(uses(part))
        for block in [part] if part.type == "variables" else part.of_type("variables"):
            renaming.argument(block)
            if apart and part is block and subject.name in block.arguments:
                editor.doubt(
                    apart[0].header,
                    f"The file's variables set {subject.name} for this run's module too, which "
                    "keeps that name. Set it in each run block instead.",
                )


def _overridden_outputs(renaming: Renaming, part: Section, folder: Path) -> None:
    if renaming.subject.block_type != "output":
        return
    for block in (part, *part.descendants()):
        outputs = block.expression("outputs") if block.type == "override_module" else None
        target = next((use for use in uses(block) if use.is_address), None) if outputs else None
        if (
            outputs
            and target
            and renaming.called(folder, names_in(target.expression)) in renaming.homes
        ):
            if as_pairs(outputs) is None:
                renaming.editor.doubt(outputs.range, "Write these outputs out as an object.")
            elif entry := entry_of(outputs, renaming.subject.name):
                renaming.editor.rename(entry[0].range, renaming.subject.name, renaming.new)
