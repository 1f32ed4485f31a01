"""Writes generated configuration, and never over a file that exists."""

import os
from pathlib import Path

from iac_core import disk
from iac_core.diagnostics import DiagnosticError, error, reported
from iac_core.plans.generated_config import generated_text
from iac_core.plans.model import Plan


def refuse_existing(folder: Path, name: str) -> None:
    if os.path.lexists(folder / name):
        raise _exists(name)
    if not (folder / name).parent.is_dir():
        raise error("Directory does not exist", f"There is no directory to hold {name}.")


def write_new(folder: Path, name: str, text: str) -> None:
    """Creates a file in the directory. It refuses one that exists, or appears at this moment."""
    with reported("write the configuration", name):
        try:
            disk.create_file(folder / name, text.encode())
        except FileExistsError:
            raise _exists(name) from None


def write_generated(folder: Path, plan: Plan) -> None:
    """Writes the configuration that a plan generated, unless its file holds that already."""
    name, text = plan.generate_config_out, generated_text(plan)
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
