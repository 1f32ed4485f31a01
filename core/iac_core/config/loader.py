"""Loads the root module, and the tree of modules that it calls."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Protocol

from msgspec.structs import replace

from iac_core.addresses.resources import ModulePath
from iac_core.config.assembly import assemble, check_structure, check_uses
from iac_core.config.block_reader import as_constraints, as_text
from iac_core.config.blocks import ModuleCall, ProviderBlock, Variable
from iac_core.config.decoding import decode_module, with_additions
from iac_core.config.files import Files
from iac_core.config.inputs import Inputs
from iac_core.config.module import Module
from iac_core.config.module_limits import LimitExceeded, check_limits, check_recursion
from iac_core.config.repetition import for_each_items
from iac_core.config.snapshot import Snapshot
from iac_core.config.static_evaluation import (
    StaticContext,
    StaticEnvironment,
    refuse_provider_function,
)
from iac_core.config.tree import Configuration, ModuleNode
from iac_core.config.variable_values import final_value
from iac_core.config.versions import Constraints
from iac_core.diagnostics import (
    Code,
    DiagnosticError,
    Diagnostics,
    Range,
    collecting,
    error,
    pointing_at,
)
from iac_core.functions.library import Library
from iac_core.hcl.nodes import Expression
from iac_core.values.model import Null, Value


class ModuleLocator(Protocol):
    """Finds the directory of a called module, and may install the module first."""

    installs: bool
    """`installs` is True during `init`, which checks less."""

    def locate(
        self,
        path: ModulePath,
        source: str,
        version: Constraints | None,
        parent_folder: str,
        range: Range,
    ) -> str:
        """Returns the module's folder, from the root module's. Raises `DiagnosticError`."""


class Loader:
    """Loads a configuration.

    `overlay` has files that exist only in memory. With a `snapshot`, no file is read.
    `files` stands in for the directory and the overlay.
    """

    def __init__(
        self,
        folder: Path,
        *,
        inputs: Inputs,
        workspace: str,
        original_folder: Path,
        overlay: Mapping[str, str] = {},
        snapshot: Snapshot | None = None,
        files: Files | None = None,
        root_folder: str = ".",
        additions: Module | None = None,
    ) -> None:
        self._additions = additions
        self._root_folder = root_folder
        self._files = Files(None, snapshot.files) if snapshot else files or Files(folder, overlay)
        self._snapshot = snapshot
        self._inputs = inputs
        library = Library(folder, pure=False, plan_time=None, outer=refuse_provider_function)
        self._environment = StaticEnvironment(library, workspace, str(original_folder))
        self._decoded: dict[str, tuple[Module, Diagnostics]] = {}
        self.wanted: list[Variable] = []
        """`wanted` lists the required variables that static evaluation needed and found unset."""

    def root(self, diagnostics: Diagnostics) -> Module:
        module = Module(self._root_folder, is_empty=True, is_whole=False)
        with collecting(diagnostics):
            module = self._module(self._root_folder, diagnostics)
        if self._additions:
            module = with_additions(module, self._additions, diagnostics)
        if module.backend and module.backend.type == "cloud":
            diagnostics.error(
                "Unsupported cloud block",
                "The cloud block is not supported. Keep the state in a backend, such as s3, "
                "azurerm, gcs or pg.",
                module.backend.header,
            )
        return module

    def static_context(self) -> StaticContext:
        return self._root_context

    def load(
        self,
        modules: ModuleLocator,
        default_host: str,
        diagnostics: Diagnostics,
        *,
        standalone: bool = True,
    ) -> Configuration:
        """Loads every module. A root that is not `standalone` may expect a caller's providers."""
        root = _with_instances(self.root(diagnostics), self._root_context, diagnostics)
        if standalone and not self._snapshot:
            _check_constants(root.variables.values(), self._root_context, diagnostics)
        nodes: dict[ModulePath, ModuleNode] = {(): ModuleNode(root, default_host)}
        try:
            self._descend(nodes[()], self._root_context, modules, nodes, diagnostics)
        except LimitExceeded as exceeded:
            diagnostics.add(exceeded.diagnostic)
            nodes = {(): ModuleNode(root, default_host)}
        folders = {".".join(path): node.module.folder for path, node in nodes.items()}
        configuration = assemble(nodes, Snapshot(self._files.texts, folders, default_host))
        check_structure(configuration, diagnostics)
        if not modules.installs:
            check_uses(configuration, standalone, diagnostics)
        return configuration

    @cached_property
    def _root_context(self) -> StaticContext:
        return StaticContext(self.root(Diagnostics()), self._root_value, self._environment)

    def _root_value(self, variable: Variable) -> Value:
        given = self._inputs.given(variable)
        if given is None and variable.default is None and variable not in self.wanted:
            self.wanted.append(variable)
        return final_value(variable, given, self._inputs.range(variable))

    def _module(self, folder: str, diagnostics: Diagnostics) -> Module:
        if folder not in self._decoded:
            own = Diagnostics()
            self._decoded[folder] = decode_module(self._files, folder, own), own
        module, own = self._decoded[folder]
        diagnostics.extend(own)
        return module

    def _descend(
        self,
        parent: ModuleNode,
        context: StaticContext,
        locator: ModuleLocator,
        nodes: dict[ModulePath, ModuleNode],
        diagnostics: Diagnostics,
    ) -> None:
        for name, call in sorted(parent.module.calls.items()):
            check_limits(parent, call, len(nodes))
            with collecting(diagnostics):
                source = as_text(context.public(call.source), call.source.range)
                folder = self._locate(parent, call, source, context, locator)
                check_recursion(parent, call, source, folder)
                module = self._called_module(folder, call, diagnostics)
                inner = context.called(call, module)
                if not self._snapshot:
                    given = (v for v in module.variables.values() if v.name in call.arguments)
                    _check_constants(given, inner, diagnostics)
                module = _with_instances(module, inner, diagnostics)
                child = ModuleNode(module, parent.default_host, parent, call, source)
                parent.children[name] = nodes[child.path] = child
                self._descend(child, inner, locator, nodes, diagnostics)

    def _locate(
        self,
        parent: ModuleNode,
        call: ModuleCall,
        source: str,
        context: StaticContext,
        locator: ModuleLocator,
    ) -> str:
        path = (*parent.path, call.name)
        if self._snapshot:
            return self._snapshot.folders[".".join(path)]
        version = None
        if call.version and not isinstance(value := context.public(call.version), Null):
            version = as_constraints(value, call.version.range)
        return locator.locate(path, source, version, parent.module.folder, call.source.range)

    def _called_module(self, folder: str, call: ModuleCall, diagnostics: Diagnostics) -> Module:
        with pointing_at(call.source.range):
            return self._module(folder, diagnostics)


def _check_constants(
    variables: Iterable[Variable], context: StaticContext, diagnostics: Diagnostics
) -> None:
    """Reports each `const` variable whose value static evaluation cannot find."""
    for variable in variables:
        if variable.const:
            with collecting(diagnostics):
                context.variable(variable)


def _with_instances(module: Module, context: StaticContext, diagnostics: Diagnostics) -> Module:
    """Returns the module with the `for_each` of its providers worked out."""
    for key, block in module.providers.items():
        if block.for_each is None:
            continue
        with collecting(diagnostics):
            expanded = _expanded(block, block.for_each, context)
            module = replace(module, providers={**module.providers, key: expanded})
    return module


def _expanded(block: ProviderBlock, for_each: Expression, context: StaticContext) -> ProviderBlock:
    try:
        instances = for_each_items(context.evaluate(for_each), for_each.range)
    except DiagnosticError as failure:
        if all(each.code is Code.NOT_STATIC for each in failure.diagnostics):
            return replace(block, not_static=failure.diagnostics)
        raise
    if instances is None:
        raise error("Invalid for_each argument", "The keys are not known yet.", for_each.range)
    return replace(block, instances=instances)
