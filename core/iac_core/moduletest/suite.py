"""Loads all the test files of a directory, with the helper modules that they call."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from iac_core.addresses.providers import ProviderSource
from iac_core.addresses.resources import ModulePath
from iac_core.config.assembly import merged
from iac_core.config.loader import Loader, ModuleLocator
from iac_core.config.tree import Configuration, Requirement
from iac_core.config.versions import Constraints
from iac_core.diagnostics import Diagnostics, Range, collecting
from iac_core.moduletest.blocks import RunBlock, SuiteFile
from iac_core.moduletest.decoding import decode_file
from iac_core.moduletest.discovery import is_for_opentofu


class Suite(Struct, frozen=True):
    root: Configuration
    files: Sequence[SuiteFile]
    helpers: dict[RunBlock, Configuration]

    def configuration(self, run: RunBlock) -> Configuration:
        return self.helpers.get(run, self.root)

    def requirements(self) -> dict[ProviderSource, Requirement]:
        """Returns the providers that the root module, the helpers and the test files require."""
        return merged(self._wanted())

    def _wanted(self) -> Iterator[tuple[ProviderSource, Requirement]]:
        configurations = (self.root, *self.helpers.values())
        for configuration in configurations:
            yield from configuration.requirements.items()
        for block in (p.block for f in self.files for p in f.providers.values() if not p.mock):
            naming = (c.root for c in configurations if c.root.declares_provider(block.name))
            source = next(naming, self.root.root).provider_source(block.name)
            yield source, Requirement(block.constraints, block.range)


class _Below:
    """Finds a helper's own modules, which are recorded under the helper's key."""

    def __init__(self, modules: ModuleLocator, key: ModulePath) -> None:
        self.installs = modules.installs
        self._modules = modules
        self._key = key

    def locate(
        self,
        path: ModulePath,
        source: str,
        version: Constraints | None,
        parent_folder: str,
        range: Range,
    ) -> str:
        return self._modules.locate((*self._key, *path), source, version, parent_folder, range)


def load_suite(
    folder: Path,
    names: Iterable[str],
    left_out: Iterable[str],
    root: Configuration,
    modules: ModuleLocator,
    loader_at: Callable[[str], Loader],
    diagnostics: Diagnostics,
) -> Suite:
    """The files that are `left_out` only help to tell which tool the suite was written for."""
    files, helpers = _decoded(folder, names, diagnostics), {}
    if any(each.needs_terraform for each in (*files, *_decoded(folder, left_out, Diagnostics()))):
        files = [f if is_for_opentofu(f.name) else replace(f, is_terraforms=True) for f in files]
    for file in files:
        # This is OpenTofu's key in modules.json, so either tool can have run `init`.
        stem = ("test", *file.name.removesuffix(".tftest.hcl").split("/"))
        for run in file.runs:
            if helper := run.helper:
                with collecting(diagnostics):
                    below = _Below(modules, (*stem, run.name))
                    found = below.locate((), helper.source, helper.version, ".", helper.range)
                    helpers[run] = loader_at(found).load(
                        below, root.root.default_host, diagnostics, standalone=False
                    )
    return Suite(root, files, helpers)


def _decoded(folder: Path, names: Iterable[str], diagnostics: Diagnostics) -> list[SuiteFile]:
    files = []
    for name in names:
        with collecting(diagnostics):
            files.append(decode_file(folder, name, diagnostics))
    return files
