"""Loads configurations that a test writes."""

from iac_core.addresses.providers import OPENTOFU_REGISTRY
from iac_core.config.inputs import Inputs
from iac_core.config.loader import Loader
from iac_core.diagnostics import Diagnostics
from iac_core.install.cli_config import CliConfig
from iac_core.install.modules.installer import InstalledModules, ModuleInstaller
from tests.support.folders import write


def loader_of(folder, inputs=None, **options):
    inputs = inputs or Inputs.of({})
    return Loader(folder, inputs=inputs, workspace="default", original_folder=folder, **options)


def installer_of(folder, environ=None, **options):
    cli_config = CliConfig.load({"HOME": str(folder), **(environ or {})}, folder)
    options = {"upgrade": False, "sink": lambda event: None, **options}
    return ModuleInstaller(folder, folder / ".terraform", cli_config, **options)


def load_with(locator, loader, **options):
    """The configuration, and everything said about it."""
    diagnostics = Diagnostics()
    return loader.load(locator, OPENTOFU_REGISTRY, diagnostics, **options), list(diagnostics)


def init(folder, inputs=None, **options):
    installer = installer_of(folder, **options)
    result = load_with(installer, loader_of(folder, inputs))
    installer.save()
    return result


def load_installed(folder, inputs=None, **options):
    installed = InstalledModules(folder, folder / ".terraform")
    return load_with(installed, loader_of(folder, inputs), **options)


def attempt(folder, files, inputs=None, **options):
    """Initialises and, if every module could be found, loads again as a plan does."""
    write(folder, files)
    configuration, diagnostics = init(folder, inputs)
    if any(len(n.children) < len(n.module.calls) for n in configuration.modules.values()):
        return configuration, diagnostics
    return load_installed(folder, inputs, **options)


def load(folder, files, inputs=None, **options):
    configuration, diagnostics = attempt(folder, files, inputs, **options)
    assert [(d.summary, d.detail) for d in diagnostics if d.is_error] == []
    return configuration


def errors(folder, files, inputs=None, **options):
    return [d for d in attempt(folder, files, inputs, **options)[1] if d.is_error]


def block(header, *lines):
    return "\n".join([f"{header} {{", *lines, "}", ""])


def resource(*lines, name="a"):
    return block(f'resource "terraform_data" "{name}"', *lines)


def call(*lines, name="m", source="./m"):
    return block(f'module "{name}"', f'source = "{source}"', *lines)


def requiring(*lines):
    return block("terraform", block("required_providers", *lines))
