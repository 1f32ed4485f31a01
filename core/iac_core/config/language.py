"""Checks what a module asks of the language: its versions, its edition and its experiments."""

from collections.abc import Sequence

from iac_core import LANGUAGE_VERSION, TERRAFORM_VERSION
from iac_core.config.block_reader import BlockReader, at_most_one, constraints_of
from iac_core.config.versions import Version
from iac_core.diagnostics import Diagnostics, collecting, error
from iac_core.hcl.analysis import as_keyword, as_list
from iac_core.hcl.body import Block, BodySpec
from iac_core.hcl.nodes import Expression

_OPENTOFU = (LANGUAGE_VERSION, "1.13.0")
_BEFORE_LANGUAGE_BLOCKS = "1.11.5"
_LANGUAGE = BodySpec(frozenset({"edition", "experiments"}), blocks={"compatible_with": ()})
_COMPATIBLE_WITH = BodySpec(frozenset({"opentofu"}))


def check_required_version(expression: Expression) -> None:
    """Accepts either peer's version, except in a file that only OpenTofu reads."""
    is_shared = not expression.range.source.name.endswith((".tofu", ".tofu.json"))
    opentofu = (_BEFORE_LANGUAGE_BLOCKS, *_OPENTOFU)
    _check_version("required_version", expression, opentofu, terraform=is_shared)


def check_language_block(block: Block, diagnostics: Diagnostics) -> None:
    parts = BlockReader([block], _LANGUAGE, diagnostics)
    parts.get("edition", lambda written: check_edition(written, "tofu2024"), None)
    parts.get("experiments", refuse_experiments, None)
    naming_opentofu = []
    for nested in parts.blocks("compatible_with"):
        # The other arguments are for other software.
        content, _ = nested.body.partial(_COMPATIBLE_WITH, diagnostics)
        if argument := content.arguments.get("opentofu"):
            naming_opentofu.append(nested)
            with collecting(diagnostics):
                _check_compatibility(argument.expression, diagnostics)
    at_most_one(naming_opentofu, diagnostics)


def _check_compatibility(expression: Expression, diagnostics: Diagnostics) -> None:
    _check_version("compatible_with", expression, _OPENTOFU, terraform=False)
    if constraints_of(expression).allows(Version.parse("1.11.0"), open_major=True):
        diagnostics.warning(
            "Ineffective version constraint",
            'OpenTofu reads a language block only from 1.12 on. Add ">= 1.12" to the constraint.',
            expression.range,
        )


def _check_version(
    setting: str, expression: Expression, opentofu: Sequence[str], *, terraform: bool
) -> None:
    constraints = constraints_of(expression)
    if any(term.version.prerelease for term in constraints.terms):
        raise error(f"Invalid {setting}", "It cannot name a pre-release.", expression.range)
    versions = [*opentofu, TERRAFORM_VERSION] if terraform else opentofu
    if not any(constraints.allows(Version.parse(each), open_major=True) for each in versions):
        also = f", or Terraform {TERRAFORM_VERSION}" if terraform else ""
        raise error(
            "Unsupported language version",
            f"{setting} asks for {constraints}, but here iac-tui counts as OpenTofu "
            f"{' or '.join(opentofu)}{also}. If the module works with one of those, widen the "
            "constraint.",
            expression.range,
        )


def check_edition(expression: Expression, edition: str) -> None:
    if as_keyword(expression) != edition:
        raise error(
            "Unsupported language edition",
            f"The only edition is {edition}, written without quotes.",
            expression.range,
        )


def refuse_experiments(expression: Expression) -> None:
    if as_list(expression) != ():
        raise error(
            "Unsupported experiment",
            'Language experiments are not supported. Remove the "experiments" argument.',
            expression.range,
        )
