"""Runs git."""

import subprocess
from collections.abc import Mapping
from pathlib import Path

from iac_core.children.process import run_helper
from iac_core.diagnostics import error


def run_git(
    folder: Path, environ: Mapping[str, str], *arguments: str, needed_by: str
) -> subprocess.CompletedProcess[bytes]:
    """Runs git for work that cannot do without it. `needed_by` names that work for the user."""
    try:
        return run_helper("git", ["git", *arguments], environ, folder)
    except FileNotFoundError:
        raise error("Cannot run git", f"{needed_by} needs git, which is not on the PATH.") from None


def git_output(
    folder: Path, environ: Mapping[str, str], *arguments: str, timeout: float | None = None
) -> bytes | None:
    """Returns what git prints, or None if it is missing, fails or takes too long."""
    try:
        done = run_helper("git", ["git", *arguments], environ, folder, timeout=timeout)
    except (OSError, subprocess.TimeoutExpired):
        return None
    return None if done.returncode else done.stdout
