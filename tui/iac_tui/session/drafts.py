"""A draft is configuration that is planned before it is written to a file."""

from __future__ import annotations

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from iac_core.addresses.resources import ConfigAddress, ResourceName
from iac_core.api import PlanRequest, Root, generated_answers, generated_text, import_block_text
from iac_core.diagnostics import Diagnostic, DiagnosticError, error
from iac_core.plans.model import Change, Plan, PlanOptions
from iac_core.values.parts import marked_parts
from iac_tui.present.plan.review import Review
from iac_tui.session.choices import Choices
from iac_tui.session.names import free_name


class Draft(Struct, frozen=True):
    """A draft holds the text of a new file, and the plan that it gives."""

    file: str
    text: str
    resources: frozenset[ConfigAddress]
    """The text was generated for these resources."""
    overlay: Mapping[str, str] = {}
    """This holds an import block whose id is a secret, and which is never written."""
    answers: Mapping[str, str] = {}
    """The draft's sensitive variables take these values from the imported objects."""
    review: Review | None = None
    errors: tuple[Diagnostic, ...] = ()
    is_edited: bool = False

    @property
    def imports(self) -> list[Change]:
        return [c for c in (self.review.changes if self.review else ()) if self._holds(c)]

    @property
    def is_worth_writing(self) -> bool:
        """What could not be repaired may be finished in an editor. An edit must find its object."""
        return not self.is_edited or bool(self.imports)

    def _holds(self, change: Change) -> bool:
        is_here = change.range is not None and change.range.source.name == self.file
        return bool(change.importing) and (
            is_here or change.address.instance.config in self.resources
        )


async def draft_import(root: Root, choices: Choices, name: ResourceName, id: str) -> Draft:
    """Raises the provider's reason if there is nothing to import."""
    address, file = ConfigAddress((), name), free_name(root.settings.folder, "imported", ".tf")
    block = import_block_text(name, id)
    plan = await _plan(root, choices, {file: block})
    change = next((c for c in plan.changes if c.address.instance.config == address), None)
    if change is None:
        raise DiagnosticError(*_errors(plan.diagnostics))
    if change.importing is None:
        raise error("Resource is already managed", f"The state has {name}. Choose another name.")
    draft = Draft(
        file,
        change.generated,
        frozenset({address}),
        answers=generated_answers(plan, change.generated),
    )
    if root.mask.holds(id) or id in marked_parts(change.before):
        draft = replace(draft, overlay={f"(import of {name}).tf": block})
    else:
        draft = replace(draft, text="\n".join(filter(None, [block, change.generated])))
    return await planned(root, choices, draft)


async def draft_generated(root: Root, choices: Choices) -> Draft:
    """Generates configuration for the import blocks that the directory has already."""
    plan = await _plan(root, choices, {})
    if not (text := generated_text(plan)):
        raise DiagnosticError(*_errors(plan.diagnostics))
    resources = frozenset(c.address.instance.config for c in plan.changes if c.generated)
    draft = Draft(plan.generate_config_out, text, resources, answers=generated_answers(plan, text))
    return await planned(root, choices, draft)


async def planned(root: Root, choices: Choices, draft: Draft) -> Draft:
    root = root.with_variables(answers={**draft.answers, **root.settings.answers})
    try:
        plan = await _plan(root, choices, {**draft.overlay, draft.file: draft.text})
    except DiagnosticError as failure:
        return replace(draft, review=None, errors=_errors(failure.diagnostics))
    return replace(draft, review=Review(plan, root.mask), errors=_errors(plan.diagnostics))


async def _plan(root: Root, choices: Choices, files: Mapping[str, str]) -> Plan:
    """Plans with no targets, so that the text can refer to whatever the directory has."""
    folder = root.settings.folder
    target = free_name(folder, "generated", ".tf")
    request = PlanRequest(
        PlanOptions(refresh=choices.options.refresh, allow_deferral=choices.options.allow_deferral),
        "" if target in files else target,
        reuse_refresh=True,
        overlay={**choices.overlay, **files},
    )
    return await root.plan(request)


def _errors(diagnostics: tuple[Diagnostic, ...]) -> tuple[Diagnostic, ...]:
    return tuple(each for each in diagnostics if each.is_error)
