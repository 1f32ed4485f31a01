"""Decodes a test file to its blocks."""

import posixpath
from collections.abc import Container, Iterator
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from iac_core.addresses.parsing import target_of
from iac_core.addresses.references import ReferenceKind, reference
from iac_core.addresses.resources import InstanceAddress, Mode, Target, key_text
from iac_core.config.block_reader import BlockReader, check_name, constraints_of, flag_of, text_of
from iac_core.config.blocks import Variable
from iac_core.config.conditions import conditions
from iac_core.config.meta_arguments import traversals_of
from iac_core.config.module_calls import passed_providers
from iac_core.config.variables_and_outputs import decode_variable
from iac_core.diagnostics import Diagnostics, Range, collecting, error
from iac_core.hcl.body import BodySpec
from iac_core.hcl.nodes import AttributeStep, Expression, Traversal
from iac_core.moduletest.blocks import ExpectedFailure, Given, Helper, RunBlock, SuiteFile
from iac_core.moduletest.mock_blocks import (
    OVERRIDES,
    decode_overrides,
    decode_providers,
    keyword_of,
)
from iac_core.moduletest.mock_files import file_block
from iac_core.plans.model import PlanMode, PlanOptions

_FILE = BodySpec(
    blocks={
        **dict.fromkeys(("run", "provider", "mock_provider", "variable"), ("name",)),
        **dict.fromkeys(("test", "variables", *OVERRIDES), ()),
    }
)
_RUN = BodySpec(
    frozenset({"command", "providers", "expect_failures", "state_key", "parallel"}),
    blocks=dict.fromkeys(("plan_options", "assert", "variables", "module", *OVERRIDES), ()),
)
_TEST = BodySpec(frozenset({"parallel"}))
_OPTIONS = BodySpec(frozenset({"mode", "refresh", "replace", "target"}))
_MODULE = BodySpec(frozenset({"source", "version"}), frozenset({"source"}))


def decode_file(folder: Path, name: str, diagnostics: Diagnostics) -> SuiteFile:
    """Raises only if the file cannot be parsed."""
    parts = BlockReader([file_block(folder, name)], _FILE, diagnostics)
    runs, mistakes = [], Diagnostics()
    overrides, settings = decode_overrides(parts, mistakes), parts.merged("test", _TEST)
    parallel = settings is not None and settings.get("parallel", flag_of, False)
    readers = [BlockReader([block], _RUN, diagnostics) for block in parts.blocks("run")]
    for reader in readers:
        with collecting(diagnostics):
            runs.append(_run(reader, Diagnostics(mistakes), parallel=parallel))
    providers, variables = decode_providers(parts, folder), _variables(parts)
    file = SuiteFile(
        name, variables, providers, overrides, tuple(runs), _declared(parts, variables)
    )
    needs_terraform = (
        settings is not None
        or bool(file.declared)
        or any(reader.arguments.keys() & {"state_key", "parallel"} for reader in readers)
        or any(provider.is_terraforms for provider in providers.values())
        or any(given.during for given in _all_given(file))
    )
    is_terraforms = (
        needs_terraform
        or any(given.expression for given in _all_given(file))
        or any(each.has_key for run in runs for each in run.overrides.over(overrides).resources)
    )
    return replace(file, is_terraforms=is_terraforms, needs_terraform=needs_terraform)


def _all_given(file: SuiteFile) -> Iterator[Given]:
    for overrides in (file.overrides, *(run.overrides for run in file.runs)):
        yield from (*overrides.resources.values(), *overrides.modules.values())
    for mock in filter(None, (provider.mock for provider in file.providers.values())):
        yield from (*mock.defaults.values(), *mock.overrides.values())


def _declared(file: BlockReader, assigned: Container[str]) -> dict[str, Variable]:
    declared: dict[str, Variable] = {}
    for block in file.blocks("variable"):
        with collecting(file.diagnostics):
            variable = decode_variable([block], file.diagnostics)
            if variable.name in declared or variable.name in assigned:
                detail = (
                    f'This file already declares or sets "{variable.name}". Remove one of them.'
                )
                raise error("Duplicate variable", detail, block.header)
            for rule in variable.validations:
                detail = "As in Terraform, the variables of a test file are not validated."
                file.diagnostics.warning("Validation has no effect", detail, rule.range)
            declared[variable.name] = variable
    return declared


def _variables(owner: BlockReader) -> dict[str, Expression]:
    block = owner.single("variables")
    arguments = block.body.just_arguments(owner.diagnostics) if block else {}
    return {name: argument.expression for name, argument in arguments.items()}


def _run(parts: BlockReader, mistakes: Diagnostics, *, parallel: bool) -> RunBlock:
    (name,) = parts.labels
    check_name(name, "run name", parts.range, parts.diagnostics)
    options, module = parts.merged("plan_options", _OPTIONS), parts.merged("module", _MODULE)
    overrides, expected = decode_overrides(parts, mistakes), []
    for traversal in _traversals(parts, "expect_failures"):
        with collecting(mistakes):
            expected.append(_expected(traversal))
    helper = _helper(module) if module else None
    return RunBlock(
        name,
        parts.range,
        parts.get("command", partial(keyword_of, ("apply", "plan")), "apply") == "apply",
        _options(options) if options else PlanOptions(),
        _variables(parts),
        parts.get("providers", lambda each: passed_providers(each, parts.diagnostics), ()),
        conditions(parts, "assert"),
        tuple(expected),
        overrides,
        helper,
        tuple(mistakes),
        parts.get("state_key", text_of, _state_key(helper.source) if helper else ""),
        parts.get("parallel", flag_of, parallel),
    )


def _state_key(source: str) -> str:
    """Gives every spelling of a local path the one that Terraform uses as its key."""
    path = posixpath.normpath(source)
    return f"./{path}" if source.startswith(".") and not path.startswith("..") else path


def _traversals(parts: BlockReader, name: str) -> tuple[Traversal, ...]:
    return parts.get(name, lambda written: traversals_of(written, parts.diagnostics), ())


def _options(parts: BlockReader) -> PlanOptions:
    mode = PlanMode(parts.get("mode", partial(keyword_of, ("normal", "refresh-only")), "normal"))
    refresh = parts.get("refresh", flag_of, True)
    if mode is PlanMode.REFRESH_ONLY and not refresh:
        detail = "A refresh-only plan with refresh = false would do nothing."
        raise error("Incompatible plan options", detail, parts.range)
    return PlanOptions(
        mode,
        refresh,
        targets=tuple(map(target_of, _traversals(parts, "target"))),
        replace=tuple(_replaced(target_of(t), t.range) for t in _traversals(parts, "replace")),
        strict_moves=True,
    )


def _replaced(target: Target, range: Range) -> InstanceAddress:
    if target.resource is None or target.resource.mode is not Mode.MANAGED:
        raise error("Invalid replace entry", "Only a managed resource can be replaced.", range)
    return InstanceAddress(target.module, target.resource, target.key)


def _helper(parts: BlockReader) -> Helper:
    source = parts.required("source")
    return Helper(text_of(source), parts.get("version", constraints_of, None), source.range)


def _expected(traversal: Traversal) -> ExpectedFailure:
    match traversal:
        case Traversal(root="var" | "output" | "check", steps=(AttributeStep(name=name), *_)):
            return ExpectedFailure(f"{traversal.root}.{name}", traversal.range)
    named = reference(traversal)
    if named.kind is not ReferenceKind.RESOURCE:
        detail = "Only a variable, output, check, resource or data source has conditions to fail."
        raise error("Invalid expect_failures entry", detail, traversal.range)
    return ExpectedFailure(f"{named.resource}{key_text(named.key)}", traversal.range)
