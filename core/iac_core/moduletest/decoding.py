"""Decodes a test file to its blocks."""

from functools import partial
from pathlib import Path

from iac_core.addresses.parsing import target_of
from iac_core.addresses.references import ReferenceKind, reference
from iac_core.addresses.resources import InstanceAddress, Mode, Target, key_text
from iac_core.config.block_reader import BlockReader, check_name, constraints_of, flag_of, text_of
from iac_core.config.conditions import conditions
from iac_core.config.meta_arguments import traversals_of
from iac_core.config.module_calls import passed_providers
from iac_core.diagnostics import Diagnostics, Range, collecting, error
from iac_core.hcl.analysis import as_keyword
from iac_core.hcl.body import Block, BodySpec
from iac_core.hcl.nodes import AttributeStep, Expression, Traversal
from iac_core.hcl.syntax.files import parse_file, read_source
from iac_core.moduletest.blocks import ExpectedFailure, Helper, RunBlock, SuiteFile
from iac_core.moduletest.mock_blocks import OVERRIDES, decode_overrides, decode_providers
from iac_core.plans.model import PlanMode, PlanOptions

_FILE = BodySpec(
    blocks={
        **dict.fromkeys(("run", "provider", "mock_provider"), ("name",)),
        **dict.fromkeys(("variables", *OVERRIDES), ()),
    }
)
_RUN = BodySpec(
    frozenset({"command", "providers", "expect_failures"}),
    blocks=dict.fromkeys(("plan_options", "assert", "variables", "module", *OVERRIDES), ()),
)
_OPTIONS = BodySpec(frozenset({"mode", "refresh", "replace", "target"}))
_MODULE = BodySpec(frozenset({"source", "version"}), frozenset({"source"}))


def decode_file(folder: Path, name: str, diagnostics: Diagnostics) -> SuiteFile:
    """Raises only if the file cannot be parsed."""
    body = parse_file(read_source(folder / name, name), cached=False)
    parts = BlockReader([Block("file", (), body, body.range, body.range)], _FILE, diagnostics)
    runs, mistakes = [], Diagnostics()
    overrides = decode_overrides(parts, mistakes)
    for block in parts.blocks("run"):
        with collecting(diagnostics):
            runs.append(_run(BlockReader([block], _RUN, diagnostics), Diagnostics(mistakes)))
    providers = decode_providers(parts)
    return SuiteFile(name, _variables(parts), providers, overrides, tuple(runs))


def _variables(owner: BlockReader) -> dict[str, Expression]:
    block = owner.single("variables")
    arguments = block.body.just_arguments(owner.diagnostics) if block else {}
    return {name: argument.expression for name, argument in arguments.items()}


def _run(parts: BlockReader, mistakes: Diagnostics) -> RunBlock:
    (name,) = parts.labels
    check_name(name, "run name", parts.range, parts.diagnostics)
    options, module = parts.merged("plan_options", _OPTIONS), parts.merged("module", _MODULE)
    overrides, expected = decode_overrides(parts, mistakes), []
    for traversal in _traversals(parts, "expect_failures"):
        with collecting(mistakes):
            expected.append(_expected(traversal))
    return RunBlock(
        name,
        parts.range,
        parts.get("command", partial(_keyword, ("apply", "plan")), "apply") == "apply",
        _options(options) if options else PlanOptions(),
        _variables(parts),
        parts.get("providers", lambda each: passed_providers(each, parts.diagnostics), ()),
        conditions(parts, "assert"),
        tuple(expected),
        overrides,
        _helper(module) if module else None,
        tuple(mistakes),
    )


def _keyword(allowed: tuple[str, ...], expression: Expression) -> str:
    keyword = as_keyword(expression)
    if keyword is None or keyword not in allowed:
        detail = f"Write {' or '.join(allowed)}, without quotes."
        raise error("Invalid keyword", detail, expression.range)
    return keyword


def _traversals(parts: BlockReader, name: str) -> tuple[Traversal, ...]:
    return parts.get(name, lambda written: traversals_of(written, parts.diagnostics), ())


def _options(parts: BlockReader) -> PlanOptions:
    mode = PlanMode(parts.get("mode", partial(_keyword, ("normal", "refresh-only")), "normal"))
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
