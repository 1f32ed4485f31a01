"""Jobs for the engine's thread that plan configuration which is not in a file yet."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from iac_core.addresses.resources import ConfigAddress, ResourceName
from iac_core.diagnostics import Diagnostic, DiagnosticError, error
from iac_core.engine.generated_file import generated_text
from iac_core.hcl.write.blocks import Block, blocks_text
from iac_core.hcl.write.values import value_text
from iac_core.plans.model import Change, Plan, PlanOptions
from iac_core.values.parts import marked_parts
from iac_core.values.quoting import quote
from iac_core.values.rebuild import without_marks
from iac_tui.present.plan.review import Review
from iac_tui.session.choices import Choices
from iac_tui.session.names import free_name

if TYPE_CHECKING:
    from iac_core.engine.project import Project


class Draft(Struct, frozen=True):
    """The text of a new file, and the plan that it gives."""

    file: str
    text: str
    resources: frozenset[ConfigAddress]
    """Those that it was generated for."""
    overlay: Mapping[str, str] = {}
    """An import block whose id is a secret, which is never written."""
    answers: Mapping[str, str] = {}
    """The values of its sensitive variables, taken from the imported objects."""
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


async def draft_import(project: Project, choices: Choices, name: ResourceName, id: str) -> Draft:
    """Raises the provider's reason if there is nothing to import."""
    address, file = ConfigAddress((), name), free_name(project.settings.folder, "imported", ".tf")
    block = blocks_text([Block("import", (), {"to": str(name), "id": quote(id)})])
    plan = await _plan(project, choices, {file: block})
    change = next((c for c in plan.changes if c.address.instance.config == address), None)
    if change is None:
        raise DiagnosticError(*_errors(plan.diagnostics))
    if change.importing is None:
        raise error("Resource is already managed", f"The state has {name}. Choose another name.")
    draft = Draft(
        file, change.generated, frozenset({address}), answers=_secrets(plan, change.generated)
    )
    if project.secrets.holds(id) or id in marked_parts(change.before):
        draft = replace(draft, overlay={f"(import of {name}).tf": block})
    else:
        draft = replace(draft, text="\n".join(filter(None, [block, change.generated])))
    return await planned(project, choices, draft)


async def draft_generated(project: Project, choices: Choices) -> Draft:
    """For the import blocks that the folder has already."""
    plan = await _plan(project, choices, {})
    if not (text := generated_text(plan)):
        raise DiagnosticError(*_errors(plan.diagnostics))
    resources = frozenset(c.address.instance.config for c in plan.changes if c.generated)
    draft = Draft(plan.options.generate_into, text, resources, answers=_secrets(plan, text))
    return await planned(project, choices, draft)


async def planned(project: Project, choices: Choices, draft: Draft) -> Draft:
    settings = project.settings
    project.settings = replace(settings, answers={**draft.answers, **settings.answers})
    try:
        plan = await _plan(project, choices, {**draft.overlay, draft.file: draft.text})
    except DiagnosticError as failure:
        return replace(draft, review=None, errors=_errors(failure.diagnostics))
    return replace(draft, review=Review(plan, project.secrets), errors=_errors(plan.diagnostics))


async def _plan(project: Project, choices: Choices, files: Mapping[str, str]) -> Plan:
    """Of everything, so that the text can refer to whatever the folder has."""
    folder = project.settings.folder
    target = free_name(folder, "generated", ".tf")
    options = PlanOptions(
        refresh=choices.options.refresh, generate_into="" if target in files else target
    )
    return await project.plan(options, reuse_refresh=True, overlay={**choices.overlay, **files})


def _secrets(plan: Plan, generated: str) -> dict[str, str]:
    """As they would be typed."""
    values = {
        name: without_marks(value)
        for name, value in plan.variables.items()
        if f"variable {quote(name)} {{" in generated
    }
    return {name: v if isinstance(v, str) else value_text(v) for name, v in values.items()}


def _errors(diagnostics: tuple[Diagnostic, ...]) -> tuple[Diagnostic, ...]:
    return tuple(each for each in diagnostics if each.is_error)
