"""Finds what one root calls and reads, by walking its tree of modules."""

import os
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from iac_core.addresses.resources import ROOT, ModuleAddress
from iac_core.backends.workspaces import data_dir
from iac_core.config.blocks import ModuleCall
from iac_core.config.module_limits import MAX_DEPTH, MAX_MODULES, is_local
from iac_core.diagnostics import DiagnosticError, Diagnostics, Range
from iac_core.install.modules.installer import InstalledModules
from iac_core.repository.files_read import FileFinder, may_read_files
from iac_core.repository.folders import Folder, Folders, called_folder
from iac_core.repository.model import Read
from iac_core.repository.reads import Reader, reads_in, remote_states
from iac_core.repository.static_scope import StaticScope, instances, text_of
from iac_core.repository.top import MANIFEST


class Survey:
    def __init__(self, folders: Folders, reader: Reader) -> None:
        self._folders = folders
        self._reader = reader
        self._installed = InstalledModules(reader.folder, data_dir(reader.folder, reader.environ))
        self._visits = 0
        self._findings = 0
        """This counts the visits to modules that may read, as only their instances can differ."""
        self.modules: set[Path] = set()
        self.reads: list[Read] = []
        self.files = FileFinder(reader.folder)
        self.errors = Diagnostics()
        self.unresolved = Diagnostics()

    def walk(self, scope: StaticScope) -> None:
        self._visit((self._folders[self._reader.folder],), ROOT, scope, exists=True)

    def _visit(
        self, trail: tuple[Folder, ...], address: ModuleAddress, scope: StaticScope, *, exists: bool
    ) -> None:
        """Visits a module. One with no instances reads nothing, but its files are still loaded."""
        folder = trail[-1]
        self._visits += 1
        self.errors.extend(folder.errors)
        self.files.is_complete &= folder.module.is_whole
        for link in folder.links:
            self.files.add(link)
        may_read = bool(remote_states(folder)) or may_read_files(folder)
        self._findings += may_read
        if exists and may_read:
            self.files.search(folder, scope)
            for read, reason in reads_in(folder, address, scope, self._reader):
                self.reads.append(read)
                if reason:
                    self._warn(f"which state {read.address} reads", reason, read.range)
        for call in folder.module.calls.values():
            self._call(trail, address, scope, call, exists=exists)

    def _call(
        self,
        trail: tuple[Folder, ...],
        address: ModuleAddress,
        scope: StaticScope,
        call: ModuleCall,
        *,
        exists: bool,
    ) -> None:
        if (path := self._locate(trail[-1], address.child(call.name), scope, call)) is None:
            return
        self.modules.add(path)
        if not os.path.isdir(path):
            detail = f"There is no directory {os.path.relpath(path, self._folders.top)}."
            self.errors.error("Unreadable module directory", detail, call.source.range)
            return
        folder = self._folders[path]
        module = replace(folder.module, folder=os.path.relpath(path, self._reader.folder))
        arguments = {name: argument.expression for name, argument in call.arguments.items()}
        wanted = instances(call.repetition, scope) if exists else []
        findings = self._findings
        for key, context in wanted or [(None, scope)]:
            if len(trail) > MAX_DEPTH or self._visits > MAX_MODULES or folder in trail:
                self.files.is_complete = False
                reason = "The modules call themselves, or there are too many to follow."
                self._warn(f"what module.{call.name} reads", reason, call.range)
                return
            inner = scope.child(module, arguments, context)
            self._visit((*trail, folder), address.child(call.name, key), inner, exists=bool(wanted))
            if self._findings == findings:
                return

    def _locate(
        self, caller: Folder, address: ModuleAddress, scope: StaticScope, call: ModuleCall
    ) -> Path | None:
        source = text_of(call.source, scope)
        if source is None:
            self.files.is_complete = False
            self._warn(f"what {address} reads", "Its source is not known.", call.source.range)
            return None
        if is_local(source):
            return called_folder(caller.path, source)
        with suppress(DiagnosticError):
            installed = self._installed.locate(address.path, source, None, "", call.range)
            return called_folder(self._reader.folder, installed)
        return None

    def _warn(self, question: str, reason: str, range: Range) -> None:
        name = self._reader.name
        self.unresolved.warning(
            "Cannot match a remote state to a root",
            f'In the root "{name}", iac-tui cannot tell {question}. {reason} If that is the state '
            f'of another root here, name that root in "after" under [roots."{name}"] in '
            f"{MANIFEST}.",
            range,
        )
