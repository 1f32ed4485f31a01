"""Runs the provider half of `init` on a folder, with no configuration files."""

import os

from iac_core.addresses.parsing import parse_provider_source
from iac_core.addresses.providers import OPENTOFU_REGISTRY
from iac_core.config.tree import Requirement
from iac_core.config.versions import Constraints
from iac_core.diagnostics import Diagnostics
from iac_core.install.cli_config import CliConfig
from iac_core.install.providers.installed import InstalledProviders
from iac_core.install.providers.installer import install_providers
from iac_core.install.providers.lock_file import LockFile


def source(text):
    return parse_provider_source(text, OPENTOFU_REGISTRY)


class Installation:
    def __init__(self, folder, environ=()):
        folder.mkdir(exist_ok=True)
        self.folder = folder
        self.events = []
        self.environ = {
            "HOME": os.environ["HOME"],
            "TF_CLI_CONFIG_FILE": "cli.tfrc",
            **dict(environ),
        }

    def configure(self, text):
        (self.folder / "cli.tfrc").write_text(text)

    def init(self, wanted, **options):
        """`wanted` maps sources to constraints. Returns the diagnostics."""
        requirements = {
            source(s): Requirement(Constraints.parse(c), None) for s, c in wanted.items()
        }
        config = CliConfig.load(self.environ, self.folder)
        is_local = options.get("plugin_dirs") or config.methods is not None
        assert is_local or all(s.host.startswith("127.0.0.1:") for s in requirements)
        diagnostics = Diagnostics()
        install_providers(
            self.folder,
            self.folder / ".terraform",
            requirements,
            config,
            sink=self.events.append,
            diagnostics=diagnostics,
            **options,
        )
        return list(diagnostics)

    def locked(self, name):
        return LockFile.read(self.folder).providers.get(source(name))

    def find(self, name, constraints=""):
        installed = InstalledProviders(self.folder, self.folder / ".terraform", self.environ)
        return installed.find(source(name), Requirement(Constraints.parse(constraints), None))
