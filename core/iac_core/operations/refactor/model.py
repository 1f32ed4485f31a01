"""Defines a refactoring that has been proved, and has not been written yet."""

from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct

from iac_core.plans.model import Change, Plan
from iac_core.refactoring.source.editor import FileEdit


class RootProof(Struct, frozen=True):
    """Holds one root's plans without the edits and with them. Neither can be applied."""

    root: str
    before: Plan
    after: Plan
    others: tuple[Change, ...] = ()
    """The edits bring about these changes too, beside the one that was asked for."""


class StatePlace(Struct, frozen=True):
    """Names one of the two states of a move, as it was when the move was proved."""

    root: str
    folder: str
    """The directory is relative to the repository's top."""
    workspace: str
    lineage: str
    serial: int


class Transfer(Struct, frozen=True):
    address: str
    source: StatePlace
    destination: StatePlace


class Renamed(Struct, frozen=True):
    homes: tuple[str, ...]
    """The modules in these directories, which are relative to the top, declare what is renamed."""
    names: tuple[str, ...]
    """These are the names by which they refer to it, such as `var` and `size`."""
    new: str


class ModuleCopy(Struct, frozen=True):
    """Says that a call which `init` has installed gets another name, or goes to another root."""

    folder: Path
    data_dir: Path
    key: str
    new_folder: Path
    new_data_dir: Path
    new_key: str
    source: str = ""
    """This is the call's new source, if that is local and has changed."""


class Candidates(Struct, frozen=True):
    """Names what can be refactored from one root. Downloaded modules are left out."""

    renamable: tuple[str, ...]
    movable: tuple[str, ...]
    roots: tuple[str, ...]
    """A block could move to these roots."""


class Refactoring(Struct, frozen=True, eq=False):
    """Holds edits to source files, with their proof. `Refactorings.write` makes them."""

    title: str
    files: tuple[FileEdit, ...]
    proofs: tuple[RootProof, ...]
    notes: tuple[str, ...]
    """The user should know these before agreeing."""
    top: Path
    read: Mapping[Path, str]
    """This has a digest of each file and each directory's listing that the edits rest on."""
    renamed: Renamed | None = None
    transfer: Transfer | None = None
    protected: tuple[str, ...] = ()
    """These roots are protected, and the transfer changes their states."""
    module_copies: tuple[ModuleCopy, ...] = ()
    is_undo: bool = False
