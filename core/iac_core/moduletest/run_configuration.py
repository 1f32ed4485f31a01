"""Builds a run's configuration, with the file's providers and without overridden modules."""

from collections.abc import Iterator, Mapping
from typing import TypeVar

from msgspec.structs import replace

from iac_core.addresses.providers import ProviderAddress
from iac_core.addresses.resources import ConfigAddress, ModulePath, Target, path_prefix
from iac_core.config.assembly import assemble, check_uses
from iac_core.config.blocks import Condition, ProviderBlock, Variable
from iac_core.config.module import Module
from iac_core.config.repetition import for_each_items
from iac_core.config.tree import Configuration, ModuleNode
from iac_core.diagnostics import Diagnostic, Diagnostics, Severity, did_you_mean, error
from iac_core.hcl.analysis import free_traversals
from iac_core.hcl.eval.evaluate import evaluate
from iac_core.hcl.nodes import Literal
from iac_core.moduletest.blocks import (
    FileProvider,
    Given,
    Mock,
    Overrides,
    ProviderName,
    RunBlock,
    SuiteFile,
)
from iac_core.moduletest.mock_blocks import with_values
from iac_core.moduletest.provider_bodies import SettledBody
from iac_core.moduletest.variables import RunVariables
from iac_core.values.model import NULL
from iac_core.values.rebuild import without_marks

_K = TypeVar("_K")


def stage(
    original: Configuration,
    file: SuiteFile,
    run: RunBlock,
    variables: RunVariables,
    diagnostics: Diagnostics,
) -> tuple[Configuration, dict[ProviderAddress, Mock], Mapping[Target, Given]]:
    """Returns the configuration, its mocked providers, and its overridden resources."""
    overrides, providers = run.overrides.over(file.overrides), dict(_providers(file, run))
    overrides = Overrides(
        _evaluated(overrides.resources, variables), _evaluated(overrides.modules, variables)
    )
    severity = Severity.WARNING if file.is_terraforms else Severity.ERROR
    _check_targets(original, overrides, severity, diagnostics)
    blocks = {name: _block(name, each.block, variables) for name, each in providers.items()}
    root = original.root.module
    root = replace(
        root,
        # Of two local names for one provider, the first counts.
        providers=blocks | root.providers | blocks,
        imports=tuple(i for i in root.imports if not _within(i.modules, overrides.modules)),
    )
    nodes = _tree(original, root, overrides.modules)
    configuration = assemble(nodes, original.snapshot)
    check_uses(configuration, True, diagnostics)
    mocks = {
        ProviderAddress(configuration.root.provider_source(name), (), alias): Mock(
            _evaluated(each.mock.defaults, variables), _evaluated(each.mock.overrides, variables)
        )
        for (name, alias), each in providers.items()
        if each.mock
    }
    return configuration, mocks, overrides.resources


def _evaluated(written: Mapping[_K, Given], variables: RunVariables) -> dict[_K, Given]:
    found = dict(written)
    for key, given in written.items():
        if expression := given.expression:
            value = without_marks(variables.known(expression, variables.context))
            found[key] = with_values(given, value, expression.range)
    return found


def _providers(file: SuiteFile, run: RunBlock) -> Iterator[tuple[ProviderName, FileProvider]]:
    if not run.providers:
        yield from file.providers.items()
    for inner, outer in run.providers:
        provider = file.providers.get((outer.name, outer.alias))
        if provider is None:
            detail = f"{file.name} has no provider or mock_provider block for {outer}."
            raise error("Provider configuration not present", detail, outer.range)
        yield (inner.name, inner.alias), provider


def _block(name: ProviderName, block: ProviderBlock, variables: RunVariables) -> ProviderBlock:
    instances = None
    if block.for_each:
        instances = for_each_items(evaluate(block.for_each, variables.context), block.range)
    body = SettledBody(block.body, variables)
    return replace(block, name=name[0], alias=name[1], body=body, instances=instances)


def _within(steps: tuple[tuple[str, object], ...], modules: Mapping[ModulePath, Given]) -> bool:
    path = tuple(name for name, _ in steps)
    return any(path[: len(module)] == module for module in modules)


def _tree(
    original: Configuration, root: Module, overridden: Mapping[ModulePath, Given]
) -> dict[ModulePath, ModuleNode]:
    nodes: dict[ModulePath, ModuleNode] = {(): ModuleNode(root, original.root.default_host)}
    for path, node in original.modules.items():
        parent = nodes.get(path[:-1])
        if path and parent and parent.path not in overridden:
            module = _hollow(node.module, overridden[path]) if path in overridden else node.module
            nodes[path] = ModuleNode(module, node.default_host, parent, node.call, node.source)
            parent.children[path[-1]] = nodes[path]
    return nodes


def _hollow(module: Module, given: Given) -> Module:
    """Empties a module. It takes the same arguments, and its outputs are those given, or null."""
    outputs = {
        name: replace(
            output,
            expression=Literal(given.range, given.values.get(name, NULL)),
            depends_on=(),
            preconditions=(),
        )
        for name, output in module.outputs.items()
    }
    return Module(
        module.folder,
        variables={name: _by_itself(each) for name, each in module.variables.items()},
        outputs=outputs,
        providers=module.providers,
        required_providers=module.required_providers,
        is_overridden=True,
    )


def _by_itself(variable: Variable) -> Variable:
    def needs_only_variables(rule: Condition) -> bool:
        used = (*free_traversals(rule.condition), *free_traversals(rule.error_message))
        return all(traversal.root == "var" for traversal in used)

    return replace(variable, validations=tuple(filter(needs_only_variables, variable.validations)))


def _check_targets(
    original: Configuration, overrides: Overrides, severity: Severity, diagnostics: Diagnostics
) -> None:
    summary = "Override target not found"
    for target, given in overrides.resources.items():
        assert target.resource is not None
        if original.resource(ConfigAddress(target.module.path, target.resource)) is None:
            detail = f"The module under test has no {target}."
            diagnostics.add(Diagnostic(severity, summary, detail, given.range))
    for path, given in overrides.modules.items():
        if path not in original.modules:
            detail = f"The module under test has no {path_prefix(path)[:-1]}."
            diagnostics.add(Diagnostic(severity, summary, detail, given.range))
            continue
        outputs = original.modules[path].module.outputs
        for name in sorted(given.values.keys() - outputs.keys()):
            detail = f'{original.modules[path]} has no output "{name}", so that is left out.'
            diagnostics.warning(
                "Output not found", detail + did_you_mean(name, outputs), given.range
            )
