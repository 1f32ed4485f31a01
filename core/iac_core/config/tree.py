"""Defines the tree of modules, and finds the provider configuration that each name in it means."""

from functools import cached_property

from msgspec import Struct

from iac_core.addresses.parsing import parse_provider_source
from iac_core.addresses.providers import TERRAFORM_PROVIDER, ProviderAddress, ProviderSource
from iac_core.addresses.resources import ConfigAddress, ModulePath, path_prefix
from iac_core.config.blocks import ModuleCall, ProviderBlock, ProviderReference, Resource
from iac_core.config.module import Module
from iac_core.config.snapshot import Snapshot
from iac_core.config.versions import Constraints
from iac_core.diagnostics import DiagnosticError, Range, did_you_mean, error
from iac_core.hcl.body import Body
from iac_core.hcl.nodes import Expression


class Requirement(Struct, frozen=True):
    constraints: Constraints
    range: Range | None
    """`range` is where the provider is first asked for."""


class Binding(Struct, frozen=True):
    """Names a provider configuration and, with `for_each`, what picks its instance."""

    address: ProviderAddress
    key: Expression | None = None
    key_call: ModulePath | None = None
    """`key_call` is the module whose call holds `key`, or None if the resource itself does."""


class ModuleNode:
    """Represents a module at one place in the tree. Several may share one `Module`."""

    def __init__(
        self,
        module: Module,
        default_host: str,
        parent: "ModuleNode | None" = None,
        call: ModuleCall | None = None,
        source: str = "",
    ) -> None:
        self.module = module
        self.default_host = default_host
        self.parent = parent
        self.call = call
        self.source = source
        self.path: ModulePath = (*parent.path, call.name) if parent and call else ()
        self.ignores_deprecations: bool = bool(
            parent and call and (call.ignore_nested_deprecations or parent.ignores_deprecations)
        )
        self.children: dict[str, ModuleNode] = {}
        self._sources: dict[str, ProviderSource] = {}
        self._bindings: dict[tuple[str, str], Binding] = {}

    def __str__(self) -> str:
        return path_prefix(self.path)[:-1] or "the root module"

    def declares_provider(self, local_name: str) -> bool:
        return local_name in self.module.required_providers

    def provider_source(self, local_name: str) -> ProviderSource:
        source = self._sources.get(local_name)
        if source is None:
            required = self.module.required_providers.get(local_name)
            if required and required.source:
                source = parse_provider_source(required.source, self.default_host)
            elif local_name == "terraform":
                source = TERRAFORM_PROVIDER
            else:
                source = ProviderSource(self.default_host, "hashicorp", local_name.lower())
            self._sources[local_name] = source
        return source

    def meta(self, source: ProviderSource) -> Body | None:
        """Returns the module's `provider_meta` block for that provider."""
        for name, body in self.module.provider_meta.items():
            if self.provider_source(name) == source:
                return body
        return None

    @cached_property
    def passed(self) -> dict[tuple[ProviderSource, str], ProviderReference]:
        """Returns the parent's name for what its call passes in, by source and alias here."""
        pairs = self.call.providers if self.call else None
        return {(self.provider_source(i.name), i.alias): outer for i, outer in pairs or ()}

    @cached_property
    def provider_blocks(self) -> dict[tuple[ProviderSource, str], ProviderBlock]:
        """Returns provider blocks by source and alias, except proxies for passed-in ones."""
        blocks: dict[tuple[ProviderSource, str], ProviderBlock] = {}
        for block in self.module.providers.values():
            key = self.provider_source(block.name), block.alias
            if not (block.is_empty and key in self.passed):
                blocks.setdefault(key, block)
        return blocks

    def binding(self, reference: ProviderReference) -> Binding:
        if reference.key is not None:
            return self._bind(reference)
        name = reference.name, reference.alias
        if name not in self._bindings:
            self._bindings[name] = self._bind(reference)
        return self._bindings[name]

    def _bind(self, reference: ProviderReference) -> Binding:
        source, alias = self.provider_source(reference.name), reference.alias
        block = self.provider_blocks.get((source, alias))
        _check_key(reference, block)
        if block:
            return Binding(ProviderAddress(source, self.path, alias), reference.key)
        if alias and (source, alias) not in self.passed and not self._expects(reference):
            raise self._not_present(reference)
        return self._from_above(source, alias)

    def _from_above(self, source: ProviderSource, alias: str) -> Binding:
        """Finds a caller's provider. An alias must be passed in; a default is inherited."""
        node = self
        while node.parent and (source, alias) not in node.provider_blocks:
            if outer := node.passed.get((source, alias)):
                binding = node.parent.binding(outer)
                return Binding(binding.address, outer.key, node.path) if outer.key else binding
            node = node.parent
        return Binding(ProviderAddress(source, node.path, alias))

    def _expects(self, reference: ProviderReference) -> bool:
        """Tells whether the root expects this alias of a caller, as a reusable module may."""
        required = self.module.required_providers.get(reference.name)
        return not self.parent and required is not None and reference.alias in required.aliases

    def _not_present(self, reference: ProviderReference) -> DiagnosticError:
        source = self.provider_source(reference.name)
        aliases = [a for s, a in (*self.provider_blocks, *self.passed) if s == source and a]
        remedy = "Pass one in its call's providers argument" if self.parent else "Add its block"
        return error(
            "Provider configuration not present",
            f"There is no provider {reference} in {self}. {remedy}."
            + did_you_mean(str(reference), (f"{reference.name}.{alias}" for alias in aliases)),
            reference.range,
        )


def _check_key(reference: ProviderReference, block: ProviderBlock | None) -> None:
    repeated = block is not None and block.for_each is not None
    if repeated and reference.key is None:
        detail = f"{reference} has for_each, so say which instance: {reference}[KEY]."
    elif reference.key is not None and not repeated:
        detail = f"No block in this module gives {reference} a for_each, so it takes no key."
    else:
        return
    raise error("Invalid provider reference", detail, reference.range)


class Configuration(Struct, frozen=True, eq=False):
    root: ModuleNode
    modules: dict[ModulePath, ModuleNode]
    """A parent module comes before its children."""
    snapshot: Snapshot
    requirements: dict[ProviderSource, Requirement]
    """The requirements include implied and built-in providers."""
    provider_blocks: dict[ProviderAddress, ProviderBlock]

    def resource(self, address: ConfigAddress) -> Resource | None:
        node = self.modules.get(address.path)
        return node.module.resources.get(address.resource) if node else None
