"""Decodes the files of one directory to a module."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from msgspec.structs import replace

from iac_core.config.actions import decode_action
from iac_core.config.block_reader import check_name
from iac_core.config.blocks import Check, Local, ProviderBlock, Variable
from iac_core.config.files import Files, is_override
from iac_core.config.imports import check_distinct, decode_import
from iac_core.config.language import check_language_block
from iac_core.config.module import Module
from iac_core.config.module_calls import decode_call
from iac_core.config.moved_and_removed import decode_moved, decode_removed
from iac_core.config.provider_blocks import alias_of, decode_provider
from iac_core.config.resources import MODES, decode_check, decode_resource
from iac_core.config.terraform_block import TerraformSettings
from iac_core.config.variables_and_outputs import decode_output, decode_variable
from iac_core.diagnostics import DiagnosticError, Diagnostics, Range, Source, collecting, error
from iac_core.hcl.body import Block, BodySpec
from iac_core.hcl.syntax.files import parse_configuration

S = TypeVar("S")
T = TypeVar("T")
D = TypeVar("D", Variable, Local, ProviderBlock)

_UNNAMED = ("moved", "removed", "import")
_FILE = BodySpec(
    blocks={
        **dict.fromkeys(("terraform", "language", "locals", *_UNNAMED), ()),
        **dict.fromkeys(("provider", "variable", "output", "module", "check"), ("name",)),
        **dict.fromkeys((*MODES, "action"), ("type", "name")),
    }
)

# A folder's module is kept until its text changes: a plan, its saving and its apply all ask for it.
_latest: dict[str, tuple[list[tuple[str, str]], Module, Diagnostics]] = {}


def decode_module(files: Files, folder: str, diagnostics: Diagnostics) -> Module:
    """Raises `DiagnosticError` only if the folder cannot be listed."""
    names, own = files.names(folder), Diagnostics()
    sources = []
    for name in sorted(names, key=is_override):
        with collecting(own):
            sources.append(files.read(name))
    texts = [(source.name, source.text) for source in sources]
    if own.has_errors:
        module = _decode(sources, folder, own)
    elif (latest := _latest.get(folder)) and latest[0] == texts:
        _, module, own = latest
    else:
        module = _decode(sources, folder, own)
        _latest[folder] = texts, module, own
    diagnostics.extend(own)
    return replace(module, is_empty=not names, is_whole=not own.has_errors)


def _decode(sources: Iterable[Source], folder: str, diagnostics: Diagnostics) -> Module:
    gathered = _Declarations(diagnostics)
    for source in sources:
        if is_override(source.name) and diagnostics.has_errors:
            # What it overrides may be in a file that could not be read.
            break
        with collecting(diagnostics):
            blocks = parse_configuration(source, diagnostics).content(_FILE, diagnostics).blocks
            gathered.add_file(blocks, is_override(source.name))
    return gathered.decode(folder)


def decode_blocks(blocks: Iterable[Block], diagnostics: Diagnostics) -> Module:
    """Decodes blocks of the root module that come from other files than its own."""
    gathered = _Declarations(diagnostics)
    gathered.add_file(blocks, overrides=False)
    return gathered.decode(".")


def with_additions(module: Module, more: Module, diagnostics: Diagnostics) -> Module:
    """Adds the variables, local values and providers of `more` to a module."""

    def joined(what: str, first: dict[S, D], second: dict[S, D]) -> dict[S, D]:
        for key in (key for key in second if key in first):
            failure = duplicate(what, second[key].name, first[key].range, second[key].range)
            diagnostics.extend(failure.diagnostics)
        return first | second

    return replace(
        module,
        variables=joined("variable block", module.variables, more.variables),
        locals=joined("local value", module.locals, more.locals),
        providers=joined("provider block", module.providers, more.providers),
    )


def duplicate(what: str, name: str, first: Range, second: Range) -> DiagnosticError:
    return error(
        f"Duplicate {what}",
        f"{name} is already declared at {first}. Rename or remove one of them.",
        second,
    )


def _nothing_to_override(name: str, range: Range) -> DiagnosticError:
    return error(
        "Nothing to override",
        f"An override file can change only what another file declares, and none declares {name}.",
        range,
    )


def _title(block: Block, alias: str) -> str:
    labels = ".".join((*block.labels, alias) if alias else block.labels)
    return labels if block.type == "resource" else f"{block.type} {labels}"


class _Declarations:
    """Holds a module's blocks by name, each followed by those that override it."""

    def __init__(self, diagnostics: Diagnostics) -> None:
        self._diagnostics = diagnostics
        self._named: dict[str, dict[tuple[str, ...], list[Block]]] = defaultdict(dict)
        self._unnamed: dict[str, list[Block]] = defaultdict(list)
        self._settings: list[list[Block]] = [[]]
        self._locals: dict[str, Local] = {}
        self._checks: dict[str, Check] = {}
        self._check_of: dict[Block, str] = {}

    def add_file(self, blocks: Iterable[Block], overrides: bool) -> None:
        if overrides:
            self._settings.append([])
        for block in blocks:
            with collecting(self._diagnostics):
                self._add(block, overrides)

    def _add(self, block: Block, overrides: bool) -> None:
        if block.type == "terraform":
            self._settings[-1].append(block)
        elif block.type == "locals":
            self._add_locals(block, overrides)
        elif overrides and block.type in (*_UNNAMED, "check", "language"):
            raise error(
                "Unsupported override",
                f"An override file cannot hold {block.type} blocks.",
                block.header,
            )
        elif block.type == "language":
            check_language_block(block, self._diagnostics)
        elif block.type in _UNNAMED:
            self._unnamed[block.type].append(block)
        else:
            self._add_named(block, overrides)
            if block.type == "check":
                self._add_check(block)

    def _add_named(self, block: Block, overrides: bool) -> None:
        is_provider = block.type == "provider"
        alias = alias_of(block, self._diagnostics) if is_provider else ""
        declared, key = self._named[block.type], (*block.labels, alias)
        layers = declared.get(key)
        if layers and not overrides:
            title = _title(block, alias)
            raise duplicate(f"{block.type} block", title, layers[0].header, block.header)
        # A default provider configuration exists even if no block declares it.
        if overrides and not layers and (alias or not is_provider):
            raise _nothing_to_override(_title(block, alias), block.header)
        declared[key] = [*layers, block] if layers else [block]

    def _add_check(self, block: Block) -> None:
        check, data = decode_check(block, self._diagnostics)
        self._checks[check.name] = check
        if data:
            self._check_of[data] = check.name
            self._add_named(data, overrides=False)

    def _add_locals(self, block: Block, overrides: bool) -> None:
        for name, argument in block.body.just_arguments(self._diagnostics).items():
            range, first = argument.name_range, self._locals.get(name)
            check_name(name, "local value name", range, self._diagnostics)
            if first and not overrides:
                failure = duplicate("local value", f"local.{name}", first.range, range)
                self._diagnostics.extend(failure.diagnostics)
            elif overrides and not first:
                self._diagnostics.extend(_nothing_to_override(f"local.{name}", range).diagnostics)
            else:
                self._locals[name] = Local(name, range, argument.expression)

    def _each(self, written: Iterable[S], decode: Callable[[S, Diagnostics], T]) -> list[T]:
        decoded = []
        for each in written:
            with collecting(self._diagnostics):
                decoded.append(decode(each, self._diagnostics))
        return decoded

    def _layers(self, *types: str) -> list[Sequence[Block]]:
        return [layers for type in types for layers in self._named[type].values()]

    def decode(self, folder: str) -> Module:
        settings = TerraformSettings(self._settings, self._diagnostics)
        resources = self._each(
            self._layers(*MODES),
            lambda layers, into: decode_resource(layers, into, self._check_of.get(layers[0], "")),
        )
        resources += self._each(self._layers("action"), decode_action)
        imports = self._each(self._unnamed["import"], decode_import)
        check_distinct(imports, self._diagnostics)
        providers = self._each(self._layers("provider"), decode_provider)
        return Module(
            folder,
            variables={v.name: v for v in self._each(self._layers("variable"), decode_variable)},
            locals=self._locals,
            outputs={o.name: o for o in self._each(self._layers("output"), decode_output)},
            resources={resource.name: resource for resource in resources},
            calls={call.name: call for call in self._each(self._layers("module"), decode_call)},
            providers={(block.name, block.alias): block for block in providers},
            required_providers=settings.required_providers,
            provider_meta=settings.provider_meta,
            checks=self._checks,
            moved=tuple(self._each(self._unnamed["moved"], decode_moved)),
            removed=tuple(self._each(self._unnamed["removed"], decode_removed)),
            imports=tuple(imports),
            backend=settings.backend,
            encryption=settings.encryption,
        )
