"""Defines a policy command. It is light to import."""

from pathlib import Path

from msgspec import Struct


class Policy(Struct, frozen=True):
    """Represents one table under `policy` in `iac-tui.toml`."""

    name: str
    folder: Path
    """The command runs here, in the directory of `iac-tui.toml`."""
    command: tuple[str, ...]
    timeout: float = 300.0
