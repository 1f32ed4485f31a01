"""Defines the blocks of a test file."""

from collections.abc import Mapping
from typing import TypeAlias

from msgspec import Struct

from iac_core.addresses.resources import InstanceAddress, Mode, ModuleAddress, ModulePath, Target
from iac_core.config.blocks import Condition, ProviderBlock, ProviderReference, Variable
from iac_core.config.versions import Constraints
from iac_core.diagnostics import Diagnostic, Range
from iac_core.hcl.nodes import Expression
from iac_core.plans.model import PlanOptions
from iac_core.values.model import Value

ProviderName: TypeAlias = tuple[str, str]
"""A provider is named by a local name and an alias."""


class Given(Struct, frozen=True):
    """Holds the values that a mock or an override gives, by attribute or output."""

    values: Mapping[str, Value]
    range: Range
    expression: Expression | None = None
    """Values that are no constants are left empty until a run evaluates this."""
    during: str = ""
    """This is `override_during`, as written here or on the `mock_provider`."""


def override_for(overrides: Mapping[Target, Given], address: InstanceAddress) -> Given | None:
    """Returns the override that names the instance most closely."""
    anywhere = ModuleAddress(tuple((name, None) for name in address.module.path))
    targets = (
        Target(module, address.resource, key)
        for module in (address.module, anywhere)
        for key in (address.key, None)
    )
    return next(filter(None, map(overrides.get, targets)), None)


class Overrides(Struct, frozen=True):
    resources: Mapping[Target, Given] = {}
    modules: Mapping[ModulePath, Given] = {}

    def over(self, other: "Overrides") -> "Overrides":
        return Overrides({**other.resources, **self.resources}, {**other.modules, **self.modules})


class Mock(Struct, frozen=True):
    defaults: Mapping[tuple[Mode, str], Given]
    overrides: Mapping[Target, Given]


class FileProvider(Struct, frozen=True):
    """Represents a `provider` block or, with `mock`, a `mock_provider` block."""

    block: ProviderBlock
    mock: Mock | None = None
    is_terraforms: bool = False
    """It has `source` or `override_during`, which only Terraform knows."""


class Helper(Struct, frozen=True):
    """Represents a module that a run works on in place of the root module."""

    source: str
    version: Constraints | None
    range: Range


class ExpectedFailure(Struct, frozen=True):
    """Represents one entry of `expect_failures`."""

    address: str
    range: Range


class RunBlock(Struct, frozen=True, eq=False):
    name: str
    range: Range
    applies: bool
    options: PlanOptions
    variables: Mapping[str, Expression]
    providers: tuple[tuple[ProviderReference, ProviderReference], ...]
    assertions: tuple[Condition, ...]
    expected: tuple[ExpectedFailure, ...]
    overrides: Overrides
    helper: Helper | None
    mistakes: tuple[Diagnostic, ...]
    """These errors fail only this run block, and so must not stop `init`."""
    state_key: str = ""
    """Runs with the same key share a state. By default it is the helper's source, or empty."""
    parallel: bool = False


class SuiteFile(Struct, frozen=True, eq=False):
    name: str
    variables: Mapping[str, Expression]
    providers: Mapping[ProviderName, FileProvider]
    overrides: Overrides
    runs: tuple[RunBlock, ...]
    declared: Mapping[str, Variable] = {}
    """These are the file's own `variable` blocks."""
    is_terraforms: bool = False
    """The file was written for Terraform, so Terraform decides where the two tools differ."""
    needs_terraform: bool = False
    """The file has a block or an argument that no OpenTofu knows, which then runs no other file."""
