"""Finds the providers that `init` installed, whichever tool ran it."""

from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct

from iac_core.addresses.providers import ProviderSource
from iac_core.config.tree import Requirement
from iac_core.diagnostics import Code, Diagnostic, DiagnosticError, Severity, error
from iac_core.install.cli_config import CliConfig
from iac_core.install.providers.checksums import folder_checksum
from iac_core.install.providers.lock_file import LockFile
from iac_core.install.providers.locked_versions import LOCK_FILE
from iac_core.install.providers.packages import executable_in, package_folder


class Installed(Struct, frozen=True):
    executable: Path
    version: str
    checksum: str | None
    """A development override has none, since it may change at any time."""


class InstalledProviders:
    """Serves one operation, for which it checks each package against the lock file once."""

    def __init__(
        self,
        folder: Path,
        data_dir: Path,
        environ: Mapping[str, str],
        launched_in: Path | None = None,
    ) -> None:
        if environ.get("TF_REATTACH_PROVIDERS"):
            detail = "TF_REATTACH_PROVIDERS is not supported. Unset it, or use dev_overrides."
            raise error("Cannot attach to a running provider", detail)
        self.lock = LockFile.read(folder)
        self._root = folder / data_dir / "providers"
        config = CliConfig.load(environ, folder, launched_in, mentioning="dev_overrides")
        self._overrides = config.dev_overrides
        self.warnings = override_warnings(self._overrides)
        self._verified: dict[ProviderSource, Installed] = {}

    def find(self, source: ProviderSource, requirement: Requirement | None) -> Installed:
        range = requirement.range if requirement else None

        def missing(reason: str, command: str = "init") -> DiagnosticError:
            detail = f'The provider {source} {reason}. Run "iac-tui {command}".'
            return error("Provider not installed", detail, range, Code.NOT_INITIALISED)

        if override := self._overrides.get(source):
            executable = executable_in(override, source)
            if executable is None:
                detail = (
                    f"dev_overrides names {override}, with no terraform-provider-{source.type}."
                )
                raise error("Provider override not found", detail, range)
            return Installed(executable, "", None)
        locked = self.lock.providers.get(source)
        if locked is None:
            raise missing(f"has no version chosen in {LOCK_FILE}")
        if requirement and requirement.constraints:
            wanted = requirement.constraints
            if not wanted.allows(locked.version):
                reason = f'is locked at {locked.version}, which "{wanted}" does not allow'
                raise missing(reason, "init -upgrade")
        if source in self._verified:
            return self._verified[source]
        package = package_folder(self._root, source, locked.version)
        try:
            executable = executable_in(package, source)
            if executable is None:
                raise missing(f"{locked.version} is not in {self._root}")
            checksum = folder_checksum(package)
        except OSError as problem:
            raise missing(f"cannot be read: {problem}") from None
        if locked.hashes and checksum not in locked.hashes:
            raise missing(f"{locked.version} in {self._root} matches no checksum in {LOCK_FILE}")
        self._verified[source] = Installed(executable, str(locked.version), checksum)
        return self._verified[source]


def override_warnings(overrides: Mapping[ProviderSource, Path]) -> tuple[Diagnostic, ...]:
    if not overrides:
        return ()
    listed = "".join(f"\n  {source} in {folder}" for source, folder in sorted(overrides.items()))
    detail = f"These run as they are, whatever the lock file says:{listed}"
    return (Diagnostic(Severity.WARNING, "Provider development overrides are in effect", detail),)
