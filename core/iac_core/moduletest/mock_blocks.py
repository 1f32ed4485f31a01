"""Decodes the provider, mock and override blocks of a test file."""

from collections.abc import Hashable
from typing import TypeVar

from msgspec.structs import replace

from iac_core.addresses.parsing import target_of
from iac_core.addresses.resources import ConfigAddress, Mode, ModulePath, Target
from iac_core.config.block_reader import BlockReader
from iac_core.config.meta_arguments import unquoted
from iac_core.config.provider_blocks import decode_provider
from iac_core.diagnostics import Diagnostics, Range, collecting, error
from iac_core.hcl.body import Block, BodySpec
from iac_core.hcl.eval.evaluate import constant
from iac_core.hcl.merge import EMPTY_BODY
from iac_core.moduletest.blocks import FileProvider, Given, Mock, Overrides, ProviderName
from iac_core.values.model import ObjectValue

_K = TypeVar("_K", bound=Hashable)
_V = TypeVar("_V")

_OVERRIDDEN = {"override_resource": Mode.MANAGED, "override_data": Mode.DATA}
_MOCKED = {"mock_resource": Mode.MANAGED, "mock_data": Mode.DATA}
OVERRIDES = (*_OVERRIDDEN, "override_module")

_MOCK_PROVIDER = BodySpec(
    frozenset({"alias", "for_each"}),
    blocks={**dict.fromkeys(_MOCKED, ("type",)), **dict.fromkeys(_OVERRIDDEN, ())},
)
_DEFAULTS = BodySpec(frozenset({"defaults"}))
_RESOURCE = BodySpec(frozenset({"target", "values"}), frozenset({"target"}))
_MODULE = BodySpec(frozenset({"target", "outputs"}), frozenset({"target"}))


def decode_providers(file: BlockReader) -> dict[ProviderName, FileProvider]:
    providers: dict[ProviderName, FileProvider] = {}
    for block in (*file.blocks("provider"), *file.blocks("mock_provider")):
        with collecting(file.diagnostics):
            provider = FileProvider(decode_provider([block], file.diagnostics))
            if block.type == "mock_provider":
                mock = _mock(BlockReader([block], _MOCK_PROVIDER, file.diagnostics))
                provider = FileProvider(replace(provider.block, body=EMPTY_BODY), mock)
            _add(providers, (provider.block.name, provider.block.alias), provider, block)
    return providers


def _mock(parts: BlockReader) -> Mock:
    defaults: dict[tuple[Mode, str], Given] = {}
    for type, mode in _MOCKED.items():
        for block in parts.blocks(type):
            given = _given(BlockReader([block], _DEFAULTS, parts.diagnostics), "defaults")
            _add(defaults, (mode, block.labels[0]), given, block)
    return Mock(defaults, decode_overrides(parts, parts.diagnostics).resources)


def decode_overrides(owner: BlockReader, mistakes: Diagnostics) -> Overrides:
    """Decodes override blocks. One with the wrong target is reported in `mistakes`."""
    resources: dict[ConfigAddress, Given] = {}
    modules: dict[ModulePath, Given] = {}
    for type, mode in _OVERRIDDEN.items():
        for block in owner.blocks(type):
            with collecting(owner.diagnostics):
                parts = BlockReader([block], _RESOURCE, owner.diagnostics)
                target, given = _target(parts), _given(parts, "values")
                with collecting(mistakes):
                    _add(resources, _resource(*target, mode), given, block)
    for block in owner.blocks("override_module"):
        with collecting(owner.diagnostics):
            parts = BlockReader([block], _MODULE, owner.diagnostics)
            path, given = _module(*_target(parts)), _given(parts, "outputs")
            with collecting(mistakes):
                _add(modules, path, given, block)
    return Overrides(resources, modules)


def _add(found: dict[_K, _V], key: _K, value: _V, block: Block) -> None:
    if key in found:
        detail = "An earlier block here is for the same thing. Remove one of them."
        raise error(f"Duplicate {block.type} block", detail, block.header)
    found[key] = value


def _given(parts: BlockReader, name: str) -> Given:
    expression = parts.expression(name)
    if expression is None:
        return Given({}, parts.range)
    value = constant(expression)
    if not isinstance(value, ObjectValue):
        raise error("Object expected", f"Write {name} = {{ NAME = VALUE }}.", expression.range)
    return Given(value.items, parts.range)


def _target(parts: BlockReader) -> tuple[Target, Range]:
    expression = parts.required("target")
    traversal = unquoted(expression, parts.diagnostics)
    if traversal is None:
        raise error("Invalid override target", "Write an address.", expression.range)
    target = target_of(traversal)
    if target.key is not None or any(key is not None for _, key in target.module.steps):
        detail = "An override is for all the instances of a block. Remove the key."
        raise error("Invalid override target", detail, expression.range)
    return target, expression.range


def _resource(target: Target, range: Range, mode: Mode) -> ConfigAddress:
    if target.resource is None or target.resource.mode is not mode:
        noun = "data source" if mode is Mode.DATA else "managed resource"
        raise error("Invalid override target", f"{target} is not a {noun}.", range)
    return ConfigAddress(target.module.path, target.resource)


def _module(target: Target, range: Range) -> ModulePath:
    if target.resource is not None:
        raise error("Invalid override target", f"{target} is not a module.", range)
    return target.module.path
