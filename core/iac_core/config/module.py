"""Defines a module, which is one directory of configuration files, decoded."""

from functools import cached_property

from msgspec import Struct

from iac_core.addresses.resources import ModulePath, ResourceName
from iac_core.config.blocks import (
    Check,
    Import,
    Local,
    ModuleCall,
    Moved,
    Output,
    ProviderBlock,
    Removed,
    RequiredProvider,
    Resource,
    Variable,
)
from iac_core.hcl.body import Block, Body
from iac_core.values.types import ObjectType, object_of, without_optional


class Module(Struct, frozen=True, eq=False, dict=True):
    folder: str
    """The directory is relative to the root module, as `path.module` gives it."""
    variables: dict[str, Variable] = {}
    locals: dict[str, Local] = {}
    outputs: dict[str, Output] = {}
    resources: dict[ResourceName, Resource] = {}
    """These are of every mode, and include actions and the data sources in `check` blocks."""
    calls: dict[str, ModuleCall] = {}
    providers: dict[tuple[str, str], ProviderBlock] = {}
    """Provider blocks are keyed by local name and alias."""
    required_providers: dict[str, RequiredProvider] = {}
    provider_meta: dict[str, Body] = {}
    checks: dict[str, Check] = {}
    moved: tuple[Moved, ...] = ()
    removed: tuple[Removed, ...] = ()
    imports: tuple[Import, ...] = ()
    backend: Block | None = None
    encryption: Block | None = None
    is_empty: bool = False
    """`is_empty` says whether the folder has no configuration files."""
    is_whole: bool = True
    """`is_whole` is False if a reported mistake may have left a block out."""
    is_overridden: bool = False
    """If this is set, a test's `override_module` has replaced the real module."""

    @cached_property
    def outputs_type(self) -> ObjectType:
        """Gives the type of one instance, as far as the outputs declare their types."""
        types = {name: output.constraint.type for name, output in self.outputs.items()}
        return without_optional(object_of(types))

    @cached_property
    def removed_at(self) -> dict[tuple[ModulePath, ResourceName | None], int]:
        """Maps each target to the position of the last `removed` block that names it."""
        targets = (block.target for block in self.removed)
        return {(t.module.path, t.resource): position for position, t in enumerate(targets)}
