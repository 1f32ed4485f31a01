"""The file that a plan's generated configuration goes to."""

import os
from pathlib import Path

from iac_core import disk
from iac_core.config.files import is_configuration_file, is_override
from iac_core.diagnostics import DiagnosticError, error, reported
from iac_core.plans.model import Plan


def name_in_memory(target: str) -> str:
    """The name under which it is planned, since the target may be no file of the root module."""
    path = Path(target)
    is_usual = is_configuration_file(path.name) and path.suffix != ".json"
    if is_usual and len(path.parts) == 1 and not is_override(target):
        return path.name
    return f"({path.name}).tf"


def generated_text(plan: Plan) -> str:
    """Empty if nothing was generated."""
    target = plan.options.generate_into
    return plan.snapshot.files.get(name_in_memory(target), "") if plan.snapshot and target else ""


def refuse_existing(folder: Path, name: str) -> None:
    if os.path.lexists(folder / name):
        raise _exists(name)


def write_new(folder: Path, name: str, text: str) -> None:
    """Never over a file, even one that appears at this moment."""
    with reported("write the configuration", name):
        try:
            disk.create_file(folder / name, text.encode())
        except FileExistsError:
            raise _exists(name) from None


def write_generated(folder: Path, plan: Plan) -> None:
    """Does nothing if the file says the same already."""
    name, text = plan.options.generate_into, generated_text(plan)
    if not text:
        return
    with reported("read the file", name):
        if not (folder / name).is_file():
            write_new(folder, name, text)
        elif (folder / name).read_bytes() != text.encode():
            raise error(
                "Generated configuration has changed",
                f"{name} is not what this plan generated, so nothing was applied. Plan again.",
            )


def _exists(name: str) -> DiagnosticError:
    detail = f"{name} is there already, and is never overwritten. Choose a new name."
    return error("File already exists", detail)
