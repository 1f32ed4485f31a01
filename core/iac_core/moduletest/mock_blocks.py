"""Decodes the provider, mock and override blocks of a test file."""

from collections.abc import Hashable, Iterable
from functools import partial
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace

from iac_core.addresses.parsing import target_of
from iac_core.addresses.resources import Mode, ModulePath, Target
from iac_core.config.block_reader import BlockReader, text_of
from iac_core.config.meta_arguments import unquoted
from iac_core.config.provider_blocks import decode_provider
from iac_core.diagnostics import DiagnosticError, Diagnostics, Range, collecting, error
from iac_core.hcl.analysis import as_keyword
from iac_core.hcl.body import Block, BodySpec
from iac_core.hcl.eval.evaluate import constant
from iac_core.hcl.merge import EMPTY_BODY
from iac_core.hcl.nodes import Expression
from iac_core.moduletest.blocks import FileProvider, Given, Mock, Overrides, ProviderName
from iac_core.moduletest.mock_files import mock_files
from iac_core.values.model import MapValue, ObjectValue, Value

_K = TypeVar("_K", bound=Hashable)
_V = TypeVar("_V")

_OVERRIDDEN = {"override_resource": Mode.MANAGED, "override_data": Mode.DATA}
_MOCKED = {"mock_resource": Mode.MANAGED, "mock_data": Mode.DATA}
OVERRIDES = (*_OVERRIDDEN, "override_module")

_DURING = "override_during"
_MOCK_DATA = BodySpec(
    blocks={**dict.fromkeys(_MOCKED, ("type",)), **dict.fromkeys(_OVERRIDDEN, ())}
)
_MOCK_PROVIDER = replace(_MOCK_DATA, arguments=frozenset({"alias", "for_each", "source", _DURING}))
_DEFAULTS = BodySpec(frozenset({"defaults", _DURING}))
_RESOURCE = BodySpec(frozenset({"target", "values", _DURING}), frozenset({"target"}))
_MODULE = BodySpec(frozenset({"target", "outputs", _DURING}), frozenset({"target"}))


def decode_providers(file: BlockReader, folder: Path) -> dict[ProviderName, FileProvider]:
    providers: dict[ProviderName, FileProvider] = {}
    for block in (*file.blocks("provider"), *file.blocks("mock_provider")):
        with collecting(file.diagnostics):
            if block.type == "mock_provider":
                provider = _mock_provider(block, folder, file.diagnostics)
            else:
                provider = FileProvider(decode_provider([block], file.diagnostics))
            _add(providers, (provider.block.name, provider.block.alias), provider, block)
    return providers


def _mock_provider(block: Block, folder: Path, diagnostics: Diagnostics) -> FileProvider:
    """Decodes a `mock_provider`. Its own blocks win over those of the files in its `source`."""
    parts = BlockReader([block], _MOCK_PROVIDER, diagnostics)
    during, source = _during(parts, ""), parts.expression("source")
    mock = _mock([parts], during)
    if source:
        files = mock_files(folder, text_of(source), source.range)
        shared = _mock([BlockReader([each], _MOCK_DATA, diagnostics) for each in files], during)
        mock = Mock({**shared.defaults, **mock.defaults}, {**shared.overrides, **mock.overrides})
    # A real provider's block keeps "source" for later use, and would refuse it.
    _, rest = block.body.partial(BodySpec(frozenset({"source"})), diagnostics)
    header = decode_provider([replace(block, body=rest)], diagnostics)
    return FileProvider(
        replace(header, body=EMPTY_BODY), mock, is_terraforms=bool(during or source)
    )


def _mock(owners: Iterable[BlockReader], during: str) -> Mock:
    defaults: dict[tuple[Mode, str], Given] = {}
    overrides: dict[Target, Given] = {}
    for owner in owners:
        for type, mode in _MOCKED.items():
            for block in owner.blocks(type):
                parts = BlockReader([block], _DEFAULTS, owner.diagnostics)
                _add(defaults, (mode, block.labels[0]), _given(parts, "defaults", during), block)
        _add_resources(overrides, owner, during, owner.diagnostics)
    return Mock(defaults, overrides)


def _add_resources(
    found: dict[Target, Given], owner: BlockReader, during: str, mistakes: Diagnostics
) -> None:
    for type, mode in _OVERRIDDEN.items():
        for block in owner.blocks(type):
            with collecting(owner.diagnostics):
                parts = BlockReader([block], _RESOURCE, owner.diagnostics)
                target, given = _target(parts), _given(parts, "values", during)
                with collecting(mistakes):
                    _add(found, _resource(*target, mode), given, block)


def decode_overrides(owner: BlockReader, mistakes: Diagnostics) -> Overrides:
    """Decodes override blocks. One with the wrong target is reported in `mistakes`."""
    resources: dict[Target, Given] = {}
    modules: dict[ModulePath, Given] = {}
    _add_resources(resources, owner, "", mistakes)
    for block in owner.blocks("override_module"):
        with collecting(owner.diagnostics):
            parts = BlockReader([block], _MODULE, owner.diagnostics)
            path, given = _module(*_target(parts)), _given(parts, "outputs", "")
            with collecting(mistakes):
                _add(modules, path, given, block)
    return Overrides(resources, modules)


def _add(found: dict[_K, _V], key: _K, value: _V, block: Block) -> None:
    if key in found:
        detail = "An earlier block here is for the same thing. Remove one of them."
        raise error(f"Duplicate {block.type} block", detail, block.header)
    found[key] = value


def _during(parts: BlockReader, default: str) -> str:
    return parts.get(_DURING, partial(keyword_of, ("plan", "apply")), default)


def keyword_of(allowed: tuple[str, ...], expression: Expression) -> str:
    keyword = as_keyword(expression)
    if keyword is None or keyword not in allowed:
        detail = f"Write {' or '.join(allowed)}, without quotes."
        raise error("Invalid keyword", detail, expression.range)
    return keyword


def _given(parts: BlockReader, name: str, during: str) -> Given:
    given, expression = (
        Given({}, parts.range, during=_during(parts, during)),
        parts.expression(name),
    )
    if expression is None:
        return given
    try:
        value = constant(expression)
    except DiagnosticError:
        return replace(given, expression=expression)
    return with_values(given, value, expression.range)


def with_values(given: Given, value: Value, range: Range) -> Given:
    if not isinstance(value, ObjectValue | MapValue):
        raise error("Object expected", "Write { NAME = VALUE }.", range)
    return replace(given, values=value.items)


def _target(parts: BlockReader) -> tuple[Target, Range]:
    expression = parts.required("target")
    traversal = unquoted(expression, parts.diagnostics)
    if traversal is None:
        raise error("Invalid override target", "Write an address.", expression.range)
    return target_of(traversal), expression.range


def _resource(target: Target, range: Range, mode: Mode) -> Target:
    if target.resource is None or target.resource.mode is not mode:
        noun = "data source" if mode is Mode.DATA else "managed resource"
        raise error("Invalid override target", f"{target} is not a {noun}.", range)
    return target


def _module(target: Target, range: Range) -> ModulePath:
    if target.resource is not None:
        raise error("Invalid override target", f"{target} is not a module.", range)
    if target.has_key:
        detail = "iac-tui can override a module only in all its instances. Remove the key."
        raise error("Unsupported override target", detail, range)
    return target.module.path
