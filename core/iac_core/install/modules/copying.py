"""`init -from-module` copies a module into an empty directory, as its root module."""

import shutil
import tempfile
from pathlib import Path

from iac_core.config.versions import Constraints
from iac_core.diagnostics import error
from iac_core.events import Progressed, Sink
from iac_core.install.cli_config import CliConfig
from iac_core.install.modules.packages import Packages
from iac_core.install.modules.sources import (
    LocalSource,
    RegistrySource,
    parse_module_source,
    without_credentials,
)


def copy_module(text: str, into: Path, host: str, cli_config: CliConfig, sink: Sink) -> None:
    """Copies all but the hidden files, as OpenTofu does. A failure leaves the directory empty."""
    if any(entry.name != ".terraform" for entry in into.iterdir()):
        detail = "-from-module copies only into an empty directory. Leave it out to use this one."
        raise error("Directory is not empty", detail)
    sink(Progressed(f"Copying the configuration from {without_credentials(text)}"))
    source = parse_module_source(f"{text}/" if text in (".", "..") else text, host)
    with tempfile.TemporaryDirectory(prefix=".copying-", dir=into) as scratch:
        if isinstance(source, LocalSource):
            module = into / source.path
            if not module.is_dir():
                raise error("Unreadable module directory", f"There is no directory {text}.")
        else:
            packages = Packages(Path(scratch), cli_config, sink)
            if isinstance(source, RegistrySource):
                _, source = packages.registry.resolve(source, Constraints())
            module = packages.install("root", source, before_replacing=lambda: None)
        copy = Path(scratch, "copy")
        shutil.copytree(module, copy, symlinks=True, ignore=shutil.ignore_patterns(".*"))
        for path in (copy, *copy.rglob("*")):
            # A source that is read-only would give a configuration that cannot be edited.
            if not path.is_symlink():
                path.chmod(path.stat().st_mode | 0o200)
        for entry in list(copy.iterdir()):
            entry.rename(into / entry.name)
